package parse

import (
	"strings"
	"sync"

	"btfilt/parse/internal/pattern"
)

// A dialect is one producer's way of printing traces. To add one, write a
// function like [boost] in a file of its own, and list it in [dialects].
type dialect struct {
	name string
	// extends names the dialect whose frames can stand among this one's.
	extends string
	rules   []rule
	traits  Traits

	// position is that of its frames. With firstExact, a trace's first is exact.
	position   Position
	firstExact bool
	// kind is that of a frame that has only an {address}.
	kind Kind
	// object stands in where a frame names none.
	object string
	// manyStacks says that the stacks after a heading all belong to its report.
	manyStacks bool
	mapFollows bool
	// notCrash says that its traces are not failures.
	notCrash bool
	// announced says that its rules with no hint are also tried after a line
	// such as "Backtrace:".
	announced bool
	// opening is for how many lines at the start of a log the rules with no
	// hint are tried.
	opening int
}

func (d *dialect) family() string {
	if d.extends != "" {
		return d.extends
	}
	return d.name
}

// A rule recognises one kind of line.
type rule struct {
	// hint is text that the line must hold, or several such split by |. Only
	// then is the pattern tried. A rule with no hint is tried on the few lines
	// after another rule of its dialect has matched.
	hint string
	// pattern is a regular expression with {fields}, whose names say what the
	// numbers mean. It sees no colour, known prefix or trailing blanks.
	pattern string
	// above, if set, must match the line before, and supplies more fields.
	above string
	// each, if set, is matched again and again within {list}, once per frame.
	each string
	// do handles the line. The default makes it a frame.
	do action

	// For headings: the kind of crash, unless the line has a {crash}, and the
	// setting that prints a stack.
	crash, advice string
}

// An action handles a line that a rule has matched.
type action func(*stream, *match)

// A grammar is the rules of all dialects, in the order they are tried.
type grammar struct {
	dialects []*dialect
	rules    []compiledRule
	hints    pattern.Hints
	traits   map[string]Traits
	// unhinted holds, for each dialect, its rules with no hint.
	unhinted []pattern.Set
	prefix   lazyPattern
}

type compiledRule struct {
	rule
	dialect           *dialect
	dialectIndex      int
	line, before, one lazyPattern
}

// A lazyPattern is compiled on first use; most logs need very few.
type lazyPattern func() *pattern.Pattern

func lazy(expr string) lazyPattern {
	return sync.OnceValue(func() *pattern.Pattern { return pattern.MustCompile(expandFields(expr), slotOf) })
}

// A grammar never changes once it is built, so all parsers share these.
var (
	logGrammar     = sync.OnceValue(func() *grammar { return newGrammar(dialects()) })
	addressGrammar = sync.OnceValue(func() *grammar { return newGrammar(append(dialects(), bare())) })
)

func grammarFor(options Options) *grammar {
	if options.BareAddresses {
		return addressGrammar()
	}
	return logGrammar()
}

func newGrammar(all []*dialect) *grammar {
	g := &grammar{dialects: all, traits: map[string]Traits{}}
	g.unhinted = make([]pattern.Set, len(g.dialects))
	for i, d := range g.dialects {
		g.traits[d.name] = d.traits
		for _, r := range d.rules {
			if r.hint == "" {
				g.unhinted[i].Add(len(g.rules))
			} else {
				for literal := range strings.SplitSeq(r.hint, "|") {
					g.hints.Add(literal, len(g.rules))
				}
			}
			g.rules = append(g.rules, compiledRule{r, d, i, lazy(r.pattern), lazy(r.above), lazy(r.each)})
		}
	}
	g.prefix = lazy("^(?:" + strings.Join(prefixes(), "|") + ")")
	return g
}
