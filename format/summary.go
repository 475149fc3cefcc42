package format

import (
	"bufio"
	"fmt"
	"io"

	"btfilt/format/internal/triage"
)

type summaryWriter struct {
	grouper[string]
	w      io.Writer
	colors palette
}

// Summary returns the format that groups the crashes of all logs by signature.
func Summary(w io.Writer, options Options) Writer {
	sketcher := newSketcher(options)
	stack := func(crash *triage.Crash) string { return sketcher.stack(crash, options.Color) }
	return &summaryWriter{newGrouper(options, stack), w, paletteFor(options.Color, false)}
}

func (s *summaryWriter) Close() error {
	groups := s.newFirst()
	out := bufio.NewWriter(s.w)
	fmt.Fprintln(out, s.headline(groups))
	for i, g := range groups {
		text := s.colors.alarm.paint(nil, fmt.Sprintf("%dx %s%s", g.Count, newMark(g), g.Title))
		text = s.colors.aside.paint(append(text, '\n'), "   signature: "+g.Signature)
		for _, line := range whereabouts(g) {
			text = s.colors.aside.paint(append(text, '\n'), "   "+line)
		}
		fmt.Fprintf(out, "\n%d. %s%s\n", i+1, text, g.Sample)
	}
	return out.Flush()
}
