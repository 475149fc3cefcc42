// Package roster follows the test runners in a log. It knows which test each line
// belongs to, how that test ended, and which tests died without a report.
//
// Tests nest two deep: a harness such as ctest starts programs, and in each of
// them a framework such as GoogleTest runs its own.
package roster

import (
	"bytes"
	"iter"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
)

const (
	// MaxReach is the longest [News.Reach].
	MaxReach = 200
	// maxOpen is how many tests of one speaker can await a verdict, and how many
	// programs their end. Past that, the oldest are settled as they stand.
	maxOpen = 4096
	// maxRemembered is how many verdicts are kept, to know them when they are repeated.
	maxRemembered = 100_000
)

// A Death is a crash that only a runner tells of.
type Death struct {
	Crash, Title string
	Origin       model.Location
	Line, Test   int
}

// A Roster is the tests of one log.
type Roster struct {
	died    func(Death)
	scopes  map[string]*scope // by speaker
	settled []model.Test
	numbers int
	turns   int

	// These are in no test of a harness.
	loose    []*Test // for reports that a verdict below them may yet claim
	programs []*program
}

// New returns a roster that tells died of each death, once no report can explain it.
func New(died func(Death)) *Roster { return &Roster{died: died, scopes: map[string]*scope{}} }

// IsActive reports whether any runner has spoken.
func (r *Roster) IsActive() bool { return len(r.scopes) > 0 }

// chain yields the scopes that a speaker's lines can belong to, innermost first.
func (r *Roster) chain(name []byte) iter.Seq[*scope] {
	return func(yield func(*scope) bool) {
		for {
			s := r.scopes[string(name)]
			if s != nil && (!yield(s) || s.isPrefixed) || len(name) == 0 {
				return
			}
			name = name[:max(0, bytes.LastIndexByte(name, 0))]
		}
	}
}

// Turn returns a number that changes wherever a test's output starts or ends, for a speaker.
func (r *Roster) Turn(name []byte) (turn int) {
	for s := range r.chain(name) {
		turn = max(turn, s.turn)
	}
	return turn
}

// outerTest returns the harness's test whose output a speaker's line is, or nil.
func (r *Roster) outerTest(name []byte) *Test {
	for s := range r.chain(name) {
		if t := s.outer.shownTest(); t != nil {
			return t
		}
	}
	return nil
}

// TestFor returns the test that a report belongs to, if it starts on the line at hand.
// That test has no name yet if no runner has marked the start of its output.
func (r *Roster) TestFor(name []byte, crash string, line int) *Test {
	r.expire(line)
	outer := r.outerTest(name)
	if outer != nil && !outer.admits(crash, line) {
		outer = nil
	}
	var running *program
	for s := range r.chain(name) {
		if s.program == nil || s.program.over || s.program.outer != outer {
			continue
		}
		running = s.program
		inner := s.inner.shownTest()
		switch {
		case inner == nil || !inner.admits(crash, line):
		case running.isParallel && inner.outcome == Unsaid && isFromOutside(crash):
		case outer != nil && isSurvivable(crash):
			return r.standIn(inner)
		default:
			return inner
		}
		break
	}
	return r.unnamedTest(name, outer, running, crash, line)
}

// isSurvivable recognises the reports of checkers that let a program go on, and fail
// it at its exit. A framework knows nothing of them, so its verdict excuses none.
func isSurvivable(crash string) bool {
	switch crash {
	case "data-race", "undefined-behavior", "lock-order-inversion", "thread-leak", "thread-error", "leak",
		"Invalid-read", "Invalid-write", "Invalid-free", "Mismatched-free", "use-of-uninitialized-value":
		return true
	}
	return false
}

// isFromOutside recognises the reports that end a program without passing through its
// framework, which then cannot say whose they are.
func isFromOutside(crash string) bool {
	return crash != "panic" && crash != "backtrace" && !isSurvivable(crash)
}

// standIn returns a test with the name of inner, whose verdict is its harness's.
func (r *Roster) standIn(inner *Test) *Test {
	if inner.standIn == nil {
		inner.standIn = &Test{name: inner.name, program: inner.program, line: inner.line}
		inner.program.tests = append(inner.program.tests, inner.standIn)
	}
	return inner.standIn
}

func (r *Roster) unnamedTest(name []byte, outer *Test, running *program, crash string, line int) *Test {
	if outer != nil && outer.unnamed != nil {
		outer.unnamed.line, outer.unnamed.crash, outer.unnamed.during = line, crash, running
		return outer.unnamed
	}
	t := &Test{outer: outer, during: running, speaker: bytes.Clone(name), crash: crash, line: line}
	if outer != nil {
		outer.unnamed = t
	} else {
		r.loose = append(r.loose, t)
	}
	return t
}

// Number returns the number by which traces refer to a test.
func (r *Roster) Number(t *Test) int {
	if t.number == 0 {
		r.numbers++
		t.number = r.numbers
		if t.settled {
			r.record(t)
		}
	}
	return t.number
}

// expire gives up on naming the reports that no verdict can reach any more.
func (r *Roster) expire(line int) {
	for len(r.loose) > 0 && (line-r.loose[0].line > MaxReach || len(r.loose) > maxOpen) {
		r.finish(r.loose[0])
		r.loose = r.loose[1:]
	}
}

// Settled hands over the tests with traces whose verdict has become final, by a line of the log.
func (r *Roster) Settled(line int) []model.Test {
	r.expire(line)
	settled := r.settled
	r.settled = nil
	return settled
}

func (r *Roster) scopeOf(name []byte) *scope {
	s := r.scopes[string(name)]
	if s == nil {
		if len(r.scopes) == speaker.MaxSpeakers {
			r.End(false)
		}
		s = &scope{Roster: r, speaker: bytes.Clone(name), order: r.nextTurn(), open: map[key]*Test{}, verdicts: map[key]Outcome{}}
		r.scopes[string(name)] = s
	}
	return s
}

func (r *Roster) nextTurn() int {
	r.turns++
	return r.turns
}
