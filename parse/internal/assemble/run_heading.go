package assemble

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/dialect"
)

// This file finds the heading, if there is one, that a run could be the stack of.

// titleRun returns the lines above a run, latest first.
func (s *stream) titleRun() [][]byte {
	const linesToTitle = 4
	d := s.run
	r := d.run
	own := int(s.now - r.started)
	above := s.transcript.LinesAbove(s.Speaker, own+linesToTitle)
	above = above[min(own, len(above)):]
	if first := &r.rows[0]; len(r.rows) == 1 && !first.Wordless {
		above = slices.Insert(above, 0, bytes.TrimRight(first.Text[:first.Start], " \t=:([{\"'"))
	}
	d.Crash, d.Title = unexplained, titleIn(above)
	return above
}

// introduceRun looks at what stands above a run, now that it could be a trace.
func (s *stream) introduceRun() {
	r := s.run.run
	r.viable = true
	above := s.titleRun()
	for _, line := range above[:min(len(above), 2)] {
		line = bytes.ToLower(line)
		r.announced = r.announced || announcesTrace(line[max(0, len(line)-maxAnnouncement):])
		r.outermostFirst = r.outermostFirst || saysOutermostFirst(line)
	}

	if lead := r.last().Text[:r.last().Start]; len(r.rows) > 1 && announcesTrace(bytes.ToLower(lead)) {
		r.announced = true // each row does so
	}

	// Firmware, which has no symbols, prints the command that would look its stack up.
	r.quotesCommand = bytes.Contains(r.rows[0].Text[:r.rows[0].Start], []byte("addr2line "))
	r.announced = r.announced || r.quotesCommand

	thread := threadIn(above)
	switch {
	case s.state() == headed && s.takesRun(thread):
		r.looselyHeaded = s.draft.tentative
	case s.hasMention(), r.announced && s.hasMentionAboveTitle():
		r.looselyHeaded = s.mention.event.Heading.Crash == "" || r.started-s.mention.said > maxRowGap+1
		s.startWithMention(nil)
		s.draft.tentative = true
	default:
		return
	}
	s.giveRunToHeading(thread)
}

func saysOutermostFirst(line []byte) bool {
	for _, words := range [...]string{"most recent call last", "most recent last", "oldest", "outermost first", "innermost last"} {
		if bytes.Contains(line, []byte(words)) && !bytes.Contains(line, []byte("oldest last")) {
			return true
		}
	}
	return false
}

// takesRun reports whether a run is near enough to the heading that waits for a stack.
func (s *stream) takesRun(thread threadLine) bool {
	r := &s.report
	start := s.run.run.started
	switch {
	case r.Crash == "" || r.deathNoted && !s.announcedOwnDeath() || r.ended:
		return false
	case r.lastRow == 0:
		return start-r.heard <= preambleWindow && (!s.draft.tentative || !s.hasMention())
	}
	return !s.hasMention() && (start-r.heard <= preambleWindow || thread != noThread && start-r.lastRow <= nearWindow)
}

func (s *stream) giveRunToHeading(thread threadLine) {
	d, heading := s.run, s.draft
	d.run.heading = heading
	s.report.describe(&d.Trace)
	if thread == failingThread {
		for _, earlier := range heading.runs {
			earlier.Bystander = true
		}
	}
	d.Bystander = thread == someThread && len(heading.runs) > 0
	heading.runs = append(heading.runs, d)
	heading.heard = s.now
}

// followsRun reports whether a line comes right below numbers that have no heading.
func (s *stream) followsRun(*dialect.Event) bool {
	const lastWords = 3
	d := s.run
	return s.hasOpenRun(lastWords+1) && !d.taken && d.run.viable && d.run.heading == nil
}

// startWithDeathAfterRun makes them the stack of the crash that a shell remarks on.
func (s *stream) startWithDeathAfterRun(e *dialect.Event) {
	title := s.run.Title
	s.startWithDeath(e)
	s.giveRunToHeading(noThread)
	s.run.lastLine = s.line.Offset
	if title != "" {
		s.run.Title = title
	}
	s.closeRun()
}
