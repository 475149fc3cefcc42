package dialect

import (
	"strings"
	"sync"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/pattern"
)

// A Grammar is the rules of all dialects, numbered in the order they are tried.
// It never changes once it is built.
type Grammar struct {
	Dialects []*Dialect
	// Hints finds the rules that are worth trying on a line.
	Hints pattern.Hints
	// Unhinted holds, for each dialect, its rules with no hint.
	Unhinted []pattern.Set

	rules  []compiledRule
	traits map[string]model.Traits
}

type compiledRule struct {
	rule
	dialect           *Dialect
	dialectIndex      int
	line, before, one lazyPattern
}

// A lazyPattern is compiled on first use; most logs need very few.
type lazyPattern func() *pattern.Pattern

func lazy(expr string) lazyPattern {
	return sync.OnceValue(func() *pattern.Pattern { return pattern.MustCompile(expandFields(expr), fieldCalled) })
}

var (
	logGrammar     = sync.OnceValue(func() *Grammar { return newGrammar(all()) })
	addressGrammar = sync.OnceValue(func() *Grammar { return newGrammar(append(all(), bare())) })
)

// ForLogs returns the grammar of ordinary logs.
func ForLogs() *Grammar { return logGrammar() }

// WithBareAddresses returns a grammar in which lines of nothing but numbers are frames too.
func WithBareAddresses() *Grammar { return addressGrammar() }

func newGrammar(dialects []*Dialect) *Grammar {
	g := &Grammar{Dialects: dialects, Unhinted: make([]pattern.Set, len(dialects)), traits: map[string]model.Traits{}}
	for i, d := range dialects {
		g.traits[d.Name] = d.Traits
		for _, r := range d.rules {
			g.add(r, i)
		}
	}
	return g
}

func (g *Grammar) add(r rule, dialectIndex int) {
	number := len(g.rules)
	if r.hint == "" {
		g.Unhinted[dialectIndex].Add(number)
	} else {
		for literal := range strings.SplitSeq(r.hint, "|") {
			g.Hints.Add(literal, number)
		}
	}
	if r.do == nil {
		r.do = addFrame
	}
	g.rules = append(g.rules, compiledRule{r, g.Dialects[dialectIndex], dialectIndex, lazy(r.pattern), lazy(r.above), lazy(r.each)})
}

// Traits returns those of the dialect with a name.
func (g *Grammar) Traits(name string) model.Traits { return g.traits[name] }
