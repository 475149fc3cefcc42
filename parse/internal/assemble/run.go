package assemble

import (
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unlisted"
	"btfilt/parse/internal/unwrap"
)

// This file is about numbers in a layout that no dialect lists. Lines of them
// make a run, which a batch hands out as a candidate for package resolve to judge.

const (
	// rowWindow is how far apart rows with consecutive numbers can be, and maxRowGap other rows.
	rowWindow = 8
	maxRowGap = 2
	// maxAnnouncement is how long the words can be that announce a stack.
	maxAnnouncement = len("stack trace of the failing thread (most recent call first):")
)

// A run is the rows of a draft that is only a candidate.
type run struct {
	rows      []unlisted.Row
	started   speaker.Tick
	direction int // in which their numbers go, if they have shown that

	// The rest is set once there are enough numbers for a trace.
	viable         bool
	announced      bool   // a line above it says that a stack follows
	outermostFirst bool   // that line says so
	quotesCommand  bool   // its numbers are the arguments of addr2line
	heading        *draft // the crash that it could be the stack of
	// looselyHeaded is set if that crash is only mentioned, and vaguely or some
	// way above. Much that is no crash is spoken of so.
	looselyHeaded bool
}

func (r *run) last() *unlisted.Row { return &r.rows[len(r.rows)-1] }

// holdsLists is false for numbered rows of several columns.
func (r *run) holdsLists() bool { return r.direction == 0 && (r.rows[0].IsList() || len(r.rows) == 1) }

// isVague recognises a project's history, with lines such as "a828a59b fix segfault".
func (r *run) isVague() bool {
	return r.direction == 0 && !r.quotesCommand && r.mostly(func(row *unlisted.Row) bool { return row.Vague && !row.Wordless })
}

// namesItsCode reports whether most rows have both a C++ function and an object or offset.
func (r *run) namesItsCode() bool {
	return r.mostly(func(row *unlisted.Row) bool { return row.Named && row.Placed })
}

func (r *run) mostly(holds func(*unlisted.Row) bool) bool {
	matching := 0
	for i := range r.rows {
		if holds(&r.rows[i]) {
			matching++
		}
	}
	return 2*matching > len(r.rows)
}

// hasOpenRun reports whether there is one whose last row is at most so many lines above.
func (s *stream) hasOpenRun(lines speaker.Tick) bool {
	return s.run != nil && s.run.state != idle && s.now-s.run.heard <= lines
}

func (s *stream) isRightBelowRun() bool { return s.hasOpenRun(1) && s.run.heard != s.now }

// isRestOfReport reports whether numbers are the registers or stack slots of a
// report whose stack a dialect has read.
func (s *stream) isRestOfReport(*dialect.Event) bool {
	r := &s.report
	// The JVM gives its signal once more, above its registers.
	if r.stacks == 0 || s.hasMention() && (r.dialect.InProse || !r.isUnderWay() || !s.retellsSignal(&s.mention.event)) {
		return false
	}
	if r.isUnderWay() {
		return r.within(reportWindow, s.now)
	}
	return r.within(maxRowGap+1, s.now)
}

// continuesRun reports whether a row belongs with those before it.
func (s *stream) continuesRun(e *dialect.Event) bool {
	d := s.run
	if !s.hasOpenRun(rowWindow) || len(d.run.rows) == unlisted.MaxRows {
		return false
	}
	r, row := d.run, e.Row
	step := r.last().Indexes.StepTo(row.Indexes)
	gap := int(s.now - d.heard - 1)
	switch {
	case s.report.opened > d.heard:
		return false
	case step != 0 && step != -r.direction && row.Count <= 4:
		return true
	case r.direction != 0:
		return r.skipsNumbers(row, gap)
	case r.rows[0].IsList(): // only a list that was wrapped goes on
		return gap == 0 && row.Wordless && !row.Indexes.Any() && (!r.last().Wordless || row.Count <= r.last().Count) &&
			(row.Count == r.last().Count || len(r.rows) == 1 || r.last().Count == r.rows[1].Count)
	case row.IsList(), row.Round && gap > 0:
		return false
	case gap == 0 || row.Site.Break == unwrap.Member:
		return true
	case !r.viable && s.isMerePointer(row):
		return false
	}
	return gap <= maxRowGap && !slices.ContainsFunc(s.linesSince(d.heard, gap), separatesTraces)
}

// outgrowsPadding is for a run that looks like a dialect once its numbers have two digits:
//
//	# 9: [0x55d0c1a012df] shop run()
//	#10: [0x55d0c1a01311] shop main()
func (s *stream) outgrowsPadding(e *dialect.Event) bool {
	const firstWithTwoDigits = 10
	d := s.run
	if e.Number < firstWithTwoDigits || !s.isRightBelowRun() || d.run.direction != 1 || len(d.run.rows) == unlisted.MaxRows {
		return false
	}
	row := s.numbers.Read(s.line.Text)
	return row.Count > 0 && d.run.last().Indexes.StepTo(row.Indexes) == 1
}

func (s *stream) addFrameAsRow(e *dialect.Event) {
	row := s.numbers.Read(s.line.Text)
	row.Site = e.Frame.Site
	s.addRow(&dialect.Event{Row: &row})
}

// isMerePointer reports whether nothing but its number suggests that a row is a
// frame. Ordinary logs have many of those.
func (s *stream) isMerePointer(row *unlisted.Row) bool {
	return !row.Placed && !row.Named && s.state() != headed && !s.hasMention()
}

// skipsNumbers allows for frames that have only a name, and so are no rows.
func (r *run) skipsNumbers(row *unlisted.Row, gap int) bool {
	for i, index := range row.Indexes {
		step := (index - r.last().Indexes[i]) * r.direction
		if row.Indexes.Any() && step > 1 && step <= gap+1 {
			return true
		}
	}
	return false
}

func (*stream) isLoadAddress(e *dialect.Event) bool { return e.Row.Round }

func (s *stream) startRun(e *dialect.Event) {
	s.closeRun()
	d := &draft{stream: s, state: inStack, firstLine: s.line.Offset, run: &run{started: s.now}}
	d.Line = s.line.Number
	d.Dialect = e.Dialect.Name
	d.Report = s.reports
	d.PID = s.PID
	s.run = d
	s.drafts = append(s.drafts, d)
	s.addRow(e)
}

func (s *stream) closeRun() {
	if s.run != nil {
		s.run.state = idle
	}
}

// withdrawRun is for numbers right above a stack that a dialect reads, which are part of its report.
func (s *stream) withdrawRun() {
	if s.hasOpenRun(1) {
		s.run.run.viable = false
	}
	s.closeRun()
}

func (s *stream) addRow(e *dialect.Event) {
	d := s.run
	r := d.run
	if len(r.rows) > 0 && r.direction == 0 {
		r.direction = r.last().Indexes.StepTo(e.Row.Indexes)
	}
	r.rows = append(r.rows, *e.Row)
	d.heard = s.now
	d.lastLine = s.line.Offset
	s.justFound = d
	least := 2
	if r.direction == 0 && s.isMerePointer(e.Row) {
		least = 3
	}
	if !r.viable && max(len(r.rows), e.Row.Count) >= least {
		s.introduceRun()
	}
	if r.heading != nil {
		r.heading.lastLine = d.lastLine // which keeps them in one batch
		s.report.lastRow = s.now
	}
}

// candidate returns what a finished run could be.
func (a *Assembler) candidate(d *draft) (_ model.Candidate, ok bool) {
	r := d.run
	if !r.viable || r.heading != nil && r.heading.count > 0 { // a dialect has read that crash's stack
		return model.Candidate{}, false
	}
	stack := a.numbers.StackOf(r.rows, r.holdsLists())
	if stack.Descending || r.outermostFirst {
		for _, clues := range stack.Readings {
			slices.Reverse(clues)
		}
	}
	c := model.Candidate{Trace: d.Trace, Readings: stack.Readings, Headed: r.heading != nil}
	if c.Headed {
		c.Trace.Crash = r.heading.Crash
		c.Announced = !r.isVague() && (r.announced || stack.Numbered || stack.Regular && (!r.looselyHeaded || r.namesItsCode()))
	}
	return c, len(c.Readings) > 0
}
