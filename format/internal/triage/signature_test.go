package triage

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"btfilt/parse"
	"btfilt/resolve"
)

func sign(logged parse.Trace, frames ...resolve.Frame) string {
	return NewSigner(nil).sign(traceOf(logged, frames...), "").signature
}

func TestSignatureOfNames(t *testing.T) {
	for _, c := range []struct {
		name, dialect string
		calls         []string
		want          string
	}{
		{"the top three", "", []string{"a", "b", "c", "d"}, "a < b < c"},
		{"each name once", "", []string{"a", "a", "b", "a", "c", "d"}, "a < b < c"},
		{"short names", "", []string{"cart::add<int>(int) const@cart.cc:7", "(anonymous namespace)::run()"}, "cart::add < run"},
		{"no machinery", "", []string{"memcpy", "a", "std::sort<int*>(int*, int*)", "b"}, "a < b"},
		{"machinery if there is nothing else", "", []string{"memcpy", "strdup"}, "memcpy < strdup"},
		{"nothing that abort calls", "", []string{"on_abort", "raise", "abort", "a"}, "a"},
		{"from the outermost failure", "", []string{"abort", "on_terminate", "std::terminate()", "a"}, "a"},
		{"nothing below main", "", []string{"a", "main", "loader"}, "a < main"},
		{"nothing below a thread's start", "", []string{"a", "start_thread", "b"}, "a"},
		{"nothing that Go's panic calls", "go", []string{"main.deferred", "panic", "main.a"}, "panic < main.a"},
		{"a C function called panic", "glibc", []string{"log", "panic", "a"}, "log < panic < a"},
		{"Rust's library, by the dialect", "rust", []string{"core::option::unwrap_failed", "shop::a"}, "shop::a"},
		{"Rust's library, by the file", "glibc", []string{"core::option::unwrap_failed@option.rs:1", "shop::a"}, "shop::a"},
		{"a C++ namespace called core", "glibc", []string{"core::run@run.cc:1", "shop::a"}, "core::run < shop::a"},
	} {
		assertEqual(t, c.name, sign(parse.Trace{Dialect: c.dialect}, stack(c.calls...)...), "SIGSEGV: "+c.want)
	}
}

func TestSignatureOfMarkedFrames(t *testing.T) {
	for _, c := range []struct {
		name string
		mark func(*resolve.Frame) // is given b
		want string
	}{
		{"interrupted", func(f *resolve.Frame) { f.Interrupted = true }, "b < c"},
		{"a trampoline", func(f *resolve.Frame) { f.Trampoline = true }, "c"},
		{"in the C library", func(f *resolve.Frame) { f.Object = "/lib/libc.so.6" }, "a < c"},
		{"in a system folder", func(f *resolve.Frame) { f.System = true }, "a < b < c"},
		{"doubtful", func(f *resolve.Frame) { f.Logged.Doubtful = true }, "a < c"},
		{"with an inlined call", func(f *resolve.Frame) { f.Locations = []parse.Location{{Function: "inner"}, {Function: "b"}} }, "a < inner < b"},
		{"interrupted at address 0", func(f *resolve.Frame) {
			f.Interrupted = true
			f.Logged.HasAddress = true
		}, "a < b < c"},
	} {
		frames := stack("a", "b", "c")
		c.mark(&frames[1])
		assertEqual(t, c.name, sign(parse.Trace{}, frames...), "SIGSEGV: "+c.want)
	}
}

func TestSignatureOfNamelessFrames(t *testing.T) {
	placed := nameless("/opt/shop", 0x55f0518e12bb)
	placed.ELFAddress, placed.HasELFAddress = 0x12bb, true
	junk := nameless("", 0x1)
	junk.Problem = resolve.OutsideCode
	stray := nameless("", 0x7f66d671713d)
	named := stack("a")[0]
	for _, c := range []struct {
		name   string
		frames []resolve.Frame
		want   string
	}{
		{"an object and its address, once", []resolve.Frame{placed, placed}, "shop+0x12bb"},
		{"only the part of an address that ASLR keeps", []resolve.Frame{nameless("/opt/shop", 0x55f0518e12bb)}, "shop+0x...2bb"},
		{"an object on Windows", []resolve.Frame{nameless(`C:\bin\shop.exe`, 0x4012bb)}, "shop.exe+0x...2bb"},
		{"addresses only above the first name", []resolve.Frame{placed, named, nameless("/opt/shop", 0x1300)}, "shop+0x12bb < a"},
		{"no stray address beside a name", []resolve.Frame{stray, named}, "a"},
		{"a stray address alone, without junk", []resolve.Frame{stray, junk}, "0x...13d"},
	} {
		assertEqual(t, c.name, sign(parse.Trace{}, c.frames...), "SIGSEGV: "+c.want)
	}
}

func TestSignatureHoldsSixteenAddresses(t *testing.T) {
	var frames []resolve.Frame
	for address := range parse.Address(20) {
		frames = append(frames, nameless("shop", address))
	}
	assertEqual(t, "addresses", strings.Count(sign(parse.Trace{}, frames...), "shop+"), 16)
}

func TestSignatureOfRecursion(t *testing.T) {
	for _, c := range []struct{ name, crash, calls, want string }{
		{"a cycle is sorted", "SIGSEGV", "b a b a b a", "a < b"},
		{"wherever in it the stack ran out", "SIGSEGV", "a b a b a b a", "a < b"},
		{"an overflow in what the cycle calls", "stack-overflow", "leaf b a b a b a main", "a < b"},
		{"a fault in what the cycle calls", "SIGSEGV", "leaf b a b a b a", "leaf < b < a"},
		{"a recursion whose start is in sight", "SIGSEGV", "b a b a b a main", "b < a < main"},
		{"twice is no cycle", "stack-overflow", "b a b a", "b < a"},
	} {
		assertEqual(t, c.name, sign(parse.Trace{Crash: c.crash}, stack(strings.Fields(c.calls)...)...), c.crash+": "+c.want)
	}
}

func TestSignatureWithNoStack(t *testing.T) {
	for _, c := range []struct{ title, file, want string }{
		{"index 12 of 0x1f is -3", "", "index N of N is N"},
		{"bad utf8 in arg_2", "", "bad utf8 in arg_2"},
		{"Assertion `n < 10' failed", "", "Assertion `n < 10' failed"},
		{"overflow by 4", "/src/cart.cc", "overflow by N < cart.cc"},
		{"overflow by 4", `C:\src\cart.cc`, "overflow by N < cart.cc"},
	} {
		assertEqual(t, c.title, sign(parse.Trace{Title: c.title, Origin: parse.Location{File: c.file, Line: 7}}), "SIGSEGV: "+c.want)
	}
}

func TestSignatureOfAChanceStackIsItsKind(t *testing.T) {
	for _, crash := range []string{"timeout", "out-of-memory"} {
		assertEqual(t, crash, sign(parse.Trace{Crash: crash}, stack("a")...), crash)
	}
}

func TestIgnoredNamesMatchWhole(t *testing.T) {
	for pattern, want := range map[string]string{
		"log::.*":      "die_hard < a",
		"die":          "log::fatal < die_hard < a",
		"die|die_hard": "log::fatal < a",
	} {
		signer := NewSigner([]*regexp.Regexp{regexp.MustCompile(pattern)})
		assertEqual(t, pattern, signer.sign(traceOf(parse.Trace{}, stack("log::fatal(int)", "die_hard()", "a")...), "").signature, "SIGSEGV: "+want)
	}
}

func TestWeights(t *testing.T) {
	inRuntime := stack("runtime.throw@/go/src/runtime/panic.go:1")
	for _, c := range []struct {
		name   string
		logged parse.Trace
		frames []resolve.Frame
		want   weight
	}{
		{"no frames", parse.Trace{Bystander: true}, nil, headingOnly},
		{"another thread", parse.Trace{Bystander: true}, stack("a"), incidental},
		{"an excerpt", parse.Trace{Excerpt: true}, stack("a"), partial},
		{"only a signal's handling", parse.Trace{}, []resolve.Frame{{Logged: &parse.Frame{}, Trampoline: true}}, partial},
		{"only Go's runtime", parse.Trace{Dialect: "go"}, inRuntime, partial},
		{"a goroutine", parse.Trace{Dialect: "go"}, slices.Concat(inRuntime, stack("main.a")), decisive},
		{"only machinery, outside Go", parse.Trace{Dialect: "glibc"}, stack("memcpy"), decisive},
		{"Python's own stack", parse.Trace{Dialect: "python"}, stack("ring@shop.py:1"), partial},
		{"only the interpreter's C stack", parse.Trace{Dialect: "python"}, frames("python3.14!", "libffi.so.8!ffi_call"), partial},
		{"an extension's C stack", parse.Trace{Dialect: "python"}, frames("libcart.so!add", "python3.14!"), decisive},
		{"one frame from gdb", parse.Trace{Dialect: "gdb"}, stack("a"), partial},
		{"two frames from gdb", parse.Trace{Dialect: "gdb"}, stack("a", "b"), decisive},
		{"one frame from glibc", parse.Trace{Dialect: "glibc"}, stack("a"), decisive},
	} {
		trace := traceOf(c.logged, c.frames...)
		assertEqual(t, c.name, weigh(trace, NewSigner(nil).steps(trace)), c.want)
	}
}

func TestAReportKeepsTheSignatureOfItsDecidingStack(t *testing.T) {
	labeller := NewLabeller(NewSigner(nil))
	for _, c := range []struct {
		name  string
		trace *resolve.Trace
		want  string
	}{
		{"another thread, first", traceOf(parse.Trace{Report: 1, Bystander: true}, stack("idle")...), ""},
		{"an excerpt", traceOf(parse.Trace{Report: 1, Excerpt: true}, stack("quoted")...), "SIGSEGV: quoted"},
		{"the deciding stack", traceOf(parse.Trace{Report: 1}, stack("a")...), "SIGSEGV: a"},
		{"another report", traceOf(parse.Trace{Report: 2}, stack("b")...), "SIGSEGV: b"},
		{"a later stack", traceOf(parse.Trace{Report: 1}, stack("freed")...), "SIGSEGV: a"},
		{"no crash", &resolve.Trace{Logged: &parse.Trace{Report: 3}, Frames: stack("a")}, ""},
	} {
		assertEqual(t, c.name, labeller.Label(Settled{Trace: c.trace}).Signature, c.want)
	}
	labeller = NewLabeller(labeller.signer)
	assertEqual(t, "the next log", labeller.Label(Settled{Trace: traceOf(parse.Trace{Report: 1}, stack("c")...)}).Signature, "SIGSEGV: c")
}
