package parse_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/parse"
)

// A kernelSample is an entry of testdata/kernel/reports.txt, which explains want.
type kernelSample struct {
	name        string
	lines, want []string
}

func kernelSamples(t *testing.T) (samples []kernelSample) {
	for _, entry := range strings.Split(testenv.Read(t, testenv.Path("kernel/reports.txt")), "\n~~ ")[1:] {
		lines := strings.Split(strings.TrimSpace(entry), "\n")
		sample := kernelSample{name: lines[0]}
		for _, line := range lines[1:] {
			if want, isWant := strings.CutPrefix(line, "= "); isWant {
				sample.want = append(sample.want, want)
			} else {
				sample.lines = append(sample.lines, line)
			}
		}
		samples = append(samples, sample)
	}
	return samples
}

func spellKernelFrames(trace *parse.Trace) string {
	var words []string
	for _, f := range trace.Frames {
		word := f.Symbol
		if f.Object != "vmlinux" {
			word += "[" + f.Object + "]"
		}
		if f.Position == parse.Exact {
			word = "!" + word
		}
		if f.Doubtful {
			word = "?" + word
		}
		words = append(words, word)
	}
	if trace.Excerpt {
		return "  (" + strings.Join(words, " ") + ")"
	}
	return "  " + strings.Join(words, " ")
}

// spellKernelReports gives each report the last release that its traces have.
func spellKernelReports(log string) (lines []string) {
	heading, report := 0, 0
	for _, trace := range tracesIn(log) {
		if trace.Report != report {
			heading, report = len(lines), trace.Report
			lines = append(lines, "")
		}
		lines[heading] = strings.TrimSpace(fmt.Sprintln(report, cmp.Or(trace.Crash, "-"), cmp.Or(trace.KernelRelease, "-"), trace.Title))
		if len(trace.Frames) > 0 {
			lines = append(lines, spellKernelFrames(&trace))
		}
	}
	return lines
}

func checkKernelReports(t *testing.T, name, log string, want []string) {
	t.Helper()
	got := spellKernelReports(log)
	for i := range min(len(got), len(want)) {
		hasTitle := want[i][0] != ' ' && len(strings.Fields(want[i])) > 3
		if hasTitle && strings.HasPrefix(got[i], want[i]) {
			got[i] = want[i]
		}
	}
	if diff := gocmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func TestKernelReportsBehindEachPrefix(t *testing.T) {
	t.Parallel()
	for _, prefix := range []string{
		"", "[   41.007731] ", "<4>[   41.007731] ", "<4>", "[   41.007731][  T812] ", "[   41.007731][    C1] ", "[  T812] ",
		"[Wed Mar  4 05:06:07 2026] ", "[  +0.000012] ", "kern  :warn  : [   41.007731] ", "4,1234,41007731,-;",
		"Mar 04 05:06:07 web1 kernel: ", "Mar  4 05:06:07 web1 kernel: [   41.007731] ", "2026-03-04T05:06:07+0000 web1 kernel: ",
		"[   41.007731] web1 kernel: ", "kernel: ",
	} {
		for _, sample := range kernelSamples(t) {
			log := prefix + strings.Join(sample.lines, "\n"+prefix) + "\n"
			checkKernelReports(t, fmt.Sprintf("%s, behind %q", sample.name, prefix), log, sample.want)
		}
		if t.Failed() {
			return
		}
	}
}

func TestKernelCallerIDs(t *testing.T) {
	t.Parallel()
	checkKernelReports(t, "two tasks at once", `[  1.1][  T812] WARNING: CPU: 0 PID: 812 at a.c:1 poke+0xc/0x30
[  1.1][  T812] RIP: 0010:poke+0xc/0x30
[  1.1][  T813] kernel BUG at a.c:2!
[  1.1][  T812]  ring+0x21/0x60
[  1.1][  T813] RIP: 0010:till+0xc/0x30
`, []string{"1 warning - WARNING", "  !poke ring", "2 oops - kernel BUG", "  !till"})
	checkKernelReports(t, "one report from two processors", `[  1.1][    C0] rcu: INFO: rcu_sched detected stalls on CPUs/tasks:
[  1.1][    C1] NMI backtrace for cpu 1
[  1.1][    C1] RIP: 0010:spin+0xc/0x30
`, []string{"1 rcu-stall - INFO", "  !spin"})
}

func TestKernelBuildIDs(t *testing.T) {
	t.Parallel()
	kernel, module := strings.Repeat("ab", 20), strings.Repeat("cd", 20)
	log := "CPU: 0 PID: 8 Comm: sh Not tainted 6.6.0 #1 " + kernel + "\n poke+0xc/0x30 [cart " + module + "]\n ring+0x21/0x60\n"
	frames := tracesIn(log)[0].Frames
	if got := []string{frames[0].BuildID, frames[1].BuildID}; !slices.Equal(got, []string{module, kernel}) {
		t.Errorf("the build IDs are %q", got)
	}
}
