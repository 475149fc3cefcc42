package assemble

import (
	"cmp"
	"fmt"
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unlisted"
)

// unexplained is the kind of crash of a stack that has no heading.
const unexplained = "backtrace"

// A draft is a trace that may still grow.
type draft struct {
	model.Trace
	stream              *stream
	state               state
	outermostFirst      bool
	plain               bool // its first frame may be ordinary text
	family              string
	firstLine, lastLine int64 // offsets of raw lines
	heard               speaker.Tick
	count               int  // of frames, those handed out in an earlier batch included
	number              int  // the last frame's
	taken               bool // by a batch
	beganAt             int  // the Line of its first part, if it is a later one

	// printer is the dialect of its first frame.
	printer   *dialect.Dialect
	numbering count
	turned    bool // its own frames show that the outermost came first

	// uncounted is set while its weight is yet to come.
	uncounted *uncounted

	// run is set if it is only a candidate.
	run *run
	// runs are the candidates below a heading. If that only mentions a failure,
	// it is tentative: no crash unless a stack is found.
	runs      []*draft
	tentative bool

	finished  bool
	addresses []model.Address // of its first frames, once it is finished
}

// putInOrder makes a draft ready for a batch.
func (d *draft) putInOrder() {
	if d.outermostFirst || d.turned || d.numbering.isDescending() && !showsInnermostFirst(d.Frames) {
		slices.Reverse(d.Frames)
	}
	if d.isLonePlainFrame() && len(d.Frames) == 1 {
		d.Crash = ""
		d.Frames[0].Doubtful = true
	}
}

func (d *draft) isWorthReporting() bool {
	if d.uncounted != nil {
		// With no count below them, mere names may be any indented text.
		return slices.ContainsFunc(d.Frames, func(f model.Frame) bool { return f.Kind != model.NameOnly })
	}
	return len(d.Frames) > 0 || d.Crash != "" && !d.tentative || d.Profile != nil && !d.Profile.Sampled
}

// isLonePlainFrame reports whether the trace may be no more than ordinary text.
func (d *draft) isLonePlainFrame() bool { return d.plain && d.count == 1 && d.Crash == unexplained }

// upcoming is what a line has said about the next frame.
type upcoming struct {
	role role
	said speaker.Tick
}

// A role is a frame's place in its stack, where its own line does not show it.
type role uint8

const (
	ordinary role = iota
	// interrupted: a signal stopped it.
	interrupted
	// fault: the same, and it is printed some way ahead of its stack.
	fault
	// caller: it is not the innermost, though it may be the first.
	caller
)

// nextRole allows for one line between an announcement and its frame.
func (s *stream) nextRole() role {
	if s.now-s.next.said > 2 {
		return ordinary
	}
	return s.next.role
}

func (s *stream) expectFault(*dialect.Event) { s.next = upcoming{fault, s.now} }

func (s *stream) expectCaller(*dialect.Event) { s.next = upcoming{caller, s.now} }

func (s *stream) passTrampoline(e *dialect.Event) {
	s.next = upcoming{interrupted, s.now}
	if s.draft != nil && e.Number != dialect.Unnumbered {
		s.draft.number = e.Number
		s.draft.heard = s.now
	}
}

func (s *stream) keepTraceGoing(*dialect.Event) { s.draft.heard = s.now }

func (s *stream) closeDraft(*dialect.Event) {
	if s.draft != nil {
		s.draft.state = idle
		s.draft.finish()
	}
}

// endTrace makes the next frame start a trace. A heading keeps waiting for its own.
func (s *stream) endTrace() {
	if s.state()&withFrames != 0 {
		s.closeDraft(nil)
	}
}

// open starts a trace with no frames, in the current report.
func (s *stream) open(d *dialect.Dialect) {
	s.closeDraft(nil)
	fresh := &draft{stream: s, state: headed, printer: d, family: d.Family(), firstLine: s.line.Offset, lastLine: s.line.Offset, heard: s.now, number: dialect.Unnumbered}
	fresh.numbering.last = unlisted.NoIndexes()
	fresh.Line = s.line.Number
	fresh.Dialect = d.Name
	s.report.describe(&fresh.Trace)
	if s.draft != nil {
		fresh.Frames = s.roomForFrames(s.draft.count)
	}
	s.replaceDraft(fresh)
}

func (s *stream) replaceDraft(fresh *draft) {
	if s.draft != nil {
		s.draft.state = idle
	}
	s.draft = fresh
	s.drafts = append(s.drafts, fresh)
}

// startWithFrame starts a report that has no heading.
func (s *stream) startWithFrame(e *dialect.Event) {
	s.settlePosition(e)
	if e.Dialect.NotCrash {
		s.startReport(e.Dialect, byFrame)
		s.startTrace(e)
		return
	}
	const reach, withFurniture = 4, 16
	above := slices.DeleteFunc(s.linesSinceTrace(withFurniture), e.Dialect.IsFurniture)
	above = above[:min(len(above), reach)]
	s.startReport(e.Dialect, byFrame)
	s.report.Crash, s.report.Title = unexplained, titleIn(above)
	s.startTrace(e)
	s.noteFirstThread(threadIn(above))
}

// startTrace starts a further trace of the current report.
func (s *stream) startTrace(e *dialect.Event) {
	s.open(e.Dialect)
	s.startStack(e)
	s.addFrame(e)
}

// addFirstFrame gives a heading its stack.
func (s *stream) addFirstFrame(e *dialect.Event) {
	d, heading := s.draft, s.report.dialect
	d.Dialect = e.Dialect.Name
	d.family = e.Dialect.Family()
	if heading.Extends == e.Dialect.Name {
		// The producer prints another's lines, so only its heading tells.
		d.Dialect = heading.Name
		if heading.FirstExact && s.nextRole() != fault {
			s.next = upcoming{interrupted, s.now}
		}
	}
	if d.Profile == nil {
		d.Line = s.line.Number
	}
	above := noThread
	if s.report.coming == unannounced && !e.Dialect.NotCrash && !e.Dialect.ManyStacks {
		above = s.threadAbove()
	}
	s.startStack(e)
	s.addFrame(e)
	s.noteFirstThread(above)
}

// startStack notes what is known of a trace when its first frame arrives.
func (s *stream) startStack(e *dialect.Event) {
	d, r := s.draft, &s.report
	if e.HasPID {
		d.PID = e.PID
	}
	d.printer = e.Dialect
	d.outermostFirst = e.Dialect.OutermostFirst
	if e.Dialect.Decorated {
		s.decorate()
	}
	s.withdrawRun()
	d.plain = e.Plain
	d.MapFollows = e.Dialect.MapFollows || r.dialect.MapFollows
	d.Mappings = s.context.serving(e.Dialect, d.PID)
	if e.Dialect.Traits.Language == model.Kernel {
		d.KernelRelease = s.release
	}
	d.ABI = s.abi
	d.Bystander = r.coming == bystanderStack
	r.coming = unannounced
	r.stacks++
}

// addFrame appends a frame to the open trace.
func (s *stream) addFrame(e *dialect.Event) {
	s.makeRoom()
	s.refineDialect(e)
	d, f := s.draft, &e.Frame
	role := s.nextRole()
	s.next = upcoming{}

	s.settlePosition(e)
	isInnermost := d.count == 0 && e.Number <= 0 && role != caller
	if d.outermostFirst {
		isInnermost = e.Number == 0
	}
	f.Interrupted = role == interrupted || role == fault
	switch {
	case f.Interrupted:
		f.Position = model.Exact
	case e.Dialect.FirstExact && isInnermost && s.isUnderOwnWords():
		f.Position = model.ReturnOrAdjusted
	case e.Dialect.FirstExact && isInnermost:
		f.Position = model.Exact
	}
	f.FollowsGap = d.count > 0 && s.mayHaveSkippedFrame(e)
	if f.BuildID == "" {
		f.BuildID = s.context.buildIDOf(e)
	}
	if e.Mapping != nil {
		d.Mappings = []model.Mapping{*e.Mapping}
	}

	d.Frames = append(d.Frames, *f)
	d.count++
	d.number = e.Number
	d.state = inStack
	if role == fault {
		d.state = faulted
	}
	if e.Dialect.Decorated {
		d.numbering.note(s.indexesBefore(e))
	}
	d.turned = d.turned || !d.outermostFirst && startsAtEntryPoint(d.Frames)
	s.hearFrame()
}

// hearFrame notes that the line at hand belongs to the open trace.
func (s *stream) hearFrame() {
	d := s.draft
	d.heard, s.report.heard = s.now, s.now
	d.lastLine = s.line.Offset
	s.justFound = d
}

// makeRoom carries a trace on in a new draft, if a batch has taken it or it is full.
func (s *stream) makeRoom() {
	old := s.draft
	if old.count == maxFrames {
		s.Notice(fmt.Sprintf("the trace at line %d has over %d frames, and is reported in parts", cmp.Or(old.beganAt, old.Line), maxFrames))
	}
	if !old.taken && len(old.Frames) < maxFrames {
		return
	}
	d := new(*old)
	d.beganAt = cmp.Or(old.beganAt, old.Line)
	d.Line = s.line.Number
	d.firstLine = s.line.Offset
	d.Frames = nil
	d.taken = false
	if p := d.Profile; p != nil {
		d.Profile = &model.Profile{Sampled: p.Sampled, Thread: p.Thread, Time: p.Time, Event: p.Event, Labels: p.Labels}
	}
	s.replaceDraft(d)
}

// refineDialect names a trace for the most particular dialect among its frames.
func (s *stream) refineDialect(e *dialect.Event) {
	d := s.draft
	if e.Dialect.Extends != "" && d.Dialect == e.Dialect.Extends {
		d.Dialect = e.Dialect.Name
		d.MapFollows = e.Dialect.MapFollows
	}
	if e.Name != "" {
		d.Dialect = e.Name
	}
}

// settlePosition is for a frame whose position depends on who printed the heading.
func (s *stream) settlePosition(e *dialect.Event) {
	r := &s.report
	e.Frame.Position = s.context.positionOf(e)
	if e.Frame.Position == model.Adjusted && s.isUnderOwnWords() {
		e.Frame.Position = model.ReturnOrAdjusted
	}
	if !e.PositionByHeading || !r.isHeaded() || r.dialect.Name != e.Dialect.Extends || !r.within(reportWindow, s.now) {
		return
	}
	e.Frame.Position = r.dialect.Position
	if r.dialect.FirstExact && e.Number == 0 {
		e.Frame.Position = model.Exact
	}
}

// isUnderOwnWords reports whether the heading is the program's. Its handler may
// then have copied a dialect's layout, and not what its numbers mean.
func (s *stream) isUnderOwnWords() bool {
	r := &s.report
	return r.within(reportWindow, s.now) && r.isHeaded() && r.dialect.InProse
}

// addExcerpt makes a trace of one frame, which does not count as the report's stack.
func (s *stream) addExcerpt(e *dialect.Event) {
	s.endTrace()
	if s.report.coming == unannounced {
		s.expectStack(e)
	}
	e.Kind = dialect.Frame
	s.take(e)
	s.draft.Excerpt = true
	s.endTrace()
	s.report.stacks--
}

func (s *stream) followsFrame(*dialect.Event) bool {
	return s.draft != nil && len(s.draft.Frames) > 0 && s.now-s.draft.heard <= 2
}

func (s *stream) addSource(e *dialect.Event) {
	d := s.draft
	last := &d.Frames[len(d.Frames)-1]
	if len(last.Locations) == 0 && len(e.Frame.Locations) > 0 {
		last.Locations = e.Frame.Locations
		last.Locations[0].Function = last.Symbol
	}
	d.heard = s.now
	d.lastLine = s.line.Offset
}
