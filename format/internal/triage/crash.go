package triage

import (
	"cmp"
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve"
)

// MaxFrames is how much of a stack can bear on its signature, and so is kept.
const MaxFrames = 512

// A Crash is one failure, by the best trace that tells of it.
type Crash struct {
	// Trace holds the first [MaxFrames] of the deciding stack.
	Trace *resolve.Trace
	// Stack holds its top steps, and Omitted counts the rest.
	Stack   []Step
	Omitted int
	// Own is the index of the first step in the user's own code, or -1.
	Own int
	// Stackless is set if it printed no stack, or only its signal handler's.
	Stackless bool

	signature, place string
	weight           weight
	run              parse.Test // as the runner has it
	test             string
	// bare is set if it says only that a process died, or by which signal.
	bare bool
}

func (s *Signer) crashOf(t Settled) *Crash {
	logged := t.Logged
	signed := s.sign(t.Trace, t.Test.Name)
	steps := signed.steps
	c := &Crash{
		Trace: detach(t.Trace, MaxFrames), Stackless: len(steps) == 0 || logged.Excerpt,
		signature: signed.signature, place: signed.place, weight: signed.weight,
		run: t.Test, test: testOf(t.Test.Name, signed.test),
		bare: len(steps) == 0 && signed.place == "" && isDeath(logged.Crash),
	}
	if len(steps) == 0 && logged.Origin.Line != 0 {
		steps = []Step{{Call: resolve.Call{Location: logged.Origin}}}
	}
	c.Stack, c.Omitted = abridge(steps)
	completePaths(c.Stack, logged.Origin)
	c.Own = slices.IndexFunc(c.Stack, isOwn)
	return c
}

func (c *Crash) kind() string { return c.Trace.Logged.Crash }

func (c *Crash) title() string { return cmp.Or(c.Trace.Logged.Title, c.kind()) }

func isSignal(kind string) bool { return strings.HasPrefix(kind, "SIG") }

// isDeath recognises the kinds of crash that say only how a process ended.
func isDeath(kind string) bool { return isSignal(kind) || kind == "died" || kind == "core-dump" }

// specificity ranks kinds of crash by how much they say.
func specificity(kind string) int {
	switch {
	case kind == "backtrace":
		return 0
	case isSignal(kind):
		return 2
	case isDeath(kind):
		return 1
	}
	return 3
}

// completePaths is for Cargo, whose frames have paths from the folder of their
// crate, while the heading's is from the workspace.
func completePaths(steps []Step, origin parse.Location) {
	at := slices.IndexFunc(steps, func(s Step) bool {
		return s.Line == origin.Line && strings.HasPrefix(s.File, "./") && strings.HasSuffix(origin.File, s.File[1:])
	})
	if at < 0 {
		return
	}
	crate := strings.TrimSuffix(origin.File, steps[at].File[1:])
	for i := range steps {
		if below, relative := strings.CutPrefix(steps[i].File, "./"); relative {
			steps[i].File = crate + "/" + below
		}
	}
}
