package roster

import (
	"cmp"
	"maps"
	"slices"

	"btfilt/parse/internal/speaker"
)

// A scope is what the runners of one speaker have said.
type scope struct {
	*Roster
	speaker []byte
	order   int // in which scopes were made
	// isPrefixed is set if the speaker is itself a test, of the scope around it.
	isPrefixed bool

	outer, inner slot
	program      *program // the framework's latest run
	open         map[key]*Test
	verdicts     map[key]Outcome
	inRecap      bool
	allPass      bool // its harness has said so ahead of the tests
	turn         int
}

// A slot holds the latest test of a harness or of a framework.
type slot struct {
	test *Test
	// shown is set while its output is what comes.
	shown bool
}

func (s *slot) shownTest() *Test {
	if !s.shown || s.test.over {
		return nil
	}
	return s.test
}

// Take applies what a runner has said.
func (r *Roster) Take(name []byte, n *News) {
	// A rule across the page ends no output in a log that has shown no runner.
	if s := r.scopes[string(name)]; n.NeedsRun && !s.isRunning(n.Runner) || s == nil && (n.Step == OutputEnd || n.Step == Output && n.Name == "") {
		return
	}
	r.expire(n.Line)
	s := r.scopeOf(name)
	switch n.Step {
	case RunStart:
		s.startRun(n)
	case RunEnd:
		s.endRun(n)
	case RecapStart:
		s.fill(s.slotOf(n.Runner), nil, false)
		s.inRecap = true
	case Start:
		s.start(n)
	case PrefixedStart:
		s.startPrefixed(n)
	case Output:
		s.show(n)
	case OutputEnd:
		s.endOutput(n)
	case Thread:
		s.followThread(n)
	case Verdict:
		s.judge(n)
	}
}

func (s *scope) isRunning(runner Runner) bool {
	return s != nil && s.program != nil && s.program.runner == runner && !s.program.over && s.program.outer == s.outerTest(s.speaker)
}

// slotOf takes a harness for a framework if it runs inside a test of another.
func (s *scope) slotOf(runner Runner) *slot {
	around := s.outerTest(s.speaker)
	if runner.IsHarness && (around == nil || around.key.runner == runner && !s.isPrefixed) {
		return &s.outer
	}
	return &s.inner
}

// fill puts a test in a slot, or with nil empties it.
func (s *scope) fill(at *slot, t *Test, shown bool) {
	old := at.test
	*at = slot{t, shown}
	s.turn = s.nextTurn()
	if old != nil && old != t && (old.outcome != Unsaid || !old.needsVerdict()) {
		s.finish(old)
	}
}

// add makes the test that news is about.
func (s *scope) add(n *News) *Test {
	t := &Test{scope: s, key: n.key(), name: n.Name, line: n.Line}
	if s.slotOf(n.Runner) == &s.inner {
		if !s.isRunning(n.Runner) {
			s.startProgram(n.Runner)
		}
		t.program = s.program
		s.program.add(s.Roster, t)
	}
	if len(s.open) == maxOpen {
		s.finishOpen(func(*Test) bool { return true })
	}
	if earlier := s.open[t.key]; earlier != nil && earlier.program == nil {
		s.finish(earlier)
	}
	s.open[t.key] = t
	return t
}

// finishOpen ends some of the tests that await a verdict, in the order of the log.
func (s *scope) finishOpen(which func(*Test) bool) {
	byLine := func(a, b *Test) int { return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.key.text, b.key.text)) }
	for _, t := range slices.SortedFunc(maps.Values(s.open), byLine) {
		if which(t) {
			s.finish(t)
		}
	}
}

func (s *scope) startRun(n *News) {
	at := s.slotOf(n.Runner)
	s.fill(at, nil, false)
	s.inRecap, s.allPass = false, n.Outcome == Passed
	if at == &s.inner {
		s.startProgram(n.Runner)
		s.program.isCertain = true
	}
}

// startProgram leaves the one before it open, since their lines may interleave.
func (s *scope) startProgram(runner Runner) {
	s.program = &program{runner: runner, outer: s.outerTest(s.speaker)}
	list := &s.programs
	if s.program.outer != nil {
		list = &s.program.outer.programs
	}
	*list = append(slices.DeleteFunc(*list, func(p *program) bool { return p.over }), s.program)
	if len(*list) > maxOpen {
		s.endProgram((*list)[0])
	}
}

func (s *scope) endRun(n *News) {
	at := s.slotOf(n.Runner)
	s.fill(at, nil, false)
	s.inRecap, s.allPass = false, false
	if at == &s.outer {
		s.finishOpen(func(t *Test) bool {
			isOwn := t.key.runner == n.Runner
			if isOwn && t.outcome == Unsaid {
				t.outcome = n.Outcome
			}
			return isOwn
		})
		return
	}
	if p := s.program; s.isRunning(n.Runner) {
		p.rest, p.isWhole, p.isCertain = n.Outcome, n.Outcome != Failed, true
		if n.Outcome == Passed {
			s.excuse(p)
		}
		s.endProgram(p)
	}
}

// excuse passes the reports that came during a program whose tests have all passed.
func (s *scope) excuse(p *program) {
	for _, report := range s.loose {
		if report.during == p {
			report.outcome = Passed
		}
	}
}

func (s *scope) start(n *News) {
	t := s.add(n)
	t.begun = !n.Runner.IsHarness
	s.fill(s.slotOf(n.Runner), t, true)
}

func (s *scope) startPrefixed(n *News) {
	s.fill(s.slotOf(n.Runner), nil, false)
	t := s.add(n)
	own := s.scopeOf(speaker.Nested(s.speaker, []byte(n.Key)))
	own.isPrefixed = true
	own.outer = slot{t, true}
	own.turn = s.nextTurn()
	t.ownScope = own
}

// find returns the test that news is about, if that is known and not over.
func (s *scope) find(n *News) *Test {
	if n.Name != "" || n.Key != "" {
		return s.open[n.key()]
	}
	if t := s.slotOf(n.Runner).test; t != nil && !t.over && t.key.runner == n.Runner {
		return t
	}
	return nil
}

func (s *scope) show(n *News) *Test {
	t := s.find(n)
	if t == nil && n.Name == "" || t != nil && n.Outcome != Unsaid && n.Outcome != t.outcome && !s.allPass {
		return nil
	}
	if t == nil {
		t = s.add(n)
		t.outcome = s.verdictOn(t)
	}
	if t.program != nil {
		t.program.latest = t
		t.program.isParallel = t.program.isParallel || t.begun
	}
	t.judged = 0
	s.fill(s.slotOf(n.Runner), t, true)
	return t
}

// verdictOn returns one that came ahead of the test's output.
func (s *scope) verdictOn(t *Test) Outcome {
	if t.program != nil {
		return t.program.verdicts[t.key]
	}
	return s.verdicts[t.key]
}

func (s *scope) endOutput(n *News) {
	if at := s.slotOf(n.Runner); at.shown && at.test.key.runner == n.Runner {
		s.fill(at, at.test, false)
	}
}

// followThread is for tests that run side by side, and print as they go.
func (s *scope) followThread(n *News) {
	shown := s.inner.shownTest()
	if shown != nil && !shown.isGuess {
		return
	}
	isKnown := s.open[n.key()] != nil
	if t := s.show(n); !isKnown && t.outcome == Unsaid {
		t.isGuess = true
	}
}

// End settles every test. Abrupt says that the log ends just after a runner spoke.
func (r *Roster) End(abrupt bool) {
	for _, t := range r.loose {
		r.finish(t)
	}
	for i, p := range r.programs {
		p.isCertain = p.isCertain || abrupt && i == len(r.programs)-1
		r.endProgram(p)
	}
	r.loose, r.programs = nil, nil
	for _, s := range slices.SortedFunc(maps.Values(r.scopes), func(a, b *scope) int { return cmp.Compare(a.order, b.order) }) {
		s.finishOpen(func(t *Test) bool { return t.program == nil }) // a harness's test ends those in it
	}
	clear(r.scopes)
}

// isWithin reports whether a speaker is that of the scope, or a process inside it.
func (s *scope) isWithin(name []byte) bool {
	return speaker.Origin{Speaker: name}.Within(speaker.Origin{Speaker: s.speaker})
}
