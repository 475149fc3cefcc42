package parse_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
)

const threeFrames = "./shop(+0x11ba) [0x55f0518e11ba]\n./shop(+0x1281) [0x55f0518e1281]\n./shop(+0x12c3) [0x55f0518e12c3]\n"

// crashesIn gives each report as its kind and the lengths of its stacks. A bystander's is in brackets.
func crashesIn(log string) (crashes []string) {
	byReport := map[int]int{}
	for _, trace := range tracesIn(log) {
		if trace.Crash == "" {
			continue
		}
		if _, seen := byReport[trace.Report]; !seen {
			byReport[trace.Report] = len(crashes)
			crashes = append(crashes, trace.Crash)
		}
		length := fmt.Sprint(" ", len(trace.Frames))
		if trace.Bystander {
			length = fmt.Sprintf(" [%d]", len(trace.Frames))
		}
		crashes[byReport[trace.Report]] += length
	}
	return crashes
}

func checkCrashes(t *testing.T, log string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, crashesIn(log)); diff != "" {
		t.Errorf("(-want +got):\n%s\nof:\n%.1500s", diff, log)
	}
}

func TestWordsThatSayASignalArrived(t *testing.T) {
	for heading, crash := range map[string]string{
		"Caught signal 11 (SIGSEGV)":                                "SIGSEGV",
		"handle_crash: Program crashed with signal 11":              "SIGSEGV",
		"Received signal 6 at 1772600767; aborting...":              "SIGABRT",
		"shop received signal 8 (Floating point exception)":         "SIGFPE",
		"!!! FATAL SIGNAL 7 !!!":                                    "SIGBUS",
		"Got signal: 4 (Illegal instruction).":                      "SIGILL",
		" *** caught segfault ***":                                  "SIGSEGV",
		`[ERROR] ["till: Received signal Segmentation fault(11)."]`: "SIGSEGV",
		"Handling signal 11":                                        "SIGSEGV",
		"shop was terminated by signal 8":                           "SIGFPE",
		"SIGABRT received, stopping":                                "SIGABRT",
		"Segmentation fault detected in lane 3":                     "SIGSEGV",
		`level=error msg="caught signal 11" lane=3`:                 "SIGSEGV",
		"qemu: uncaught target signal 5 (Trace/breakpoint trap)":    "SIGTRAP",
	} {
		checkCrashes(t, heading+"\n", crash+" 0")
		checkCrashes(t, heading+"\nversion 1.2\nBacktrace:\n"+threeFrames+"Aborted (core dumped)\n", crash+" 3")
	}
}

func TestMentionCountsOnlyWithAStack(t *testing.T) {
	for heading, crash := range map[string]string{
		"Error: signal 11:":                            "SIGSEGV",
		"lane died, signo=6":                           "SIGABRT",
		"FATAL crash signal is 11":                     "SIGSEGV",
		"Type: Aborted":                                "SIGABRT",
		"till.c:10: REQUIRE(n > 0) failed, back trace": "assertion",
		"VERIFICATION FAILED: n > 0 at till.h:18":      "assertion",
		"SIGBUS in lane 3":                             "SIGBUS",
		"Fatal signal 11 (SIGSEGV), code 1":            "SIGSEGV",
		"ASSERT failure in Till: total is wrong":       "assertion",
	} {
		checkCrashes(t, heading+"\n")
		checkCrashes(t, heading+"\n"+threeFrames, crash+" 3")
	}
	checkCrashes(t, threeFrames+"shop was terminated by signal 6\n", "SIGABRT 3")
	checkCrashes(t, threeFrames+"Aborted\n", "SIGABRT 3")
	checkCrashes(t, threeFrames+strings.Repeat("\n", 6)+"Got a SIGSEGV while ringing up\n", "SIGSEGV 3")
	checkCrashes(t, "WARN|SIGSEGV detected, backtrace:\n"+threeFrames, "SIGSEGV 3")
	checkCrashes(t, "==8== till crashed by Signal 11\n==8== Invalid data: 191\n"+threeFrames, "SIGSEGV 3")
	checkCrashes(t, "installed a handler for SIGSEGV\n"+threeFrames, "backtrace 3")
	// Between two stacks, it heads the second.
	checkCrashes(t, threeFrames+"Error: signal 11:\n"+strings.ReplaceAll(threeFrames, "55f0", "5600"), "backtrace 3", "SIGSEGV 3")
}

func TestInnocentLinesAreNoCrash(t *testing.T) {
	for _, line := range []string{
		"worker got signal 15, shutting down",
		"master received signal 1, reloading",
		"abc1234 [BUG] fix typo in README",
		"abc1234 Fix crash when the till got signal 11",
		"script.lua:12: runtime error: attempt to index nil",
		"# Check failed: lint",
		"==12== 8 bytes in 1 blocks are still reachable in loss record 1 of 1",
		"   1: 0x00001000 - 0x00002000 RAM",
		"config/base[0x400000]",
		"ERROR: AddressSanitizer: attempting %s on %p in thread %s:",
		"caught signal 11 in %s",
		"(6) libtill.so: Till::~Till() (+0x4f) [0x2ab384fb29cf]",
		`    puts("Caught signal 11");`,
		"expected: child received signal 6",
		"    100c8: ldr r1, [pc, #0x18]         @ 0x100e4 <poke+0x14>",
		"[0x7f41e4ab1234] thread started",
		"305513  killed by fatal signal: SIGSEGV",
		"    # the till crashed with a segmentation fault when",
		`    pattern = (r"Fatal Python error: no till"`,
		"test_till: caught signal 11 as expected ... ok",
		"--12--     new: 0x040222c0 (index               ) R-> (0000.0) 0x580bb0fc ???",
	} {
		checkCrashes(t, "start\n"+line+"\nend\n")
	}
}

func TestOneCrashIsOneCrash(t *testing.T) {
	asGlog := "    @     0x55f0518e11ba  (unknown)\n    @     0x55f0518e1281  (unknown)\n    @     0x55f0518e12c3  (unknown)\n"
	idle := "./shop(+0x1410) [0x55f0518e1410]\n./shop(+0x1452) [0x55f0518e1452]\n"
	for name, c := range map[string]struct {
		log  string
		want []string
	}{
		"two headings":       {"shop caught signal 11\n*** SIGSEGV received at time=1 ***\n" + asGlog, []string{"SIGSEGV 3"}},
		"two handlers":       {"*** SIGSEGV received at time=1 ***\n" + asGlog + "shop caught signal 11\n" + threeFrames, []string{"SIGSEGV 3 3"}},
		"two layouts":        {"shop caught signal 11\n" + threeFrames + asGlog, []string{"SIGSEGV 3 3"}},
		"a parent's remark":  {"shop caught signal 11\n" + threeFrames + "runner: child 8 received signal 11\n", []string{"SIGSEGV 3"}},
		"a long preamble":    {"shop caught signal 11\n" + strings.Repeat("setting=1\n", 40) + threeFrames, []string{"SIGSEGV 3"}},
		"a prefixed heading": {"[node7:22230] Signal: Segmentation fault (11)\n" + threeFrames, []string{"SIGSEGV 3"}},
		"every thread":       {"shop caught signal 11\nThread 8:\n" + threeFrames + "\nThread 9:\n" + idle, []string{"SIGSEGV 3 [2]"}},
		"failing thread last": {
			"shop caught signal 11\nThread 8:\n" + idle + "\nThread 9 (crashed):\n" + threeFrames, []string{"SIGSEGV [2] 3"},
		},
		"Redis's threads": {
			"Redis 8.0.0 crashed by signal: 11\n------ STACK TRACE ------\nEIP:\n./shop(+0x11b0)[0x55f0518e11b0]\n\n815 bio_aof\n" + idle +
				"\n812 shop *\n" + threeFrames + "\n813 bio_close\n" + idle,
			[]string{"SIGSEGV 1 [2] 3 [2]"},
		},
		"an old gdb's core":             {"Program terminated with signal 11, Segmentation fault.\n" + strings.Repeat("#0  0x0000000000401206 in add ()\n", 2), []string{"SIGSEGV 1 1"}},
		"a damaged line":                {"Backtrace:\n#0 0x4011ba  (/srv/shop+0x11ba)\n#1 0x401281 in add(int) a.cc:5_*\n#2 0x4012c3  (/srv/shop+0x12c3)\n", []string{"backtrace 3"}},
		"a list above its frames":       {"Got signal: 11\nBacktrace:\n0x4011ba 0x401281 0x4012c3\n" + threeFrames, []string{"SIGSEGV 3"}},
		"its name, and then its number": {"Segmentation fault\n\nCaught signal 11, backtrace:\n" + threeFrames, []string{"SIGSEGV 3"}},
		"valgrind on a trap": {
			"==8== valgrind: Unrecognised instruction at address 0x4011ba.\n==8==    at 0x4011BA: add\n" + strings.Repeat("==8== advice\n", 20) +
				"==8== Process terminating with default action of signal 4 (SIGILL)\n==8==    at 0x4011BA: add\n",
			[]string{"SIGILL 1 1"},
		},
		"the fault above its stack":  {"shop caught signal 11\nPC: ./shop(+0x11b0) [0x55f0518e11b0]\n\nBACKTRACE:\n" + threeFrames, []string{"SIGSEGV 1 3"}},
		"a harmless assertion above": {"Gtk-CRITICAL: assertion 'n >= 0' failed\nError: signal 11:\n" + threeFrames, []string{"SIGSEGV 3"}},
		"its name behind a level":    {"[crit] Segmentation fault\n[crit] Fatal signal 11 received\n" + threeFrames, []string{"SIGSEGV 3"}},
		"one number for all":         {strings.Repeat("  #00  pc 0001a2b4  /data/libcart.so\n", 3), []string{"backtrace 3"}},

		"but the same words twice are two": {strings.Repeat("shop caught signal 11\n"+threeFrames, 2), []string{"SIGSEGV 3", "SIGSEGV 3"}},
		"and so with no stack":             {"shop caught signal 11\nshop caught signal 11\n", []string{"SIGSEGV 0", "SIGSEGV 0"}},
		"and a signal after a traced call": {threeFrames + "--- SIGSEGV {si_signo=SIGSEGV} ---\n" + threeFrames, []string{"backtrace 3", "SIGSEGV 3"}},
		"and another run is another": {
			"*** SIGSEGV received at time=1 ***\n" + asGlog + "shop caught signal 11\n" + strings.ReplaceAll(threeFrames, "55f0", "5600"),
			[]string{"SIGSEGV 3", "SIGSEGV 3"},
		},
	} {
		t.Run(name, func(t *testing.T) { checkCrashes(t, c.log, c.want...) })
	}
}

func TestStackThatStartsAtTheEntryPointIsTurnedRound(t *testing.T) {
	const start = "./shop(+0x10a1) [0x55f0518e10a1]\nlibc.so.6(__libc_start_main+0x85) [0x7f41e4a27305]\n"
	got := tracesIn(start + "libc.so.6(+0x2724a) [0x7f41e4a2724a]\n" + threeFrames)
	if len(got) != 1 || got[0].Frames[0].Offset != 0x12c3 {
		t.Errorf("got %+v", got)
	}
}

func TestWindowsCountASpeakersOwnLines(t *testing.T) {
	const ranks = 300
	for _, report := range []string{
		"Error: signal 11:\n" + threeFrames,
		"thread 'main' panicked at a.rs:1:2:\nboom\nstack backtrace:\n   0: a::poke\n             at a.rs:1\n   1: a::ring\n   2: a::main\n",
	} {
		var log strings.Builder
		for line := range strings.Lines(report) {
			for rank := range ranks {
				fmt.Fprintf(&log, "[rank%d]: %s", rank, line)
			}
		}
		checkCrashes(t, log.String(), slices.Repeat(crashesIn(report), ranks)...)
		checkProperties(t, log.String(), 1000, parse.Options{})
	}
}

func TestDisguisedFrames(t *testing.T) {
	for _, c := range []struct{ log, want string }{
		{`level=error msg="#2  0x0000000000401206 n/a (shop + 0x1206)" pod=a`, "base 0x1206 @0x401206 in shop"},
		{`msg="#2  0x00007ffff7fbc166 in ?? () from /srv/libcart.so" pod=a`, "abs @0x7ffff7fbc166 in /srv/libcart.so"},
		{"#2  0x0000000000401206 n/a (shop + 0x1206) [lane 3], retrying", "base 0x1206 @0x401206 in shop"},
		{"#01\tpc\t0001a2b4\t/data/libcart.so", "elf 0x1a2b4 in /data/libcart.so"},
		{"./shop(+0x11ba)\t[0x55f0518e11ba]", "elf 0x11ba @0x55f0518e11ba in ./shop"},
		{"#2  0x0000000000401206 [PAC] in ?? ()", "abs @0x401206"},
		{"Stack trace:\n./libcart.so(cart::add(int)+0x1a) [0x7f000000114a]", "symbol @0x7f000000114a cart::add(int) +26 in ./libcart.so"},
		{" 1: /a.so(+0x1a) [0x7f000000001a]\n 2: (add(int)+0x2) [0x7f000010114a]", "elf 0x1a @0x7f000000001a in 1: /a.so; symbol @0x7f000010114a add(int) +2"},
		{"[shard 0:main] cart - bad total, at: 0x4011b9 0x401280 (BuildId: 7ac3)", "elf 0x4011b9; elf 0x401280"},
		// An arrow in the next line is no answer of ours.
		{"./shop(+0x11ba) [0x55f0518e11ba]\nINFO route /a    -> /b", "elf 0x11ba @0x55f0518e11ba in ./shop"},
		{"./shop(+0x11ba) [0x55f0518e11ba]\n    -> retrying in 5s", "elf 0x11ba @0x55f0518e11ba in ./shop"},
		// The registers of firmware, with the link register first.
		{"r12/ip:  0x00000000 r14/lr:  0x0800119f\nFaulting instruction address (r15/pc): 0x0800118a", "abs @0x800118a exact; abs @0x800119f"},
		{"E:      sp: 3fc91e40\nE:      ra: 42001156\nE:    mepc: 42001140", "abs @0x42001140 exact; abs @0x42001156"},
		{"MEPC    : 0x42001140  RA      : 0x42001156  SP      : 0x3fc91e40", "abs @0x42001140 exact; abs @0x42001156"},
		{"#3 0xffffffff80b32a93 at cart_poll+0x43", "symbol @0xffffffff80b32a93 cart_poll +67"},
		{`{"frame":{"b":"55D0C1A00000","o":"121A","s":"_Z3addi"}}`, "base 0x121a @0x55d0c1a0121a _Z3addi"},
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
