// Package assemble turns each speaker's events into reports and their traces.
// It is a state machine, and transitions.go is all of its decisions;
// docs/architecture.md shows each with an example.
package assemble

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/roster"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unlisted"
)

const (
	// reportWindow is how far apart the parts of one producer's report can be.
	reportWindow = 200
	// nearWindow is how far apart two producers' lines about one crash can be.
	nearWindow = 12
	// preambleWindow is how far above its stack a program can say that a signal came.
	preambleWindow = 60
	// maxGap is how many foreign lines can interrupt a trace whose frames are not numbered.
	maxGap = 15
	// maxFrames is the longest trace; a longer one is reported in parts.
	maxFrames = 100_000
)

// An Assembler collects what one log says.
type Assembler struct {
	// watch, if set, is told each transition that is taken, and the state that it leads to.
	watch func(transition, state string)

	transcript  *speaker.Transcript
	transitions *transitionTable
	roster      *roster.Roster
	lastStart   speaker.Tick // of a test, in the log
	recent      []*casualty  // since a runner last spoke
	numbers     unlisted.Reader
	line        *dialect.Line // whose events are being taken

	streams   map[string]*stream
	current   *stream // of the latest events
	justFound *draft  // has frames on the line before

	found   model.Batch
	drafts  []*draft // in the order they began
	table   *table
	reports int
	notices int
	cut     cut

	commands map[string][]model.Label // of perf's samples

	spareTraces []model.Trace
	spareFrames [][]model.Frame
}

// A stream is the events of one speaker.
type stream struct {
	*Assembler
	speaker.Origin
	clock

	report  report
	turn    int // the roster's, when it last spoke
	draft   *draft
	next    upcoming
	mention *mention
	run     *draft // the latest that is only a candidate
	// unprefixed is set while lines with no prefix go on from its heading.
	unprefixed bool
	context    context
	release    string // the kernel's, as it was last given
	abi        string // Android's, likewise
	tree       tree
	sample     model.Profile // the latest of a recording
	weighing   weighing
}

// New returns an assembler that finds the lines between events in transcript.
func New(transcript *speaker.Transcript) *Assembler {
	a := &Assembler{transcript: transcript, transitions: newTransitionTable(), streams: map[string]*stream{}, commands: map[string][]model.Label{}}
	a.roster = roster.New(a.addDeath)
	return a
}

// Take applies the events of one line.
func (a *Assembler) Take(line *dialect.Line, events []dialect.Event) {
	a.line = line
	switch {
	case a.current != nil && bytes.Equal(line.Speaker, a.current.Speaker):
		a.current.unprefixed = false
	case a.current != nil && line.Speaker == nil && events[0].Kind.IsOfStack() && a.current.awaitsStack():
		a.current.unprefixed = true
	default:
		a.current = a.streamOf(line.Origin)
		a.current.unprefixed = false
	}
	s := a.current
	if s.isInterruptedBy(events) {
		s = a.streamOf(speaker.Origin{Speaker: speaker.Nested(s.Speaker, []byte(events[0].Dialect.Name))})
	}
	s.advance()
	if s.draft != nil && s.now-s.draft.heard > reportWindow {
		s.closeDraft(nil) // whether or not a batch has taken it yet
	}
	for i := range events {
		s.takeInTest(&events[i])
	}
}

// takeInTest applies an event within the bounds that test runners have set.
func (s *stream) takeInTest(e *dialect.Event) {
	isOfTest := s.roster.IsActive() && e.Kind != dialect.TestNews
	if isOfTest {
		s.followTurn(e)
	}
	s.take(e)
	if isOfTest {
		s.followTest()
	}
	if e.Kind != dialect.TestNews && s.hasCrash() && (s.report.heard == s.now || s.report.casualty != nil) {
		s.noteCasualty()
	}
}

// isInterruptedBy reports whether a line is another party's whole report, inside a
// stack. On a console, the kernel's "segfault at" lands among the program's own frames.
func (s *stream) isInterruptedBy(events []dialect.Event) bool {
	last := &events[len(events)-1]
	return last.Kind == dialect.ReportEnd && last.Dialect.Traits.Outside && s.state() == inStack
}

// awaitsStack is for a message of many lines, of which only the heading has a prefix.
func (s *stream) awaitsStack() bool {
	const linesBetween = 4
	return s.transcript.Now()-s.heard <= linesBetween && (s.unprefixed || s.state() == headed && !s.report.deathNoted || s.hasMention())
}

func (a *Assembler) streamOf(origin speaker.Origin) *stream {
	s := a.streams[string(origin.Speaker)]
	if s == nil {
		if len(a.streams) >= speaker.MaxSpeakers && len(a.streams)%speaker.MaxSpeakers == 0 {
			a.forgetIdleStreams()
		}
		origin.Speaker = bytes.Clone(origin.Speaker)
		s = &stream{Assembler: a, Origin: origin}
		a.streams[string(origin.Speaker)] = s
	}
	return s
}

func (a *Assembler) forgetIdleStreams() {
	for name, s := range a.streams {
		if a.transcript.Now()-s.heard > speaker.Memory/2 {
			s.leaveProfile()
			delete(a.streams, name)
		}
	}
}

// Notice tells the user of input that is passed through unread.
func (a *Assembler) Notice(message string) {
	const maxNotices = 10
	a.notices++
	if a.notices <= maxNotices {
		a.found.Notices = append(a.found.Notices, message)
	}
}

func (s *stream) passNotice(e *dialect.Event) { s.Notice(e.Name) }

// Traces returns how many traces have yet to go into a batch, finished or not.
func (a *Assembler) Traces() int { return len(a.drafts) }

// LastGap returns the latest offset up to end that no trace straddles or may
// come to, and how many traces lie before it.
func (a *Assembler) LastGap(end int64) (offset int64, count int) {
	count = slices.IndexFunc(a.drafts, a.mayGrow)
	if count < 0 {
		return end, len(a.drafts)
	}
	offset = a.drafts[count].firstLine
	for i := count - 1; i >= 0; i-- {
		if a.drafts[i].lastLine >= offset {
			offset, count = a.drafts[i].firstLine, i
		}
	}
	return offset, count
}

func (a *Assembler) mayGrow(d *draft) bool {
	// The line after a frame may be its annotation.
	if d == a.justFound {
		return true
	}
	s := d.stream
	if d.run != nil {
		return d.state != idle && s.nextTick()-d.heard <= rowWindow
	}
	if d == s.draft && d.state == idle && s.hasLoneFrame() {
		return s.nextTick()-d.heard <= nearWindow
	}
	if d == s.report.firstThread {
		return s.nextTick()-s.report.heard <= nearWindow || s.draft.state != idle && s.nextTick()-s.draft.heard <= reportWindow
	}
	return d.state != idle && s.nextTick()-d.heard <= reportWindow
}

// Batch hands over the first count traces, and everything else that was found.
// Their frames are valid until the next line is taken.
func (a *Assembler) Batch(count int) model.Batch {
	if a.table != nil && !a.table.mayGrow(a.transcript.Now()) {
		a.CloseMap()
	}
	batch := a.found
	a.found = model.Batch{}
	if a.line != nil {
		batch.Tests = a.roster.Settled(a.line.Number)
	}
	batch.Traces = a.spareTraces[:0]
	for _, d := range a.drafts[:count] {
		d.taken = true
		if d.run != nil {
			d.state = idle
			if c, ok := a.candidate(d); ok {
				batch.Candidates = append(batch.Candidates, c)
			}
			d.run.rows = nil
			continue
		}
		d.finish()
		d.putInOrder()
		if d.isWorthReporting() {
			batch.Traces = append(batch.Traces, d.Trace)
		}
		a.recycle(d.Frames)
		d.Frames = nil
	}
	a.drafts = slices.Delete(a.drafts, 0, count)
	a.spareTraces = batch.Traces
	return batch
}

// recycle keeps the room of a trace's frames for a later one. Growing it anew is costly.
func (a *Assembler) recycle(frames []model.Frame) {
	const deepStack = 256
	if cap(frames) > 0 && cap(frames) <= deepStack {
		a.spareFrames = append(a.spareFrames, frames[:0])
	}
}

// roomForFrames takes the length of the trace before, since traces in a row tend to be alike.
func (a *Assembler) roomForFrames(likely int) []model.Frame {
	last := len(a.spareFrames) - 1
	if last < 0 {
		return make([]model.Frame, 0, min(likely, 64))
	}
	frames := a.spareFrames[last]
	a.spareFrames = a.spareFrames[:last]
	return frames
}
