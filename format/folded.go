package format

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"btfilt/format/internal/stacks"
)

type foldedWriter struct {
	weigher
	w io.Writer
}

// Folded returns the input format of flamegraph.pl and speedscope: a line for
// each distinct stack, outermost frame first, with its weight.
func Folded(w io.Writer, options Options) Writer {
	return &foldedWriter{newWeigher(options, stacks.Options{Detail: stacks.Names, CountsTraces: true}), w}
}

func (f *foldedWriter) Close() error {
	profile, err := f.finish()
	if err != nil {
		return err
	}
	frames := make([][]byte, len(profile.Frames))
	for i, frame := range profile.Frames {
		for _, at := range slices.Backward(frame.Calls) {
			frames[i] = appendFolded(frames[i], at.Function)
		}
	}
	// Stacks that differ only in which calls were inlined have one line.
	weights := map[string]uint64{}
	var line []byte
	for _, stack := range profile.Stacks {
		line = line[:0]
		for _, id := range slices.Backward(stack.Frames) {
			line = append(line, frames[id]...)
		}
		if stack.Types != "" {
			line = appendFolded(line, stack.Types)
		}
		if len(line) > 0 && stack.Weight > 0 {
			text := string(line[len(";"):])
			weights[text] = stacks.Sum(weights[text], stack.Weight)
		}
	}
	out := bufio.NewWriter(f.w)
	for _, text := range slices.Sorted(maps.Keys(weights)) {
		fmt.Fprintln(out, text, weights[text])
	}
	return out.Flush()
}

// appendFolded appends a separator and a name.
func appendFolded(line []byte, name string) []byte {
	name = cmp.Or(strings.TrimSpace(strings.ReplaceAll(name, ";", ":")), "[unknown]")
	// flamegraph.pl would take a number at the end for a second weight.
	if stem := strings.TrimRight(name, "0123456789."); stem != name && strings.HasSuffix(stem, " ") {
		name = stem[:len(stem)-1] + "_" + name[len(stem):]
	}
	return appendPrintable(append(line, ';'), name)
}
