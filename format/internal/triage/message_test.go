package triage

import (
	"strings"
	"testing"

	"btfilt/parse"
)

func TestExceptionsKeepTheStartOfTheirMessage(t *testing.T) {
	for message, want := range map[string]string{
		"":                            "",
		": stoi":                      ": stoi",
		": unknown apple":             ": unknown",
		": bad quantity in row 37":    ": bad quantity",
		": row 37 is bad":             ": row",
		": missing: red apple":        ": missing",
		": no item: apple":            ": no item",
		": item 'apple' is gone":      ": item",
		": open /tmp/a failed":        ": open",
		": cart.json is gone":         "",
		`: C:\carts\a is gone`:        "",
		": vector::_M_range_check: n": ": vector",
	} {
		for _, start := range []string{"terminate called after throwing an instance of 'shop::Error'", "terminating due to uncaught exception of type shop::Error"} {
			assertEqual(t, start+message, sign(parse.Trace{Crash: "exception", Title: start + message}), "exception: shop::Error"+want)
		}
	}
}

func TestMessagesLoseTheirValues(t *testing.T) {
	for _, c := range []struct{ crash, title, want string }{
		{"panic", `no item "red \"apple\"" in row 3`, `no item "" in row N`},
		{"panic", "can't sell 'apple' or `pear`", "can't sell '' or ``"},
		{"panic", `no item "cut short...`, `no item ""`},
		{"panic", "called `Result::unwrap()` on an `Err` value: Empty { at: 1 }", "called `Result::unwrap()` on an `Err` value"},
		{"panic", "panic: boom [recovered]", "panic: boom"},
		{"assertion", "Check failed: name == wanted (apple vs. pear) in cart", "Check failed: name == wanted"},
		{"assertion", `assertion failed (a == b): ("apple" == "pear")`, "assertion failed (a == b)"},
		{"exception", "terminate called without an active exception", "terminate called without an active exception"},
	} {
		assertEqual(t, c.title, sign(parse.Trace{Crash: c.crash, Title: c.title}), c.crash+": "+c.want)
	}
}

func TestCrashesWithNoStackInATest(t *testing.T) {
	origin := parse.Location{File: "src/lib.rs", Line: 7, Column: 2}
	for _, c := range []struct {
		logged           parse.Trace
		signature, place string
	}{
		{parse.Trace{Crash: "SIGSEGV", Title: "Segmentation fault"}, "SIGSEGV: A.B: SIGSEGV", ""},
		{parse.Trace{Crash: "died"}, "died: A.B: died", ""},
		{parse.Trace{Crash: "core-dump"}, "core-dump: A.B: core-dump", ""},
		{parse.Trace{Crash: "timeout", Origin: origin}, "timeout", ""},
		{parse.Trace{Crash: "heap-corruption", Title: "free(): invalid pointer"}, "heap-corruption: free(): invalid pointer", ""},
		{parse.Trace{Crash: "panic", Title: "boom", Origin: origin}, "panic: boom < lib.rs", "panic at src/lib.rs:7"},
	} {
		signed := NewSigner(nil).sign(traceOf(c.logged), "A.B")
		assertEqual(t, c.logged.Crash, [2]string{signed.signature, signed.place}, [2]string{c.signature, c.place})
	}
	assertEqual(t, "the place of a crash with a stack", signCalls(parse.Trace{Origin: origin}, "", "add").place, "")
}

func FuzzSign(f *testing.F) {
	f.Add("panic", `no "item\`, "libc.so.6!abort < log_fatal < a::{{closure}} < shop.TestA@a_test.go:1")
	f.Add("exception", "x of type E: a b", "a.apk!lib-1.so! < handler < libc.so.6! < TestBody")
	f.Fuzz(func(t *testing.T, crash, title, calls string) {
		logged := parse.Trace{Crash: crash, Title: title}
		for _, signature := range []string{sign(logged), signCalls(logged, title, calls).signature} {
			if !strings.HasPrefix(signature, crash) {
				t.Errorf("%q does not start with the kind %q", signature, crash)
			}
		}
	})
}
