package assemble

import (
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/roster"
	"btfilt/parse/internal/speaker"
)

// This file joins reports to the tests that package roster follows.

func (s *stream) takeNews(e *dialect.Event) {
	news := e.News
	if news.Reach > 0 && s.report.test == nil && s.hasCrash() {
		s.joinTest() // which was not worth doing while the log had shown no runner
	}
	if news.Reach > 0 && !s.roster.IsActive() && s.hasMention() {
		s.noteLastWords(s.line.Number - int(s.now-s.mention.said))
	}
	if news.Step == roster.Start {
		s.lastStart = s.transcript.Now()
	}
	before := s.roster.Turn(s.Speaker)
	s.roster.Take(s.Speaker, news)
	if s.roster.Turn(s.Speaker) != before {
		s.recent = nil
	}
	switch prefixed := speaker.Nested(s.Speaker, []byte(news.Key)); {
	case news.Step == roster.PrefixedStart:
		s.transcript.StartTest(prefixed)
	case news.Step == roster.Verdict && news.Key != "":
		s.endPrefixedTest(prefixed)
	}
}

func (a *Assembler) endPrefixedTest(name []byte) {
	if output := a.streams[string(name)]; output != nil {
		output.closeDraft(nil)
		delete(a.streams, string(name))
	}
	a.transcript.EndTest(name)
}

// followTurn ends a report where its test's output has, so that its heading takes no
// stack of the next. A stack that goes straight on is another process's, and is left.
func (s *stream) followTurn(e *dialect.Event) {
	turn := s.roster.Turn(s.Speaker)
	if turn == s.turn || s.state() == inStack && e.Kind.IsOfStack() && (s.isAdjacent(e) || s.hasNextNumber(e) && e.Number == s.draft.number+1) {
		return
	}
	s.turn = turn
	if r := &s.report; e.Heading == nil && r.within(reportWindow, s.now) && r.isUnderWay() && r.dialect.ManyStacks && r.dialect == e.Dialect && r.pid != 0 {
		return // a sanitizer's report goes on among the lines of tests that run beside it
	}
	s.closeDraft(nil)
	s.closeRun()
	s.report, s.mention = report{}, nil
}

// hasCrash reports whether the latest trace is of the report, and certain to be a crash.
func (s *stream) hasCrash() bool {
	d := s.draft
	return d != nil && d.Report == s.report.number && s.report.Crash != "" && !d.tentative && !d.isLonePlainFrame()
}

// followTest gives the speaker's latest traces their test.
func (s *stream) followTest() {
	if s.report.Crash != "" {
		s.joinTest()
	}
	if d := s.run; d != nil && d.Test == 0 && d.run.viable && d.heard == s.now {
		test := s.report.test
		if d.run.heading == nil {
			test = s.roster.TestFor(s.Speaker, unexplained, s.line.Number)
		}
		d.Test = s.roster.Number(test)
	}
}

func (s *stream) joinTest() {
	r, d := &s.report, s.draft
	if r.test == nil {
		r.test = s.roster.TestFor(s.Speaker, r.Crash, d.Line)
	}
	// A trace that has ended may have gone out in a batch.
	if d.Report == r.number && (d.state != idle || d.heard == s.now) {
		d.Test = s.roster.Number(r.test)
	}
	if s.hasCrash() && !r.isNoted {
		r.isNoted = true
		r.test.NoteCrash()
	}
	if r.ended || r.deathNoted {
		r.test.NoteExit()
	}
}

// addDeath makes a report of a death that only a runner has told of.
func (a *Assembler) addDeath(death roster.Death) {
	a.reports++
	d := &draft{stream: a.current, state: idle, finished: true, firstLine: a.line.Offset, lastLine: a.line.Offset}
	d.Line, d.Report, d.Test = death.Line, a.reports, death.Test
	d.Dialect, d.Advice = dialect.Failure, dialect.GDBAdvice
	d.Crash, d.Title, d.Origin = death.Crash, dialect.Title([]byte(death.Title)), death.Origin
	a.drafts = append(a.drafts, d)
}

// End settles what only the end of the log can.
func (a *Assembler) End() {
	const lastWords = 3
	a.roster.End(a.transcript.Now()-a.lastStart <= lastWords)
	for _, s := range a.streams {
		s.leaveProfile()
	}
}
