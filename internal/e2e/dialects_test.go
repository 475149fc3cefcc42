package e2e

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/testdata/dialects"
)

// sampleArgs tells btfilt where the objects of the dialects' samples are.
func sampleArgs(objects string, given bool) []string {
	if !given {
		return []string{"--short", "-d", objects}
	}
	return []string{"--short", "-d", objects, "-e", filepath.Join(objects, "shop"), "-e", filepath.Join(objects, "libcart.so")}
}

// sampleStack returns the marked lines that a sample's frames stand for.
func sampleStack(t testing.TB, sample dialects.Sample) []string {
	stack := faultStack(t)
	return map[string][]string{"all": stack, "fault": stack[:1], "callers": stack[1:], "program": stack[4:]}[sample.Frames]
}

// stackOf leaves out excerpts, and the repeat of a fault that was announced ahead of its stack.
func stackOf(all ...trace) []string {
	return slices.Compact(places(withoutExcerpts(all)...))
}

func withoutExcerpts(all []trace) []trace {
	return slices.DeleteFunc(slices.Clone(all), func(one trace) bool { return one.Excerpt })
}

func anyInferred(one trace) bool {
	return slices.ContainsFunc(one.Frames, func(f frame) bool { return f.Inferred })
}

func TestDialects(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	for _, sample := range dialects.Samples(t, dialects.Run{}) {
		t.Run(sample.Name, func(t *testing.T) {
			t.Parallel()
			got := withoutExcerpts(traces(t, sample.Log, sampleArgs(objects, sample.Given)...))
			if len(got) != 1 {
				t.Fatalf("found %d traces in:\n%s", len(got), sample.Log)
			}
			assertEqual(t, stackOf(got...), sampleStack(t, sample))
			assertEqual(t, got[0].Dialect, sample.Dialect)
			assertEqual(t, got[0].Crash, sample.Crash)
			assertEqual(t, anyInferred(got[0]), sample.Inferred)
		})
	}
}

// Stepping back from main's first instruction would name the function before it.
func TestDialectsKnowTheirExactFrame(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	for _, sample := range dialects.Samples(t, dialects.Run{InMain: true}) {
		if sample.Frames != "all" && sample.Frames != "fault" {
			continue
		}
		t.Run(sample.Name, func(t *testing.T) {
			t.Parallel()
			got := stackOf(traces(t, sample.Log, sampleArgs(objects, sample.Given)...)...)
			if len(got) == 0 || !strings.HasPrefix(got[0], "main ") {
				t.Fatalf("the fault is not in main: %q", got)
			}
			assertEqual(t, got[1:], sampleStack(t, sample)[1:])
		})
	}
}

func TestBareAddresses(t *testing.T) {
	t.Parallel()
	objects := dialects.Objects(t)
	callers := faultStack(t)[1:4]
	fault := faultStack(t)[:1]
	for _, c := range []struct {
		name, stdin, args, object string
		want                      []string
	}{
		{name: "one is exact", stdin: "0x{{x .Fault.ELF}}\n", want: fault},
		{name: "without 0x", stdin: "{{x .Fault.ELF}}\n", want: fault},
		{name: "upper case", stdin: `0X{{printf "%016X" .Fault.ELF}}`, want: fault},
		{name: "argument", args: "0x{{x .Fault.ELF}}", want: fault},
		{name: "arguments", args: "{{range slice .Callers 0 3}}{{x .ELF}} {{end}}", want: callers},
		{name: "three after calls return", stdin: "{{range slice .Callers 0 3}}0x{{x .ELF}}\n{{end}}", want: callers},
		{name: "list", stdin: "[{{range slice .Callers 0 3}}0x{{x .ELF}}, {{end}}]\n", want: callers},
		{name: "after text", stdin: "stuck at:\n{{range slice .Callers 0 3}} 0x{{x .ELF}}{{end}}\n", want: callers},
		{name: "absolute, with a map", stdin: "{{.Map}}0x{{x .Fault.Abs}}\n", want: fault},
		{name: "absolute, inferred", stdin: "{{range slice .Callers 0 3}}0x{{x .Abs}}\n{{end}}", want: callers},
		{name: "fixed program", stdin: "{{range slice .Adjusted 4}}0x{{x .Abs}}\n{{end}}", object: "shop", want: faultStack(t)[4:]},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			args := append(strings.Fields(dialects.Render(t, dialects.Run{}, c.args)), "--short", "-e", filepath.Join(objects, cmp.Or(c.object, "libcart.so")))
			got := traces(t, dialects.Render(t, dialects.Run{}, c.stdin), args...)
			assertEqual(t, places(got...), c.want)
			assertEqual(t, len(got), 1)
		})
	}
	t.Run("only with -e", func(t *testing.T) {
		assertEqual(t, traces(t, "0x201749\n", "-d", objects), nil)
	})
}
