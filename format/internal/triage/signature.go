// Package triage tells which crashes are the same bug.
//
// A signature is the kind of crash and the top three functions that are not
// machinery. It holds no address or line, so it survives ASLR and rebuilds.
package triage

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/parse"
	"btfilt/resolve"
)

const (
	namesInSignature = 3
	// The top of a nameless stack may be all machinery, so more of it is needed.
	addressesInSignature = 16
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
}

// A Signer computes signatures.
type Signer struct {
	ignore   []*regexp.Regexp
	short    map[string]string
	byReport map[int]string
}

// NewSigner returns a signer that also leaves out functions whose whole short name matches.
func NewSigner(ignore []*regexp.Regexp) *Signer {
	s := &Signer{short: map[string]string{}, byReport: map[int]string{}}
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
func (s *Signer) sign(t *resolve.Trace, _ string) signing {
	steps := s.steps(t)
	return signing{signature: signatureOf(t, steps), steps: steps, weight: weigh(t, steps)}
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
		traits.Language == parse.Go && !slices.ContainsFunc(steps, isOwn),     // the runtime's own stack comes first
		traits.Language == parse.Kernel && !slices.ContainsFunc(steps, isOwn), // so can an interrupt's
		traits.LoneFrameIsPartial && len(t.Frames) == 1:
		return partial
	}
	return decisive
}

// steps returns the stack from where the program failed, without signal
// handlers and start-up code.
func (s *Signer) steps(t *resolve.Trace) (steps []Step) {
	language := parse.TraitsOf(t.Logged).Language
	for i := afterHandler(t); i < len(t.Frames); i++ {
		f := &t.Frames[i]
		if f.Interrupted && (f.Logged.Address != 0 || !f.Logged.HasAddress) {
			steps = steps[:0]
		}
		if f.Trampoline {
			steps = steps[:0]
			continue
		}
		chain := slices.Collect(f.Calls())
		if f.Logged.Doubtful || len(chain) == 0 && f.Problem == resolve.OutsideCode && f.Object == "" {
			continue
		}
		if len(chain) == 0 {
			chain = make([]resolve.Call, 1)
		}
		for _, at := range chain {
			step := s.step(language, f, at)
			if isFailing(step.short) || step.short == "panic" && language == parse.Go {
				steps = steps[:0]
			}
			steps = append(steps, step)
		}
	}
	if language == parse.Kernel {
		steps = fromKernelFailure(steps)
	}
	if end := slices.IndexFunc(steps, func(s Step) bool { return isStartUp(s.short) }); end > 0 {
		steps = steps[:end]
	}
	if end := slices.IndexFunc(steps, func(s Step) bool { return s.short == "main" }); end >= 0 {
		steps = steps[:end+1]
	}
	return steps
}

func (s *Signer) step(language parse.Language, f *resolve.Frame, at resolve.Call) Step {
	step := Step{Call: at, short: s.shorten(at.Function), inObject: f.Object != ""}
	rust := language == parse.Rust || strings.HasSuffix(at.File, ".rs")
	step.Machinery = f.System || isMachinery(step.short, at.File, rust) || language == parse.Kernel && isKernelMachinery(step.short) ||
		slices.ContainsFunc(s.ignore, func(re *regexp.Regexp) bool { return step.short != "" && re.FindString(step.short) == step.short })
	// A library's template arguments would bury the user's frames, and Rust logs its names with hashes.
	if step.Machinery || language == parse.Rust && len(f.Locations) == 0 {
		step.Function = step.short
	}
	switch {
	case step.short != "":
	case step.inObject && (f.HasELFAddress || f.Logged.Offset != 0):
		step.Address = fmt.Sprintf("%s+%#x", logpath.Base(f.Object), cmp.Or(uint64(f.ELFAddress), uint64(f.Logged.Offset)))
	case step.inObject:
		step.Address = fmt.Sprintf("%s+0x...%03x", logpath.Base(f.Object), f.Logged.Address%4096)
	default:
		step.Address = fmt.Sprintf("0x...%03x", cmp.Or(uint64(f.Logged.Address), uint64(f.Logged.Offset))%4096)
	}
	return step
}

func (s *Signer) shorten(name string) string {
	const maxRemembered = 50_000
	short, known := s.short[name]
	if !known {
		if len(s.short) == maxRemembered {
			clear(s.short)
		}
		// Not every producer spells out an anonymous namespace.
		short = strings.ReplaceAll(resolve.Short.Spell(name), "(anonymous namespace)::", "")
		s.short[name] = short
	}
	return short
}

func signatureOf(t *resolve.Trace, steps []Step) string {
	crash := t.Logged.Crash
	if crash == "timeout" || crash == "out-of-memory" {
		return crash // where they strike is chance
	}
	own := slices.DeleteFunc(slices.Clone(steps), func(s Step) bool { return s.Machinery })
	if len(own) == 0 {
		own = steps
	}
	parts := topOf(own, crash)
	if len(parts) == 0 {
		// An assertion quotes source text, while other titles hold values.
		parts = []string{t.Logged.Title}
		if !strings.HasPrefix(parts[0], "Assertion ") {
			parts[0] = withoutNumbers(parts[0])
		}
		if file := t.Logged.Origin.File; file != "" {
			parts = append(parts, logpath.Base(file))
		}
	}
	return crash + ": " + strings.Join(parts, " < ")
}

// topOf returns the distinct names at the top of a stack, after any addresses
// that lie above the first name.
func topOf(steps []Step, crash string) []string {
	var names, addresses []string
	counts := map[string]int{}
	last := ""
	// Frames in no known object are mostly the system's, and count only if nothing else does.
	anyKnown := slices.ContainsFunc(steps, func(s Step) bool { return s.short != "" || s.inObject })
	for _, s := range steps {
		switch {
		case s.short != "":
			counts[s.short]++
			if counts[s.short] == 1 {
				names = append(names, s.short)
			}
			last = s.short
		case names == nil && (s.inObject || !anyKnown) && len(addresses) < addressesInSignature && !slices.Contains(addresses, s.Address):
			addresses = append(addresses, s.Address)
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

// withoutNumbers replaces each word that starts with a digit.
func withoutNumbers(text string) string {
	var out []byte
	isWord := func(b byte) bool { return b == '_' || b-'0' < 10 || b|0x20-'a' < 26 }
	for i := 0; i < len(text); i++ {
		if text[i]-'0' >= 10 || i > 0 && isWord(text[i-1]) {
			out = append(out, text[i])
			continue
		}
		out = append(bytes.TrimSuffix(out, []byte("-")), 'N')
		for i+1 < len(text) && isWord(text[i+1]) {
			i++
		}
	}
	return string(out)
}
