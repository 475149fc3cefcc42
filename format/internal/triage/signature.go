// Package triage tells which crashes are the same bug.
//
// A signature is the kind of crash and the top three functions that are not
// machinery, up to a test's body. It holds no address or line, so it survives ASLR
// and rebuilds. It is worked out only from what a baseline stores of a trace.
package triage

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve"
)

const (
	namesInSignature = 3
	// The top of a nameless stack may be all machinery, so more of it is needed.
	addressesInSignature = 16
	// A baseline stores this many frames, and must give the same signature again.
	framesInSignature = 512
)

// A Step is one function of a crash's stack.
type Step struct {
	resolve.Call
	// Number counts from the top of the stack.
	Number int
	// Skipped is how many steps are left out after this one. If Period is set
	// they repeat that many steps, up to this one; else they are machinery.
	Skipped, Period int
	// Address stands for a step with no name, in a form that ASLR does not change.
	Address   string
	Machinery bool

	short    string
	inObject bool // its object is known
	// label is how a signature spells it, and role whether it does. Unlike
	// Machinery, they do not depend on where the object lies.
	label string
	role  role
}

// A Signer computes signatures.
type Signer struct {
	ignore []*regexp.Regexp
	known  map[site]identity
}

// NewSigner returns a signer that also leaves out functions whose whole short name matches.
func NewSigner(ignore []*regexp.Regexp) *Signer {
	s := &Signer{known: map[site]identity{}}
	for _, re := range ignore {
		longest := regexp.MustCompile(re.String())
		longest.Longest()
		s.ignore = append(s.ignore, longest)
	}
	return s
}

// A signing is what a trace says of its crash.
type signing struct {
	signature string
	// place tells apart the crashes with no stack that the log puts on different lines.
	// Those with one place are one bug. It is empty for any other crash.
	place string
	// test is the name of the test whose body is in the stack, if that name can be told.
	test   string
	steps  []Step
	weight weight
}

// sign takes the name of the test that the trace came in, or "".
func (s *Signer) sign(t *resolve.Trace, test string) signing {
	steps := s.steps(t)
	signed := signing{test: testIn(steps), steps: steps, weight: weigh(t, steps)}
	if len(t.Frames) > framesInSignature {
		steps = s.steps(&resolve.Trace{Logged: t.Logged, Frames: t.Frames[:framesInSignature]})
	}
	nameBody(steps, test)
	signed.signature = signatureOf(t, steps)

	crash, origin := t.Logged.Crash, t.Logged.Origin
	switch {
	case len(steps) > 0 || isByChance(crash):
	case origin.Line != 0:
		signed.place = fmt.Sprintf("%s at %s:%d", crash, origin.File, origin.Line)
	case test != "" && isDeath(crash):
		// Nothing says that two such deaths are one bug.
		signed.signature = crash + ": " + test + ": " + crash
	}
	return signed
}

// A weight says how well a trace can stand for its report.
type weight int

const (
	headingOnly weight = iota
	incidental         // it is of another thread
	partial
	decisive
)

func weigh(t *resolve.Trace, steps []Step) weight {
	traits := parse.TraitsOf(t.Logged)
	switch {
	case len(t.Frames) == 0:
		return headingOnly
	case t.Logged.Bystander:
		return incidental
	case t.Logged.Excerpt, len(steps) == 0,
		traits.Language == parse.Go && !slices.ContainsFunc(steps, isOwn),             // the runtime's own stack comes first
		traits.Language == parse.Kernel && !slices.ContainsFunc(steps, isOwn),         // so can an interrupt's
		traits.Language == parse.Python && !slices.ContainsFunc(steps, isUsersNative), // the C stack, if any, comes last
		traits.LoneFrameIsPartial && len(t.Frames) == 1:
		return partial
	}
	return decisive
}

func signatureOf(t *resolve.Trace, steps []Step) string {
	crash := t.Logged.Crash
	if isByChance(crash) {
		return crash
	}
	if len(steps) == 0 {
		return crash + ": " + gistOf(t.Logged)
	}
	return crash + ": " + strings.Join(topOf(blamed(steps), crash), " < ")
}

// isByChance recognises the kinds of crash that can strike anywhere.
func isByChance(crash string) bool { return crash == "timeout" || crash == "out-of-memory" }

// blamed returns the steps that tell a crash from others, up to and including a test's body.
func blamed(steps []Step) []Step {
	if body := slices.IndexFunc(steps, isBody); body >= 0 {
		steps = steps[:body+1]
	}
	// Libraries and stray addresses are seldom to blame, but still say more than "abort".
	for _, counts := range [...]func(Step) bool{isUsers, isPlatformOrStray} {
		if slices.ContainsFunc(steps, counts) {
			return slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return !counts(s) })
		}
	}
	return steps
}

// topOf returns the distinct names at the top of a stack, after any addresses
// that lie above the first name.
func topOf(steps []Step, crash string) []string {
	var names, addresses []string
	counts := map[string]int{}
	last := ""
	for _, s := range steps {
		switch {
		case s.role == testBody && last == "" && addresses == nil:
			return []string{s.label}
		case s.role == testBody:
			last = s.label
		case s.short != "":
			counts[s.label]++
			if counts[s.label] == 1 {
				names = append(names, s.label)
			}
			last = s.label
		case names == nil && len(addresses) < addressesInSignature && !slices.Contains(addresses, s.label):
			addresses = append(addresses, s.label)
		}
	}

	// Runaway recursion can stop in any function of its cycle, or in one they call.
	const cycling = 3
	cycle := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return counts[name] < cycling })
	if len(cycle) > 0 && (crash == "stack-overflow" || counts[names[0]] >= cycling && counts[last] >= cycling) {
		names = slices.Sorted(slices.Values(cycle))
		addresses = nil
	}
	return append(addresses, names[:min(len(names), namesInSignature)]...)
}
