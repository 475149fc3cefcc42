package format

import (
	"bufio"
	"fmt"
	"io"

	"btfilt/format/internal/stacks"
	"btfilt/format/internal/triage"
	"btfilt/resolve"
)

type summaryWriter struct {
	grouper[string]
	profiles weigher
	options  Options
	w        io.Writer
	colors   palette
	hasText  bool
}

// Summary returns the format that groups the crashes of all logs by signature, and
// lists the heaviest places of any profile.
func Summary(w io.Writer, options Options) Writer {
	sketcher := newSketcher(options)
	stack := func(crash *triage.Crash) string { return sketcher.stack(crash, options.Color) }
	return &summaryWriter{
		grouper: newGrouper(options, stack), profiles: newWeigher(options, stacks.Options{Detail: stacks.Lines}),
		options: options, w: w, colors: paletteFor(options.Color, false),
	}
}

func (s *summaryWriter) Begin(log string) {
	s.profiles.Begin(log)
	s.grouper.Begin(log)
}

func (s *summaryWriter) Write(batch *resolve.Batch) error {
	s.hasText = s.hasText || len(batch.Text) > 0
	for i := range batch.Traces {
		if t := &batch.Traces[i]; t.Logged.Profile != nil {
			s.profiles.collector.Add(t)
		}
	}
	return s.grouper.Write(batch)
}

func (s *summaryWriter) Close() error {
	groups := s.newFirst()
	// A binary profile cannot hold a crash, so nobody asks.
	if len(groups) == 0 && !s.hasText && s.unread() == 0 && s.profiles.collector.HasProfile() {
		return s.writeProfile("")
	}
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
	if err := out.Flush(); err != nil || !s.profiles.collector.HasProfile() {
		return err
	}
	return s.writeProfile("\n")
}

func (s *summaryWriter) writeProfile(separator string) error {
	profile, err := s.profiles.finish()
	if err == nil {
		_, err = fmt.Fprintf(s.w, "%s%s", separator, summarizeProfile(profile, s.options))
	}
	return err
}
