package parse

import (
	"bytes"
	"fmt"
	"slices"
)

const (
	// maxGap is how many foreign lines can interrupt a trace whose frames are not numbered.
	maxGap = lookBack - 1
	// maxFrames is the longest trace; a longer one is reported in parts.
	maxFrames = 100_000
)

// A stream is the lines of one process, as far as their prefixes tell.
type stream struct {
	*finder
	speaker    []byte
	speakerPID int
	heard      tick

	crashed bool // an earlier report was a crash
	report  report
	draft   *draft
	next    upcoming
	context context
	sample  Profile // the latest of a recording
}

// upcoming is what a line has said about the next frame.
type upcoming struct {
	interrupted bool
	lead        bool
	caller      bool // it is not the innermost, though it may be the first
	said        tick
}

// A draft is a trace that may still grow.
type draft struct {
	Trace
	family              string
	firstLine, lastLine int64 // offsets of raw lines
	heard               tick
	count               int  // of frames, those handed out in an earlier batch included
	index               int  // the last frame's number, or -1
	onlyLead            bool // its one frame was announced ahead of the stack
	closed, taken       bool
}

// add appends a frame to the trace that it belongs to, and returns that.
func (s *stream) add(m *match, f Frame) *draft {
	next := s.next
	if s.next = (upcoming{}); s.now-next.said > 2 {
		next = upcoming{}
	}
	d, dialect := s.draft, m.rule.dialect
	switch {
	case d != nil && d.count == 0 && !d.closed && s.awaits(dialect):
		if heading := s.report.dialect; heading.extends == dialect.name {
			// The producer prints another's lines, so only its heading tells.
			d.Dialect, next.interrupted = heading.name, next.interrupted || heading.firstExact
		} else {
			d.Dialect = dialect.name
		}
		d.Line, d.family = s.frameLine(d), dialect.family()
		s.startStack(d, m)
	case d == nil || next.lead || !s.continues(d, m, &f):
		d = s.begin(m)
	}
	if d.count == maxFrames {
		s.notice(fmt.Sprintf("the trace at line %d has over %d frames, and is reported in parts", d.Line, maxFrames))
	}
	if d.taken || len(d.Frames) == maxFrames {
		d = s.resume(d)
	}
	if dialect.extends != "" && d.Dialect == dialect.extends {
		d.Dialect, d.MapFollows = dialect.name, dialect.mapFollows
	}

	isFirst := d.count == 0 && m.int(fIndex) == 0 && !next.caller
	if f.Interrupted = next.interrupted; f.Interrupted || dialect.firstExact && isFirst {
		f.Position = Exact
	}
	d.Frames, d.onlyLead, d.index = append(d.Frames, f), next.lead, -1
	if m.has(fIndex) {
		d.index = m.int(fIndex)
	}
	d.count, d.heard, d.lastLine = d.count+1, s.now, s.lineStart
	s.justFound, s.report.heard = d, s.now
	return d
}

// frameLine returns the line at which a draft starts, now that its first frame has come.
func (s *stream) frameLine(d *draft) int {
	if d.Profile != nil {
		return d.Line
	}
	return s.line
}

// continues decides whether a frame belongs to the trace before it.
func (s *stream) continues(d *draft, m *match, f *Frame) bool {
	gap := s.now - d.heard - 1
	switch {
	case d.closed || d.count == 0 || d.family != m.rule.dialect.family() || m.has(fPID) && m.int(fPID) != d.PID:
		return false
	case d.onlyLead:
		return gap <= reportWindow
	case d.index >= 0 && m.has(fIndex):
		step := m.int(fIndex) - d.index
		return step == 1 && gap <= reportWindow || step > 1 && gap <= maxGap
	case gap > maxGap || d.reachedStart():
		return false
	case gap <= 0:
		return true
	}
	return !d.isAnotherRun(f) && !slices.ContainsFunc(s.linesAbove(s.speaker, d.heard+1, maxGap), separatesTraces)
}

// reachedStart reports whether the trace already has the program's entry point.
func (d *draft) reachedStart() bool {
	n := len(d.Frames)
	return n >= 2 && d.Frames[n-2].Symbol == "__libc_start_main"
}

// isAnotherRun reports whether f looks like the start of a second trace: it is
// the code that prints traces once more, or its object has moved.
func (d *draft) isAnotherRun(f *Frame) bool {
	if len(d.Frames) == 0 {
		return false
	}
	first := &d.Frames[0]
	if first.Object != f.Object || first.Kind != f.Kind || first.Interrupted {
		return false
	}
	if f.Kind == ELFAddress {
		return first.Offset == f.Offset || f.HasAddress && first.Address-f.Address != Address(first.Offset-f.Offset)
	}
	return len(d.Frames) > 1 && first.Symbol == f.Symbol && (first.Address-f.Address)%4096 == 0 && d.Frames[1].Address != first.Address
}

func separatesTraces(line []byte) bool {
	line = bytes.ToLower(bytes.TrimSpace(line))
	return len(line) == 0 || announcesTrace(line) || bytes.HasPrefix(line, []byte("thread "))
}

func announcesTrace(lowerCase []byte) bool {
	for _, word := range [...]string{"backtrace", "stack trace", "stacktrace", "call stack", "call trace"} {
		if bytes.Contains(lowerCase, []byte(word)) {
			return true
		}
	}
	return false
}

// endTrace makes the next frame start a trace. A heading keeps waiting for its own.
func (s *stream) endTrace() {
	if s.draft != nil && s.draft.count > 0 {
		s.draft.closed = true
	}
}

// open starts a trace with no frames, in the current report.
func (s *stream) open(dialect *dialect) *draft {
	if s.draft != nil {
		s.draft.closed = true
	}
	d := &draft{family: dialect.family(), firstLine: s.lineStart, lastLine: s.lineStart, heard: s.now, index: -1}
	d.Line, d.Dialect = s.line, dialect.name
	s.report.describe(&d.Trace)
	if s.draft != nil {
		// Traces in a row tend to be alike, and growing a slice of frames is costly.
		d.Frames = make([]Frame, 0, min(s.draft.count, 64))
	}
	s.draft, s.drafts = d, append(s.drafts, d)
	return d
}

// begin starts the trace that m is the first frame of.
func (s *stream) begin(m *match) *draft {
	if dialect := m.rule.dialect; !s.report.takesStack(dialect, s.now) {
		s.startReport(dialect)
		if !dialect.notCrash {
			s.report.crash, s.report.title = "backtrace", s.titleAbove()
		}
	}
	d := s.open(m.rule.dialect)
	s.startStack(d, m)
	return d
}

// startStack notes what is known of a trace when its first frame arrives.
func (s *stream) startStack(d *draft, m *match) {
	if m.has(fPID) {
		d.PID = m.int(fPID)
	}
	d.MapFollows = m.rule.dialect.mapFollows || s.report.dialect.mapFollows
	d.Mappings = s.context.serving(m.rule.dialect, d.PID)
	s.report.stacks++
	d.Bystander, s.report.bystander, s.report.expected = s.report.bystander, false, false
}

// resume carries a trace on in a new draft.
func (s *stream) resume(old *draft) *draft {
	d := new(*old)
	old.closed = true
	d.Line, d.Frames, d.firstLine, d.taken = s.line, nil, s.lineStart, false
	if d.Profile != nil {
		d.Profile = &Profile{Sampled: d.Profile.Sampled, Thread: d.Profile.Thread, Time: d.Profile.Time}
	}
	s.draft, s.drafts = d, append(s.drafts, d)
	return d
}
