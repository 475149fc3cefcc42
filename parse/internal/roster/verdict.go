package roster

import (
	"cmp"
	"slices"
	"strings"

	"btfilt/parse/internal/model"
)

// judge takes a verdict. The test stays in its slot, since its output may yet be shown.
func (s *scope) judge(n *News) {
	at := s.slotOf(n.Runner)
	if (n.IsRecap || s.inRecap) && s.hasJudged(n) {
		s.fill(at, nil, false)
		return
	}
	t := s.find(n)
	isNamed := n.Name != "" || n.Key != ""
	switch {
	case t == nil && !isNamed:
		return
	case t == nil, isNamed && t.outcome != Unsaid && at.shownTest() != t:
		t = s.add(n)
	}
	t.name = cmp.Or(n.Name, t.name)
	t.isGuess = false
	t.outcome = cmp.Or(t.outcome, n.Outcome)
	if n.Death != "" {
		t.death, t.line = n.Death, n.Line
	}
	s.remember(t)
	s.claim(t, n)

	outputFollows := n.OutputFollows && (t.outcome != Passed || t.death != "")
	if shown := at.shownTest(); at == &s.inner && shown != nil && shown != t && shown.goesOnAfter(t, outputFollows) {
		s.finish(t)
		return
	}
	t.judged = n.Line
	s.fill(at, t, outputFollows)
}

// goesOnAfter reports whether a test's output still comes after the verdict on another,
// which ran beside it or is the test that it is a part of.
func (t *Test) goesOnAfter(other *Test, otherHasOutput bool) bool {
	if t.outcome == Unsaid {
		return !otherHasOutput
	}
	return strings.HasPrefix(t.name, other.name+"/")
}

func (s *scope) hasJudged(n *News) bool {
	return s.verdicts[n.key()] != Unsaid || s.isRunning(n.Runner) && s.program.verdicts[n.key()] != Unsaid
}

func (s *scope) remember(t *Test) {
	if t.outcome == Unsaid {
		return
	}
	verdicts := s.verdicts
	if p := t.program; p != nil {
		p.latest = t
		p.crashed = p.crashed && (t.death != "" || p.isParallel) // or else it has lived through that
		if p.verdicts == nil {
			p.verdicts = map[key]Outcome{}
		}
		if !t.key.runner.IsHarness {
			verdicts = p.verdicts
		}
	}
	if len(verdicts) == maxRemembered {
		clear(verdicts)
	}
	verdicts[t.key] = t.outcome
}

// claim gives a test the reports above its verdict that are in no other.
func (s *scope) claim(t *Test, n *News) {
	if n.Reach == 0 {
		return
	}
	claims := func(report *Test) bool {
		isOfRun := t.outcome != Passed || t.program == nil || report.during == t.program
		isOfEarlierProgram := report.hasExited && report.outer == nil && t.death != "" && !n.Runner.IsHarness
		return n.Line-report.line <= n.Reach && isOfRun && !isOfEarlierProgram && (t.death == "" || Explains(report.crash, t.death))
	}
	take := func(report *Test) {
		report.name, report.outcome = t.name, t.outcome
		t.crashed = t.crashed || report.crashed
		t.lastWords = cmp.Or(report.lastWords, t.lastWords)
		s.finish(report)
	}
	if outer := t.harnessTest(); outer != nil {
		if report := outer.unnamed; report != nil && claims(report) {
			outer.unnamed = nil
			take(report)
		}
		return
	}
	s.loose = slices.DeleteFunc(s.loose, func(report *Test) bool {
		isClaimed := s.isWithin(report.speaker) && claims(report)
		if isClaimed {
			take(report)
		}
		return isClaimed
	})
	if p := s.program; t.program == nil && p != nil && !p.over && p.outer == nil && p.latest != nil && n.Line-p.latest.line <= n.Reach {
		s.programs = slices.DeleteFunc(s.programs, func(other *program) bool { return other == p })
		p.outer = t
		t.programs = append(t.programs, p)
	}
}

// Explains reports whether a report of one kind can be of a death by a signal.
func Explains(report, signal string) bool {
	switch {
	case report == signal, report == "backtrace", report == "core-dump", signal == Died:
		return true
	case report == "stack-overflow":
		return signal == "SIGSEGV" || signal == "SIGABRT"
	}
	return !model.IsSignal(report) && (signal == "SIGABRT" || signal == "SIGTRAP" || signal == "SIGILL")
}
