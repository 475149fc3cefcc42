package parse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
	"btfilt/testdata/dialects"
)

// On x86-64 a second step back stays inside the call, so only the parser shows this.
func TestPositionOfCallers(t *testing.T) {
	positions := map[string]parse.Position{"return": parse.ReturnAddress, "adjusted": parse.Adjusted, "either": parse.ReturnOrAdjusted}
	for _, sample := range dialects.Samples(t, dialects.Run{}) {
		all := slices.DeleteFunc(tracesIn(sample.Log), func(trace parse.Trace) bool { return trace.Excerpt })
		frames, want := all[0].Frames, positions[sample.Position]
		got := frames[len(frames)-1].Position
		if sample.Frames == "fault" {
			got, want = frames[0].Position, parse.Exact
		}
		if got != want {
			t.Errorf("%s: position %v, want %v", sample.Name, got, want)
		}
	}
}

// spell gives a frame's meaning in a few words.
func spell(f parse.Frame) string {
	words := []string{[...]string{
		parse.Absolute: "abs", parse.ELFAddress: "elf", parse.BaseRelative: "base", parse.FileOffset: "file",
		parse.SymbolRelative: "symbol", parse.NameOnly: "name", parse.FunctionOnly: "function", parse.AbsoluteOrFileOffset: "abs-or-file",
	}[f.Kind]}
	for _, part := range []struct {
		present bool
		text    string
	}{
		{f.Offset != 0, fmt.Sprintf("%#x", f.Offset)},
		{f.HasAddress, fmt.Sprintf("@%#x", f.Address)},
		{f.Symbol != "", f.Symbol},
		{f.HasSymbolOffset, fmt.Sprintf("+%d", f.SymbolOffset)},
		{f.Object != "", "in " + f.Lead + f.Object},
		{f.Position == parse.Exact, "exact"},
		{f.Doubtful, "doubtful"},
	} {
		if part.present {
			words = append(words, part.text)
		}
	}
	for _, at := range f.Locations {
		words = append(words, fmt.Sprintf("at %s:%d", at.File, at.Line))
	}
	return strings.Join(words, " ")
}

func TestOddLines(t *testing.T) {
	for _, c := range []struct{ log, want string }{
		{"libcart.so(poke+0) [0x7f00001000]", "symbol @0x7f00001000 poke +0 in libcart.so"},
		{"libcart.so(poke-0x1f) [0x7f00001000]", "abs @0x7f00001000 in libcart.so"},
		{"/lib/libstdc++.so.6(+0xa5) [0x7f000000a5]", "elf 0xa5 @0x7f000000a5 in /lib/libstdc++.so.6"},
		{"postgres: bob db [local] SELECT(+0x1a) [0x55000000001a]", "elf 0x1a @0x55000000001a in postgres: bob db [local] SELECT"},
		{"/lib64/libpthread.so.0 [0x331500eb10]", "abs @0x331500eb10 in /lib64/libpthread.so.0"},
		{"/lib64/libpthread.so.0[0x3257a0f790]", "elf 0x3257a0f790 @0x3257a0f790 in /lib64/libpthread.so.0"},
		{"mysqld(Cart::operator()(int (*)(int)) const+0x2e) [0x5500002e]", "symbol @0x5500002e Cart::operator()(int (*)(int)) const +46 in mysqld"},
		{"sql/cart.cc:26(Cart::add(int))[0x5500002e]", "abs @0x5500002e Cart::add(int) at sql/cart.cc:26"},
		{"stack_bottom = 0 thread_stack 0x1\n #3 0x8b547b _Z3addi at sql/cart.cc:26", "abs @0x8b547b _Z3addi at sql/cart.cc:26"},
		{"    #3 0x55000000001a  (/srv/my shop (2)/shop+0x1a)", "elf 0x1a @0x55000000001a in /srv/my shop (2)/shop"},
		{"    #3 0x7f0000001a  (<unknown module>)", "abs @0x7f0000001a"},
		{"    #3 0x4011 in cart::poke(int) /src/cart.cc:17:9", "abs @0x4011 cart::poke(int) at /src/cart.cc:17"},
		{"    #3 cart::poke(int) /src/cart.cc:17:9 (shop+0x1a)", "elf 0x1a cart::poke(int) in shop at /src/cart.cc:17"},
		{"(/srv/shop+0x1a)", "elf 0x1a in /srv/shop exact"},
		{"{{{pc:0x4011}}}", "abs @0x4011 exact"},
		{"{{{pc:0x4011:ra}}}", "abs @0x4011"},
		{"text {{{bt:0:0000000000004011}}} text", "abs @0x4011"},
		{" 2# cart::checkout(int) in libcart.so", "name cart::checkout(int) in libcart.so"},
		{"   3# shop::run() at shop.cc:18", "name shop::run() at shop.cc:18"},
		{"#10 0x0000555555555b35 in main (c=2, v=0x7ffe) at bugs.cc:28", "abs @0x555555555b35 main at bugs.cc:28"},
		{`#1  greet (s=0x4020 "a\nb") at my shop.cc:3`, "name greet at my shop.cc:3"},
		{"#1  0x0000000000401136 in greet (a=1,\n    b=2) at shop.cc:3", "abs @0x401136 greet at shop.cc:3"},
		{"#1  0x0000000000401136 in greet (a=1)\n    at shop.cc:3", "abs @0x401136 greet at shop.cc:3"},
		{"==7==    by 0x4853165: cart::poke(int) (cart.cc:17)", "abs @0x4853165 cart::poke(int) at cart.cc:17"},
		{"  11:     0x5615593f321e - shop::validate::h3e737f62e5b7664d\n             at ./shop.rs:13:5", "abs @0x5615593f321e shop::validate::h3e737f62e5b7664d at ./shop.rs:13"},
		{"V  [libjvm.so+0x8a1b2c]  JavaCalls::call(Thread*)+0x2c  (javaCalls.cpp:415)", "base 0x8a1b2c JavaCalls::call(Thread*) +44 in libjvm.so exact at javaCalls.cpp:415"},
		{" ? cart_poll+0x1a/0x40 [cart]", "symbol cart_poll +26 in cart doubtful"},
		{"pc : cart_poll.isra.0+0x1a/0x40", "symbol cart_poll.isra.0 +26 in vmlinux exact"},
		{"  #01 pc 0001a2b4  /system/lib/libc.so (abort+36)", "elf 0x1a2b4 abort +36 in /system/lib/libc.so"},
		{"5  libclang.so.22 0x00007fb81cc27e2c clang::Parser::Run() + 92", "symbol @0x7fb81cc27e2c clang::Parser::Run() +92 in libclang.so.22"},
		{"Backtrace:\n0x00007fa7795a61df", "abs @0x7fa7795a61df"},
		{"Backtrace:\n  /lib/libstdc++.so.6+0x114a", "elf 0x114a in /lib/libstdc++.so.6"},
		{"Backtrace:0x400d1a2b:0x3ffb1f400x400d1b3c:0x3ffb1f60 |<-CONTINUES\r", "abs @0x400d1a2b; abs @0x400d1b3c"},
	} {
		var got []string
		for _, trace := range tracesIn(c.log + "\n") {
			for _, f := range trace.Frames {
				got = append(got, spell(f))
			}
		}
		if diff := cmp.Diff(c.want, strings.Join(got, "; ")); diff != "" {
			t.Errorf("%q (-want +got):\n%s", c.log, diff)
		}
	}
}

// outline gives each trace as "report dialect crash frames title".
func outline(log string) (lines []string) {
	for _, trace := range tracesIn(log) {
		lines = append(lines, fmt.Sprintf("%d %s %s %d %s", trace.Report, trace.Dialect, trace.Crash, len(trace.Frames), trace.Title))
	}
	return lines
}

func TestWhereTracesBeginAndEnd(t *testing.T) {
	const (
		inner, outer = "./shop(+0x11ba) [0x55f0518e11ba]\n", "./shop(+0x1281) [0x55f0518e1281]\n"
		goStack      = "goroutine 1 [running]:\nmain.main()\n\t/src/main.go:17 +0x3a\n"
	)
	prefixed := func(prefix, log string) string { return prefix + strings.ReplaceAll(log, "\n", "\n"+prefix) }
	for _, c := range []struct {
		name, log string
		want      []string
	}{
		{"foreign lines inside", "oops\n" + inner + "GET / 200\nGET /cart 200\n" + outer, []string{"1 glibc backtrace 2 oops"}},
		{"a blank line between", "one\n" + inner + "\ntwo\n" + outer, []string{"1 glibc backtrace 1 one", "2 glibc backtrace 1 two"}},
		{"the same code twice", "one\n" + inner + outer + "two\n" + inner + outer, []string{"1 glibc backtrace 2 one", "2 glibc backtrace 2 two"}},
		{"title of a folded message", "Mar  4 05:06:07 web1 shop[8]: oops#012" + inner, []string{"1 glibc backtrace 1 oops"}},
		{"title in logfmt", fmt.Sprintf("level=error msg=%q till=7\n", "oops\n"+inner+strings.TrimSpace(outer)), []string{"1 glibc backtrace 2 oops"}},
		{"second folded string", fmt.Sprintf("msg=%q stack=%q\n", "one\ntwo", "oops\n"+inner), []string{"1 glibc backtrace 1 oops"}},
		{"title behind a level", prefixed("2026-03-04 05:06:07,123 ERROR [main] ", "oops\n"+inner), []string{"1 glibc backtrace 1 oops"}},
		{"panic behind an unknown prefix", prefixed("12: ", "panic: boom\n\n"+goStack), []string{"1 go panic 1 panic: boom"}},
		{"folded panic", fmt.Sprintf("msg=%q\n", "panic: boom\n\n"+goStack), []string{"1 go panic 1 panic: boom"}},
		{"no stack", "thread 'main' panicked at a.rs:1:2:\nboom\nnote: run with `RUST_BACKTRACE=1`\n", []string{"1 rust panic 0 boom"}},
		{
			"assertion, then the signal",
			"shop: cart.cc:23: int f(): Assertion `n < 9' failed.\n*** SIGABRT received at time=1 on cpu 1 ***\n    @   0x401206  (unknown)  f()\nAborted (core dumped)\n",
			[]string{"1 abseil assertion 1 Assertion `n < 9' failed"},
		},
		{
			"valgrind's list of errors",
			"==7== Invalid read of size 4\n==7==    at 0x4011: f (a.c:1)\n==7== \n==7== 1 errors in context 1 of 1:\n==7== Invalid read of size 4\n==7==    at 0x4011: f (a.c:1)\n",
			[]string{"1 valgrind Invalid-read 1 Invalid read of size 4", "2 valgrind  1 Invalid read of size 4"},
		},
		{
			"many modules before the stack",
			"Process 8 (shop) of user 0 dumped core.\n" + strings.Repeat("Module a.so with build-id 0123abcd\n", 300) +
				"Stack trace of thread 8:\n#0  0x0000000000401206 n/a (shop + 0x1206)\nStack trace of thread 9:\n#0  0x0000000000401206 n/a (shop + 0x1206)\n",
			slices.Repeat([]string{"1 systemd-coredump core-dump 1 Process 8 (shop) of user 0 dumped core."}, 2),
		},
	} {
		if diff := cmp.Diff(c.want, outline(c.log)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
