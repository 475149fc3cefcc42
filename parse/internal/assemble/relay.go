package assemble

import (
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/roster"
)

// This file is about what a dead program's parents say. A shell, make and a CI
// service can each pass one death on, in words of their own.

// A casualty is a recent crash of any speaker.
type casualty struct {
	crash string
	line  int
	// relayed holds the words in which parents have told of it.
	relayed []string
}

// noteCasualty follows a report that is a crash.
func (s *stream) noteCasualty() {
	const maxRecent = 1024
	r := &s.report
	if r.casualty == nil {
		r.casualty = new(casualty)
		s.recent = append(s.recent[max(0, len(s.recent)-maxRecent):], r.casualty)
	}
	r.casualty.crash = r.Crash
	if r.heard == s.now {
		r.casualty.line = s.line.Number
	}
}

// casualtyOf returns the crash that a relay is about, or nil. An exit status can come
// at the very end of a long log.
func (s *stream) casualtyOf(e *dialect.Event) *casualty {
	for _, c := range slices.Backward(s.recent) {
		isNear := e.Plain || s.line.Number-c.line <= reportWindow
		if isNear && roster.Explains(c.crash, e.Heading.Crash) && !slices.Contains(c.relayed, e.Name) {
			return c
		}
	}
	return nil
}

func (s *stream) relaysCasualty(e *dialect.Event) bool { return s.casualtyOf(e) != nil }

func (s *stream) noteRelay(e *dialect.Event) {
	c := s.casualtyOf(e)
	c.relayed = append(c.relayed, e.Name)
}

func (s *stream) startWithRelay(e *dialect.Event) {
	s.startWithSignal(e)
	s.noteCasualty()
	s.noteRelay(e)
}
