package triage

import (
	"fmt"
	"testing"

	"btfilt/parse"
	"btfilt/resolve"
)

// tallied numbers a log's traces as reports, and lists its groups as "COUNTx KIND TOP TESTS".
func tallied(log logOf, tests ...parse.Test) (lines []string) {
	for i, t := range log {
		t.Logged.Report = i + 1
	}
	c := newTestCollector(nil)
	feed(c, "log", log, tests...)
	for _, g := range c.Groups() {
		top := "-"
		if len(g.Sample.Stack) > 0 {
			top = g.Sample.Stack[0].Function
		}
		lines = append(lines, fmt.Sprintf("%dx %s %s %v", g.Count, g.Crash, top, g.Tests))
	}
	if c.Expected() > 0 {
		lines = append(lines, fmt.Sprint(c.Expected(), " expected"))
	}
	return lines
}

func inTest(number int, kind string, calls ...string) *resolve.Trace {
	return traceOf(parse.Trace{Test: number, Crash: kind}, stack(calls...)...)
}

func TestATestsCrashCountsOnce(t *testing.T) {
	tests := []parse.Test{
		{Number: 1, Name: "cart"}, {Number: 2, Name: "till"}, {Number: 3, Name: "cart"}, {Number: 4, Name: "cart", Passed: true}, {Number: 5},
	}
	for _, c := range []struct {
		name string
		log  logOf
		want []string
	}{
		{"two tests", logOf{inTest(1, "SIGSEGV", "a"), inTest(2, "SIGSEGV", "a")}, []string{"2x SIGSEGV a [cart till]"}},
		{"one run, printed twice", logOf{inTest(1, "SIGSEGV", "a"), inTest(1, "SIGSEGV", "a")}, []string{"1x SIGSEGV a [cart]"}},
		{"two runs", logOf{inTest(1, "SIGSEGV", "a"), inTest(3, "SIGSEGV", "a")}, []string{"2x SIGSEGV a [cart]"}},
		{"two bugs in a run", logOf{inTest(1, "leak", "a"), inTest(1, "leak", "b")}, []string{"1x leak a [cart]", "1x leak b [cart]"}},
		{"in no test after all", logOf{inTest(5, "SIGSEGV", "a"), inTest(5, "SIGSEGV", "a")}, []string{"2x SIGSEGV a []"}},
		{"a verdict above the output", logOf{inTest(1, "SIGABRT"), inTest(3, "assertion", "a")}, []string{"1x assertion a [cart]"}},
		{"a verdict below it", logOf{inTest(1, "assertion", "a"), inTest(3, "died")}, []string{"1x assertion a [cart]"}},
		{"another test's verdict", logOf{inTest(1, "leak", "a"), inTest(2, "died")}, []string{"1x leak a [cart]", "1x died - [till]"}},
		{"verdicts alone", logOf{inTest(1, "died"), inTest(3, "SIGBUS"), inTest(3, "core-dump")}, []string{"1x SIGBUS - [cart]"}},
		{"a pass", logOf{inTest(4, "SIGABRT"), inTest(4, "assertion", "a")}, []string{"1 expected"}},
		{"a pass explains no failure", logOf{inTest(4, "leak", "a"), inTest(1, "SIGBUS")}, []string{"1x SIGBUS - [cart]", "1 expected"}},
	} {
		assertEqual(t, c.name, tallied(c.log, tests...), c.want)
	}
}

func TestAProcesssCrashCountsOnce(t *testing.T) {
	by := func(dialect string, pid int, kind string, calls ...string) *resolve.Trace {
		return traceOf(parse.Trace{Dialect: dialect, PID: pid, Crash: kind}, stack(calls...)...)
	}
	own := func(kind string) *resolve.Trace { return by("glog", 8, kind, "own", "sell") }
	kernel := func(pid int) *resolve.Trace { return by("dmesg", pid, "SIGSEGV", "fault") }
	dump := func() *resolve.Trace { return by("systemd-coredump", 8, "core-dump", "dumped", "sell") }
	shell := func(kind string) *resolve.Trace { return by("failure", 8, kind) }
	far := kernel(8)
	far.Logged.Line = 2000
	apart := []string{"1x SIGSEGV own []", "1x SIGSEGV fault []"}
	for _, c := range []struct {
		name string
		log  logOf
		want []string
	}{
		{"all four", logOf{kernel(8), own("SIGSEGV"), dump(), shell("SIGSEGV")}, []string{"1x SIGSEGV own []"}},
		{"the kernel's kind and the dump's stack", logOf{kernel(8), dump()}, []string{"1x SIGSEGV dumped []"}},
		{"a reason and the dump's stack", logOf{by("failure", 8, "assertion"), dump(), shell("SIGABRT")}, []string{"1x assertion dumped []"}},
		{"a stack with no heading", logOf{own("backtrace"), shell("SIGBUS")}, []string{"1x SIGBUS own []"}},
		{"another process", logOf{own("SIGSEGV"), kernel(9)}, apart},
		{"no PID", logOf{by("glog", 0, "SIGSEGV", "own"), kernel(0)}, apart},
		{"far apart", logOf{own("SIGSEGV"), far}, apart},
		{"no outsider", logOf{own("SIGSEGV"), by("sanitizer", 8, "SIGSEGV", "fault")}, apart},
		{"a container that restarts", logOf{own("SIGSEGV"), kernel(8), own("SIGSEGV"), kernel(8)}, []string{"2x SIGSEGV own []"}},
		{"a fault after a report that it outlived", logOf{own("data-race"), kernel(8)}, []string{"1x data-race own []", "1x SIGSEGV fault []"}},
	} {
		assertEqual(t, c.name, tallied(c.log), c.want)
	}
}
