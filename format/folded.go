package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/parse"
	"btfilt/resolve"
)

type foldedWriter struct {
	w       io.Writer
	weights map[string]uint64
	stack   []byte // reused
}

// Folded returns the input format of flamegraph.pl and speedscope: a line for
// each distinct stack, outermost frame first, with its weight.
func Folded(w io.Writer, _ Options) Writer { return &foldedWriter{w: w, weights: map[string]uint64{}} }

func (*foldedWriter) Begin(string) {}

func (f *foldedWriter) Write(batch *resolve.Batch) error {
	for i := range batch.Traces {
		t := &batch.Traces[i]
		weight := uint64(1)
		if t.Logged.Profile != nil {
			weight = t.Logged.Profile.Count
		}
		f.fold(t)
		if len(f.stack) > 0 && weight > 0 && !t.Logged.Excerpt {
			f.weights[string(f.stack)] += weight
		}
	}
	return nil
}

func (f *foldedWriter) fold(t *resolve.Trace) {
	f.stack = f.stack[:0]
	for i := range slices.Backward(t.Frames) {
		frame := &t.Frames[i]
		if frame.Logged.Doubtful {
			continue
		}
		chain := frame.Known()
		if len(chain) == 0 {
			chain = make([]parse.Location, 1)
		}
		for _, at := range slices.Backward(chain) {
			if at.Function == "" {
				at.Function = "[" + strings.Trim(logpath.Base(cmp.Or(frame.Object, "unknown")), "[]") + "]"
			}
			f.push(at.Function)
		}
	}
	if len(t.Types) > 0 {
		f.push(typesLabel(t))
	}
}

func (f *foldedWriter) push(name string) {
	if len(f.stack) > 0 {
		f.stack = append(f.stack, ';')
	}
	name = cmp.Or(strings.TrimSpace(strings.ReplaceAll(name, ";", ":")), "[unknown]")
	// flamegraph.pl would take a number at the end for a second weight.
	if stem := strings.TrimRight(name, "0123456789."); stem != name && strings.HasSuffix(stem, " ") {
		name = stem[:len(stem)-1] + "_" + name[len(stem):]
	}
	f.stack = appendPrintable(f.stack, name)
}

func (f *foldedWriter) Close() error {
	out := bufio.NewWriter(f.w)
	for _, stack := range slices.Sorted(maps.Keys(f.weights)) {
		fmt.Fprintln(out, stack, f.weights[stack])
	}
	return out.Flush()
}
