package format_test

import (
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/format"
	"btfilt/internal/testenv"
	"btfilt/resolve"
)

// A log is resolved already.
type log struct {
	name    string
	batches []*resolve.Batch
}

func readLog(t testing.TB, name, text string, style resolve.Style) log {
	t.Helper()
	resolver, err := resolve.New(t.Context(), resolve.Options{DebugDirs: []string{testenv.Path("bin")}})
	if err != nil {
		t.Fatal(err)
	}
	defer resolver.Close()
	l := log{name: name}
	for batch, err := range resolver.Read(strings.NewReader(text), style) {
		if err != nil {
			t.Fatal(err)
		}
		l.batches = append(l.batches, batch)
	}
	return l
}

// committedLogs reads the files in testdata that match patterns.
func committedLogs(t testing.TB, style resolve.Style, patterns ...string) (logs []log) {
	t.Helper()
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(testenv.Path(pattern))
		if len(paths) == 0 {
			t.Fatalf("nothing matches %s", pattern)
		}
		for _, path := range paths {
			logs = append(logs, readLog(t, filepath.Base(path), testenv.Read(t, path), style))
		}
	}
	return logs
}

// crashLog has a sanitizer's report for each frame, given as "FUNCTION FILE:LINE".
func crashLog(t testing.TB, title string, frames ...string) log {
	var text strings.Builder
	for _, frame := range frames {
		text.WriteString("==7==ERROR: AddressSanitizer: " + title + "\n    #0 0x55a2a71d2200 in " + frame + "\n\n")
	}
	return readLog(t, "test.log", text.String(), resolve.Readable)
}

func report(t testing.TB, newWriter func(io.Writer, format.Options) format.Writer, options format.Options, logs ...log) string {
	t.Helper()
	var out strings.Builder
	writer := newWriter(&out, options)
	for _, l := range logs {
		writer.Begin(l.name)
		for _, batch := range l.batches {
			if err := writer.Write(batch); err != nil {
				t.Fatal(err)
			}
		}
	}
	if err := writer.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// knowing returns options with a baseline.
func knowing(t testing.TB, baseline string, options format.Options) format.Options {
	t.Helper()
	options.Baseline = format.NewBaseline(options.SignatureIgnore)
	if err := options.Baseline.Load(strings.NewReader(baseline)); err != nil {
		t.Fatal(err)
	}
	return options
}

func assertEqual[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
