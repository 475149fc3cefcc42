package parse_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
)

func TestPythonsOwnStacks(t *testing.T) {
	const (
		heading = "Fatal Python error: Segmentation fault\n\n"
		idle    = "Thread 0x00007f41e3a5b6c0 [till] (most recent call first):\n  File \"/srv/till.py\", line 2 in wait\n\n"
		current = "Current thread 0x00007f41e4a5b780 (most recent call first):\n" +
			"  File \"/srv/my shop.py\", line 4 in ring\n  File \"<string>\", line ??? in <module>\n\n"
		native = "Current thread's C stack trace (most recent call first):\n  Binary file \"/srv/libcart.so\", at +0x114a [0x7f41e4ab114a]\n"
	)
	checkCrashes(t, heading+idle+current+native, "SIGSEGV [1] 2 1")
	checkCrashes(t, heading+current+idle+heading+current, "SIGSEGV 2 [1]", "SIGSEGV 2")
	checkCrashes(t, "Timeout (0:00:05)!\n"+idle+current)

	want := []parse.Location{{Function: "ring", File: "/srv/my shop.py", Line: 4}}
	if diff := cmp.Diff(want, tracesIn(heading + current)[0].Frames[0].Locations); diff != "" {
		t.Errorf("the first frame (-want +got):\n%s", diff)
	}
}

func TestGosFatalErrors(t *testing.T) {
	const stack = "\ngoroutine 1 [running]:\nmain.ring()\n\t/src/main.go:17 +0x3a\n"
	checkCrashes(t, "fatal error: go of nil func value\n"+stack, "fatal-error 1")
	checkCrashes(t, "fatal error: concurrent map writes\nfatal error: concurrent map writes\n"+stack, "fatal-error 1")
	checkCrashes(t, "cart.c:1:10: fatal error: till.h: No such file or directory\n")
}

func TestAnAbortMessageIsPartOfItsTombstone(t *testing.T) {
	const signal = "signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------"
	log := signal + "\nAbort message: 'cart.cc:12] Check failed: n > 0'\nbacktrace:\n  #00 pc 000000000001a2b4  /data/libcart.so\n"
	checkCrashes(t, log, "SIGABRT 1")
	if got, want := tracesIn(log)[0].Title, signal+": cart.cc:12] Check failed: n > 0"; got != want {
		t.Errorf("title %q, want %q", got, want)
	}
}

func TestFailedChecksSayWhere(t *testing.T) {
	for _, log := range []string{
		"[8:9:0304/050607.123456:FATAL:src/cart.cc:12] DCHECK failed: n > 0.\n",
		"[8:9:0304/050607.123456:FATAL:src/cart.cc(12)] NOTREACHED hit. \n",
		"[src/cart.cc : 12] RAW: Check n > 0 failed: empty\n",
		"#\n# Fatal error in src/cart.cc, line 12\n# Debug check failed: n > 0.\n",
	} {
		checkCrashes(t, log, "assertion 0")
		if got, want := tracesIn(log)[0].Origin, (parse.Location{File: "src/cart.cc", Line: 12}); got != want {
			t.Errorf("%q is at %v, want %v", log, got, want)
		}
	}
}

func TestTheKernelSaysWhichProcessFaulted(t *testing.T) {
	for _, line := range []string{
		"[   12.300000] shop[812]: segfault at 0 ip 00007f52aaa9c754 sp 00007fffd0ce0d40 error 6 in libcart.so[754,7f52aaa9c000+1000]",
		"[   12.300000] traps: shop[812] trap invalid opcode ip:7f52aaa9c754 sp:7fffd0ce0d40 error:0 in libcart.so[7f52aaa9c000+1000]",
	} {
		if got := tracesIn(line + "\n")[0].PID; got != 812 {
			t.Errorf("PID %d, want 812, in %q", got, line)
		}
	}
}
