package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func TestFailOnNew(t *testing.T) {
	t.Parallel()
	sell, ring := namedCrash("SEGV", "sell a.cc:1"), namedCrash("SEGV", "ring a.cc:2")
	record := func(log string) string {
		return testenv.Write(t, filepath.Join(t.TempDir(), "known.jsonl"), btfilt(t, log, "--format", "groups").stdout)
	}
	knowsSell, knowsRing := record(sell), record(ring)
	for _, c := range []struct {
		args   []string
		status int
		said   string
	}{
		{[]string{"--baseline", knowsSell}, 3, ""},
		{[]string{"--baseline", knowsSell, "--format", "junit"}, 3, ""},
		{[]string{"--baseline", knowsSell, "--baseline", knowsRing}, 0, ""},
		{[]string{"--baseline", knowsSell, "--baseline", knowsRing, "--fail-on", "crash"}, 3, ""},
		{[]string{"--baseline", record("")}, 3, ""},
		{nil, 2, "needs a --baseline"},
		{[]string{"--baseline", "gone.jsonl"}, 1, "--baseline gone.jsonl: "},
		{[]string{"--baseline", testenv.Path("logs/crash.log")}, 1, "crash.log: line 1 is not a group"},
	} {
		r := outcome(t, command(t, append(c.args, "--fail-on", "new")...), sell+ring)
		if r.status != c.status || !strings.Contains(r.stderr, c.said) {
			t.Errorf("%q exited with %d, want %d and %q:\n%s", c.args, r.status, c.status, c.said, r.stderr)
		}
	}
}

func TestTheBaselineCannotBeTheOutput(t *testing.T) {
	t.Parallel()
	cmd := command(t, "--baseline", "known.jsonl", "--format", "groups")
	emptied, err := os.Create(filepath.Join(cmd.Dir, "known.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	defer emptied.Close()
	var said strings.Builder
	cmd.Stdout, cmd.Stderr = emptied, &said
	_ = cmd.Run()
	assertEqual(t, cmd.ProcessState.ExitCode(), 1)
	assertContains(t, said.String(), "known.jsonl: it is also the output")
}

func TestTheKernelsLineCanInterruptAStack(t *testing.T) {
	t.Parallel()
	const log = `*** SIGSEGV (@0x0) received by PID 812 (TID 0x7f491d9cfe80) from PID 0; stack trace: ***
    @     0x562b0855f42c sell()
[   12.345678] shop[812]: segfault at 0 ip 0000562b0855f42c sp 00007fffd0ce0d40 error 6 in shop[142c,562b0855f000+1000]
    @     0x562b0855f46c open_till()
    @     0x562b0855f52c main
Process 812 (shop) of user 0 dumped core.

Stack trace of thread 812:
#0  0x0000562b0855f42c n/a (shop + 0x142c)
#1  0x0000562b0855f46c n/a (shop + 0x146c)
run.sh: line 2:   812 Segmentation fault      (core dumped) ./shop
`
	assertEqual(t, groupsOf(t, log), []string{"1x SIGSEGV: sell < open_till < main"})
}
