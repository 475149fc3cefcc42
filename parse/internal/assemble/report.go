package assemble

import (
	"cmp"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/roster"
	"btfilt/parse/internal/speaker"
)

// A report is a crash or profile entry: a heading and the stacks that follow.
type report struct {
	dialect.Heading
	number  int
	dialect *dialect.Dialect
	pid     int
	heard   speaker.Tick
	opened  speaker.Tick

	opening opening
	stage   stage // if it is a kernel's
	stacks  int
	coming  announcement
	thread  string // the one that failed, if several may be shown
	// firstThread is its first stack, if that is of a thread that is not said to have failed.
	firstThread *draft
	// lastRow is the tick of the latest numbers that could be its stack.
	lastRow speaker.Tick
	// before is the report above it, which it may only repeat.
	before *sighting

	// test is set once the log has shown a runner, and isNoted once that test knows of the crash.
	test     *roster.Test
	isNoted  bool
	casualty *casualty

	ended      bool // its last line has come
	deathNoted bool // a shell or test runner has remarked on it
	plainDeath bool // in words that the program could have printed itself
}

// An opening is the kind of line that began a report.
type opening uint8

const (
	byFrame opening = iota
	// bySignal says only how the program died, if even that.
	bySignal
	// byReason says why.
	byReason
)

// An announcement is what has been said of a report's next stack.
type announcement uint8

const (
	unannounced announcement = iota
	ownStack
	bystanderStack
)

func (r *report) describe(t *model.Trace) {
	t.Report = r.number
	t.Crash, t.Title, t.Advice, t.Origin = r.Crash, r.Title, r.Advice, r.Origin
	t.PID = r.pid
}

func (r *report) within(window, now speaker.Tick) bool {
	return r.dialect != nil && now-r.heard <= window
}

func (r *report) hasReason() bool { return r.opening == byReason }

// isHeaded reports whether a heading began the report, and nothing has ended it.
func (r *report) isHeaded() bool { return r.opening != byFrame && !r.ended }

// isUnderWay reports whether the program may still be printing the report.
func (r *report) isUnderWay() bool { return r.isHeaded() && !r.deathNoted }

func (s *stream) startReport(d *dialect.Dialect, opening opening) {
	if s.draft != nil && s.draft.count > 0 {
		s.draft.finish()
	}
	var before *sighting
	if !d.NotCrash {
		before = s.sightingBefore()
	}
	s.reports++
	s.report = report{number: s.reports, dialect: d, opening: opening, heard: s.now, opened: s.now, pid: s.PID, before: before}
}

// startWithHeading starts a report, and a trace that waits for its frames.
func (s *stream) startWithHeading(e *dialect.Event, opening opening) {
	s.startReport(e.Dialect, opening)
	s.report.Heading = *e.Heading
	s.report.pid = cmp.Or(e.PID, s.report.pid)
	s.open(e.Dialect)
}

func (s *stream) startWithReason(e *dialect.Event) { s.startWithHeading(e, byReason) }

func (s *stream) startBackground(e *dialect.Event) {
	s.startReport(e.Dialect, bySignal)
	s.report.Title = e.Heading.Title
	s.open(e.Dialect)
}

func (s *stream) isNearReport(*dialect.Event) bool { return s.report.within(nearWindow, s.now) }

// followsReport allows for the empty line between a panic and its stack.
func (s *stream) followsReport(*dialect.Event) bool { return s.report.within(2, s.now) }

func (s *stream) followsHeading(*dialect.Event) bool { return s.now-s.draft.heard <= 1 }

func (s *stream) replaceTitle(e *dialect.Event) { s.retitle(e.Heading.Title) }

func (s *stream) extendTitle(e *dialect.Event) { s.retitle(s.report.Title + ": " + e.Heading.Title) }

func (s *stream) retitle(text string) {
	s.report.Title = dialect.Title([]byte(text))
	s.report.describe(&s.draft.Trace)
}

func (s *stream) continuesReason(e *dialect.Event) bool {
	r := &s.report
	return r.Crash == e.Heading.Crash && r.dialect.Family() == e.Dialect.Family() && r.isUnderWay() && r.within(reportWindow, s.now)
}

func (s *stream) expectNestedStack(e *dialect.Event) {
	s.expectStack(e)
	s.report.heard = s.now
}

func (s *stream) expectStack(*dialect.Event) { s.expect(ownStack) }

func (s *stream) expectBystander(*dialect.Event) {
	if s.state() == faulted { // its own stack comes later
		s.draft.Excerpt = true
		s.closeDraft(nil)
	}
	s.expect(bystanderStack)
}

// expect ends the current stack. A faulting instruction keeps waiting for its own.
func (s *stream) expect(stack announcement) {
	if s.state() == inStack {
		s.closeDraft(nil)
	}
	s.report.coming = unannounced
	if s.report.within(reportWindow, s.now) {
		s.report.coming = stack
	}
}

func (s *stream) blameThread(e *dialect.Event) { s.report.thread = e.Name }

func (s *stream) isOtherThread(e *dialect.Event) bool {
	return s.report.thread != "" && s.report.thread != e.Name
}

func (s *stream) endReport(e *dialect.Event) {
	s.report.ended = true
	s.report.coming = unannounced
	s.closeDraft(e)
}
