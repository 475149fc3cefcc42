package e2e

import (
	"fmt"
	"strings"
	"testing"

	"btfilt/testdata/dialects"
)

const glibcLine = "{{.Path}}(+0x{{x .ELF}}) [0x{{x .Abs}}]"

// rewordEverySecond gives one row for the even frames, and glibc's line for the odd.
func rewordEverySecond(reworded string) string {
	return `{{if eq $i 0 2 4 6}}` + reworded + "{{else}}" + glibcLine + "{{end}}\n"
}

func TestGlibcLinesInAProgramsOwnLayout(t *testing.T) {
	t.Parallel()
	const heading = "till: caught signal 11\n"
	objects := dialects.Objects(t)
	for name, layout := range map[string]string{
		"reworded and numbered":      heading + eachCaller("#{{$i}} "+rewordEverySecond("0x{{x .Abs}} in {{.Pretty}} from {{.Path}}+0x{{x .Into}}")),
		"reworded behind an address": heading + eachCaller("  0x{{x .Abs}}: "+rewordEverySecond("{{.Symbol}}+0x{{x .Into}}")),
		"reworded, outermost first": heading + "{{range $i, $f := reversed .Callers}}{{sub 9 $i}}  0x{{x .Abs}} " +
			rewordEverySecond("{{.Pretty}} + {{.Into}}") + "{{end}}",
		"counting down, double spaced":   heading + "{{range $i, $f := reversed .Callers}}ERR depth {{sub 9 $i}}: " + glibcLine + "\n\n{{end}}",
		"counting down to the outermost": heading + eachCaller("{{sub 9 $i}}: "+glibcLine+"\n") + "3: libc.so.6(+0x2724a) [0x7f41e402724a]\n",
		"stepped back first":             heading + eachCaller("[{{$i}}] = {{.Path}}(+0x{{x .Back.ELF}}) [0x{{x .Back.Abs}}]\n"),
		"behind the heading":             "CRASH with signal:11 at " + eachCaller(glibcLine+"\n"),
		"a blank for each plus":          heading + eachCaller("{{.Path}}( 0x{{x .ELF}})[0x{{x .Abs}}]\n"),
		"most recent call last":          heading + "Traceback (most recent call last):\n{{range reversed .Callers}}" + glibcLine + "\n{{end}}",
		"reworded with no address":       heading + eachCaller("{{$i}}: "+rewordEverySecond("{{.Path}} : {{.Pretty}}+0x{{x .Into}}")),
		"behind a time and a tab":        heading + eachCaller("00:21:38.748 \t{{.Name}}(+0x{{x .ELF}}) [0x{{x .Abs}}]\n"),
		"on one line":                    heading + "Raw backtrace: " + eachCaller(glibcLine+" -> ") + "end\n",
		"under gdb's heading":            "Program received signal SIGSEGV, Segmentation fault.\n" + eachCaller(glibcLine+"\n"),
		"under a shell's words":          "Segmentation fault\nAttempting backtrace...\n" + eachCaller(glibcLine+"\n"),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			log := dialects.Render(t, dialects.Run{}, layout)
			got := traces(t, log, "--short", "-d", objects)
			if len(got) != 1 {
				t.Fatalf("found %d traces in:\n%s", len(got), log)
			}
			assertEqual(t, places(got...), faultStack(t)[1:])
			assertEqual(t, got[0].Crash, "SIGSEGV")
			once := btfilt(t, log, "-d", objects).stdout
			assertEqual(t, btfilt(t, once, "-d", objects).stdout, once)
		})
	}
}

func TestRewordedLineThatFollowsNoCallGetsNoLine(t *testing.T) {
	t.Parallel()
	layout := "till: caught signal 11\n" + eachCaller("#{{$i}} {{if eq $i 2}}0x{{x .Back.Back.Abs}} somewhere{{else}}"+glibcLine+"{{end}}\n")
	output := btfilt(t, dialects.Render(t, dialects.Run{}, layout), "-d", dialects.Objects(t)).stdout
	assertContains(t, output, "somewhere\n#3 ")
}

func TestLabelledRanksAreOneCrashEach(t *testing.T) {
	t.Parallel()
	const ranks = 40
	stack := dialects.Render(t, dialects.Run{}, "till: caught signal 11\n"+eachCaller("  at 0x{{x .Abs}}\n"))
	for _, label := range []string{"%3d: ", "pid=10%d "} {
		var log strings.Builder
		for line := range strings.Lines(stack) {
			for rank := range ranks {
				log.WriteString(fmt.Sprintf(label, rank) + line)
			}
		}
		got := traces(t, log.String(), sampleArgs(dialects.Objects(t), true)...)
		assertEqual(t, len(got), ranks)
		assertEqual(t, places(got[ranks-1]), faultStack(t)[1:])
	}
}
