package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/testdata/dialects"
)

// One frame is too little to infer anything from, so only what the log says can place it.
const (
	loneFrame = "PC: @ 0x{{x .Fault.Abs}} (unknown)\n"
	gdbMap    = "          Start Addr           End Addr       Size     Offset objfile\n" +
		`{{range .Mappings}}  {{printf "%#18x %#18x %#10x %#10x" .Start .End .Size .Offset}} {{.Path}}` + "\n{{end}}"
)

func TestLoadAddressSources(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	library := filepath.Join(objects, "libcart.so")
	saved := func(layout string) []string {
		return []string{"--map", testenv.Write(t, filepath.Join(t.TempDir(), "maps"), dialects.Render(t, dialects.Run{}, layout))}
	}
	sibling := func(shape string) string { return loneFrame + "{{with index .Callers 0}}" + shape + "{{end}}\n" }
	for _, c := range []struct {
		name, log string
		args      []string
	}{
		{name: "map before", log: "{{.Map}}" + loneFrame},
		{name: "map after", log: loneFrame + "{{.Map}}"},
		{name: "map long after", log: loneFrame + strings.Repeat("a line between them\n", 50_000) + "{{.Map}}"},
		{name: "map of a deleted file", log: loneFrame + `{{with .Library.Code}}{{x .Start}}-{{x .End}} r-xp 00000000 fe:01 1 {{.Path}} (deleted){{end}}`},
		{name: "smaps", log: loneFrame + `{{range .Mappings}}{{x .Start}}-{{x .End}} {{.Permissions}} 00000000 fe:01 1 {{.Path}}` + "\n" +
			strings.Repeat("Private_Clean:         4 kB\n", 24) + "{{end}}"},
		{name: "gdb's map with no permissions", log: loneFrame + gdbMap},
		{name: "gdb's libraries", log: loneFrame + "From  To  Syms Read  Shared Object Library\n{{with .Library}}0x{{x .TextStart}}  0x{{x .TextEnd}}  No  {{.Path}}{{end}}\n"},
		{name: "markup", log: `{{.Markup}}{{"{{{"}}pc:0x{{x .Fault.Abs}}{{"}}}"}}`},
		{name: "saved map", log: loneFrame, args: saved("{{.Map}}")},
		{name: "saved gdb map", log: loneFrame, args: saved(gdbMap)},
		{name: "sibling with an offset", log: strings.Replace(sibling("{{.Path}}(+0x{{x .ELF}}) [0x{{x .Abs}}]"), loneFrame, "[0x{{x .Fault.Abs}}]\n", 1)},
		{name: "sibling with a symbol", log: strings.Replace(sibling("{{.Path}}({{.Symbol}}+0x{{x .Into}}) [0x{{x .Abs}}]"), loneFrame, "[0x{{x .Fault.Abs}}]\n", 1)},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got := traces(t, dialects.Render(t, dialects.Run{}, c.log), append(c.args, "--short", "-d", objects)...)
			got[0].Frames = got[0].Frames[:1]
			assertEqual(t, places(got...), shopPlaces(t, "record"))
			assertEqual(t, anyInferred(got[0]), false)
		})
	}
	t.Run("none", func(t *testing.T) {
		got := btfilt(t, dialects.Render(t, dialects.Run{}, loneFrame), "--format", "json", "-e", library)
		assertEqual(t, decodeTraces(t, got.stdout)[0].Frames[0].Problem, "unknown-load-address")
		assertContains(t, got.stderr, "--map")
	})
}

func TestEachRunKeepsItsOwnMap(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	const stack = "*** SIGSEGV received at time=1 ***\n" + loneFrame + "{{range .Callers}}    @ 0x{{x .Abs}} (unknown)\n{{end}}"
	const markup = `{{"{{{reset}}}"}}` + "\n{{.Markup}}"
	const markupStack = `{{range $i, $f := .All}}{{"{{{"}}bt:{{$i}}:0x{{x .Abs}}{{"}}}"}}` + "\n{{end}}"
	for _, c := range []struct {
		name string
		runs []string
	}{
		{"maps before", []string{"{{.Map}}" + stack, "{{.Map}}" + stack, "{{.Map}}" + stack}},
		{"maps after", []string{stack + "{{.Map}}", stack + "{{.Map}}", stack + "{{.Map}}"}},
		{"one run has none", []string{stack + "{{.Map}}", stack, "{{.Map}}" + stack}},
		{"markup", []string{markup + markupStack, markupStack, markup + markupStack}},
	} {
		// A page apart, each run's code lies in the other's mappings.
		for _, apart := range []uint64{1, 0x4000} {
			var log strings.Builder
			for i, run := range c.runs {
				log.WriteString(dialects.Render(t, dialects.Run{Slide: uint64(i) * apart}, run))
			}
			got := traces(t, log.String(), "--short", "-d", objects)
			assertEqual(t, len(got), len(c.runs))
			for i, one := range got {
				want := faultStack(t)
				if !strings.Contains(c.runs[i], "{{.M") {
					// The program is not position-independent, so its frames may be placed.
					want = slices.DeleteFunc(want[4:], func(string) bool { return places(one) == nil })
				}
				if !slices.Equal(places(one), want) {
					t.Errorf("%s, %d pages apart: run %d has %q", c.name, apart, i, places(one))
				}
			}
		}
	}
}

func TestInferredFramesSaySo(t *testing.T) {
	t.Parallel()
	// The sample program as it is usually built: both objects are position-independent.
	var log strings.Builder
	log.WriteString("*** Check failure stack trace: ***\n")
	for line := range strings.Lines(sampleLog(t, "segv.log")) {
		if _, address, found := strings.Cut(strings.TrimSuffix(line, "]\n"), " ["); found {
			log.WriteString("    @     " + address + "  (unknown)\n")
		}
	}
	args := []string{"--short", "-e", testenv.Path("bin/shop"), "-e", testenv.Path("bin/libcart.so")}
	assertEqual(t, places(traces(t, log.String(), args...)...), append(shopPlaces(t, "fatal", "on_fault"), faultStack(t)...))
	assertContains(t, btfilt(t, log.String(), args...).stdout, "cart.cc:40 (load address inferred)\n")

	// Another library could have the same layout, but not the same names.
	assertEqual(t, places(traces(t, strings.ReplaceAll(log.String(), "(unknown)", "other()"), args...)...), nil)
}
