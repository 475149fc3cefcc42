package assemble

import (
	"cmp"
	"fmt"
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
)

// This file tells whether a profile has come to its end.

// lastLines is how far from the log's end a cut shows, since the piece of a line may be past recognising.
const lastLines = 2

// A cut is a profile that has not.
type cut struct {
	line   int // of its heading
	before string
}

// noteCut keeps the log's first.
func (a *Assembler) noteCut(line int, before string) {
	if a.cut.line == 0 || line < a.cut.line {
		a.cut = cut{line, before}
	}
}

// leaveProfile is for when no more of the speaker's profile can come.
func (s *stream) leaveProfile() {
	switch w, d := &s.weighing, s.draft; {
	case d != nil && d.uncounted != nil && d.count > 0 && d.state != idle && s.transcript.Now()-d.heard <= lastLines:
		s.noteCut(cmp.Or(w.line, d.Line), "the count of its last stack")
	case w.Trailer != "":
		s.noteCut(w.line, "its "+w.Trailer)
	case w.Total > 0:
		s.noteCut(w.line, "its last stack")
	}
}

func (s *stream) endProfile(e *dialect.Event) {
	s.weighing.Trailer = ""
	s.endReport(e)
}

// endProfileWithMap is for the table that has just begun.
func (s *stream) endProfileWithMap() {
	if w := &s.weighing; w.Trailer != "" && w.producer.MapFollows {
		w.Trailer = ""
		s.table.profileLine = w.line
	}
}

// EndInsideLine is for a log whose last line has no terminator, once that is read.
func (a *Assembler) EndInsideLine() {
	now := a.transcript.Now()
	// All the code lies below the stack.
	isStack := func(m model.Mapping) bool { return m.Object == "[stack]" }
	if t := a.table; t != nil && t.profileLine > 0 && now-t.heard <= lastLines && !slices.ContainsFunc(t.Mappings, isStack) {
		a.noteCut(t.profileLine, "the end of its memory map")
	}
	s := a.current
	if s == nil || !s.weighing.EndsWithEmptyLine || s.draft == nil || s.draft.printer != s.weighing.producer {
		return
	}
	// After the empty line, a number starts the next stack. A prompt does not.
	piece := a.transcript.LineAbove(s.Speaker)
	startsStack := len(piece) > 0 && piece[0] >= '0' && piece[0] <= '9'
	if now-s.heard <= lastLines || startsStack && now-s.heard == lastLines+1 {
		a.noteCut(s.weighing.line, "the end of its last stack")
	}
}

// Err says, after [Assembler.End], which profile is cut short. It is nil if none is.
func (a *Assembler) Err() error {
	if a.cut.line == 0 {
		return nil
	}
	return fmt.Errorf("the profile at line %d is cut short: it stops before %s", a.cut.line, a.cut.before)
}
