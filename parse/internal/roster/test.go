package roster

import (
	"cmp"
	"slices"
	"strings"

	"btfilt/parse/internal/model"
)

// A Test is one run of a test, or stands for the test of a report until that is known.
type Test struct {
	scope *scope
	key   key
	name  string
	// line is where it died, or else where it began. judged is that of its verdict,
	// until a line says that its output follows.
	line, judged int
	number       int

	outcome Outcome
	death   string
	// lastWords are the latest in which its output spoke of a failure, short of a report.
	lastWords *Death
	// begun is set if its framework has said that it began.
	begun bool
	// isGuess is set while its name is only that of a thread.
	isGuess bool
	// crashed is set if a report explains its death.
	crashed bool
	// isRetold is set once a report has come below its verdict.
	isRetold bool
	// It is over once nothing more can be said of it, and settled once its harness's test is too.
	over, settled bool

	// A framework's test has these.
	program *program
	standIn *Test

	// A harness's test has these.
	programs []*program
	unnamed  *Test
	waiting  []*Test // inner tests that it has yet to pass or fail
	ownScope *scope

	// One with no name has these.
	outer     *Test
	during    *program
	speaker   []byte
	crash     string // the kind of its latest report
	hasExited bool
}

// A program is one run of a framework.
type program struct {
	runner   Runner
	outer    *Test
	tests    []*Test // those that are not over
	latest   *Test   // of which it spoke last
	verdicts map[key]Outcome

	// crashed is set if a report has come since its last verdict.
	crashed bool
	// isParallel is set if its tests run side by side.
	isParallel bool
	// isCertain is false if all that the log has of it could be a few quoted lines.
	isCertain bool
	// isWhole is set if it ran to its end, and rest is then the outcome of the tests that had none.
	isWhole bool
	rest    Outcome
	over    bool
}

func (p *program) add(r *Roster, t *Test) {
	p.tests = append(slices.DeleteFunc(p.tests, func(t *Test) bool { return t.over }), t)
	p.latest = t
	if len(p.tests) > maxOpen {
		r.finish(p.tests[0])
	}
}

// NoteCrash says that a report of the test is certain to be a crash.
func (t *Test) NoteCrash() {
	t.crashed, t.isRetold = true, t.judged != 0
	if p := cmp.Or(t.program, t.during); p != nil {
		p.crashed = true
	}
}

// NoteExit says that the process of a report has ended, so that no framework in it can speak any more.
func (t *Test) NoteExit() { t.hasExited = true }

// NoteLastWords gives the reason for the test's death, should it give up with no report.
func (t *Test) NoteLastWords(words Death) { t.lastWords = &words }

// explainDeath words the death of a test that printed no report.
func (t *Test) explainDeath() Death {
	if words := t.lastWords; words != nil && Explains(words.Crash, t.death) {
		return *words
	}
	return Death{Crash: t.death, Title: t.fullName() + ": " + t.death, Line: t.line}
}

func (t *Test) harnessTest() *Test {
	if t.program != nil {
		return t.program.outer
	}
	return t.outer
}

// admits reports whether a report can be the test's. Below a framework's verdict,
// only the death itself can, since the next program may have begun unannounced.
// Below a pass, only the death that was expected can.
func (t *Test) admits(crash string, line int) bool {
	const lastWords = 4
	switch {
	case t.judged == 0:
		return true
	case t.outcome == Passed:
		return line-t.judged <= lastWords && Explains(crash, t.death)
	case t.key.runner.IsHarness:
		return true
	case line-t.judged > MaxReach:
		return false
	}
	return t.death == "" || !t.isRetold && (crash == t.death || crash == "backtrace" || crash == "stack-overflow" && t.death == "SIGSEGV")
}

// needsVerdict reports whether one could still matter, once the test's output has gone by.
func (t *Test) needsVerdict() bool {
	return t.begun || t.crashed || t.number != 0 || t.death != "" || t.unnamed != nil || len(t.programs)+len(t.waiting) > 0
}

// finish is for a test of which nothing more will be said.
func (r *Roster) finish(t *Test) {
	if t.over {
		return
	}
	t.over = true
	if t.scope != nil && t.scope.open[t.key] == t {
		delete(t.scope.open, t.key)
	}
	r.finishInner(t)
	if t.death != "" && (!t.crashed || t.death == TimedOut) {
		t.crashed = true
		death := t.explainDeath()
		death.Test = r.Number(t)
		r.died(death)
	}
	for _, inner := range t.waiting {
		r.settle(inner)
	}
	t.waiting = nil

	outer := t.harnessTest()
	if outer == nil || outer.settled || t.outcome == Passed {
		r.settle(t)
		return
	}
	outer.crashed = outer.crashed || t.crashed
	if t.number != 0 {
		outer.waiting = append(outer.waiting, t)
	}
}

func (r *Roster) finishInner(outer *Test) {
	for _, p := range outer.programs {
		r.endProgram(p)
	}
	if outer.unnamed != nil {
		outer.lastWords = cmp.Or(outer.unnamed.lastWords, outer.lastWords)
		r.finish(outer.unnamed)
	}
	if own := outer.ownScope; own != nil && r.scopes[string(own.speaker)] == own {
		delete(r.scopes, string(own.speaker))
	}
	outer.programs, outer.unnamed = nil, nil
}

// endProgram blames a death on the test that was running, if the program did not reach its end.
func (r *Roster) endProgram(p *program) {
	if p.over {
		return
	}
	p.over = true
	if victim := p.unendedTest(); victim != nil && !p.isWhole {
		p.blame(victim)
	}
	for _, t := range p.tests {
		if t.outcome == Unsaid && t.scope != nil && !t.isGuess {
			t.outcome = p.rest
		}
		r.finish(t)
	}
	p.tests, p.verdicts = nil, nil
}

func (p *program) unendedTest() *Test {
	isUnended := func(t *Test) bool { return t.begun && t.outcome == Unsaid && !t.over }
	if p.latest != nil && isUnended(p.latest) {
		return p.latest
	}
	for _, t := range slices.Backward(p.tests) {
		if isUnended(t) {
			return t
		}
	}
	return nil
}

func (p *program) blame(victim *Test) {
	outer := p.outer
	switch {
	case outer == nil:
		if !p.crashed && p.isCertain {
			victim.death = Died
		}
	case outer.outcome == Passed: // a harness keeps only the start of such output
	case outer.death == TimedOut:
		victim.death, victim.line = TimedOut, outer.line
		outer.death = ""
	case p.crashed || outer.unnamed != nil && outer.unnamed.crashed:
	case outer.death != "":
		victim.death, victim.line = outer.death, outer.line
	default:
		victim.death = Died
	}
	victim.crashed = victim.crashed && victim.death == ""
}

// fullName is the harness's if that says more, as "shop::till adds_up" does than "adds_up".
func (t *Test) fullName() string {
	name := t.name
	if t.isGuess {
		name = ""
	}
	if outer := t.harnessTest(); outer != nil && strings.Contains(outer.name, name) {
		return outer.name
	}
	return name
}

func (r *Roster) settle(t *Test) {
	t.settled = true
	if t.number != 0 {
		r.record(t)
	}
}

func (r *Roster) record(t *Test) {
	outer := t.harnessTest()
	passed := t.outcome == Passed || outer != nil && outer.outcome == Passed
	r.settled = append(r.settled, model.Test{Number: t.number, Name: t.fullName(), Passed: passed})
}
