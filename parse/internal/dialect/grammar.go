package dialect

import (
	"slices"
	"strings"
	"sync"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/unlisted"
	"btfilt/parse/internal/unwrap"
)

// A Grammar is the rules of all dialects, numbered in the order they are tried.
// It never changes once it is built.
type Grammar struct {
	Dialects []*Dialect
	// Hints finds the rules that are worth trying on a line.
	Hints pattern.Hints
	// Unhinted holds, for each dialect, its rules with no hint.
	Unhinted []pattern.Set
	// TagRules are those to try on an [unwrap.Tag].
	TagRules pattern.Set

	// IPSRule is hinted at by a line that may start an .ips report.
	IPSRule int
	// BareRule, unless it is zero, is the rule to try on a line that has an address with no 0x.
	BareRule int

	rules []compiledRule
	// follows holds, for each dialect, those of its rules that announce nothing and of those that do.
	follows [][2]Follows
	// The rules of unlisted layouts come last, and their dialect too.
	firstNumbersRule int
	// proseRule is the one that reads a program's own words.
	proseRule    int
	justUnlisted []int
	traits       map[string]model.Traits
}

type compiledRule struct {
	rule
	dialect           *Dialect
	dialectIndex      int
	readsNumber       bool
	follows           Follows // if it has a next part
	line, before, one *lazyPattern
}

// A lazyPattern is compiled on first use; most logs need very few.
type lazyPattern struct {
	expr     string
	once     sync.Once
	compiled *pattern.Pattern
}

// lazy returns nil for no expression.
func lazy(expr string) *lazyPattern {
	if expr == "" {
		return nil
	}
	return &lazyPattern{expr: expr}
}

func (p *lazyPattern) get() *pattern.Pattern {
	p.once.Do(func() { p.compiled = pattern.MustCompile(expandFields(p.expr), fieldCalled) })
	return p.compiled
}

var (
	logGrammar     = sync.OnceValue(func() *Grammar { return newGrammar(all(), unlistedLayouts()) })
	addressGrammar = sync.OnceValue(newAddressGrammar)
)

// ForLogs returns the grammar of ordinary logs.
func ForLogs() *Grammar { return logGrammar() }

// WithBareAddresses returns a grammar in which lines of nothing but numbers are frames too.
func WithBareAddresses() *Grammar { return addressGrammar() }

func newAddressGrammar() *Grammar {
	anywhere := unlistedLayouts()
	anywhere.rules = append(anywhere.rules, rule{hint: hexPrefixes + "|0X0|0X4|0X5|0X7", numbers: true})
	g := newGrammar(append(all(), bare()), anywhere)
	g.BareRule = len(g.rules) - 1
	return g
}

func newGrammar(listed []*Dialect, others *Dialect) *Grammar {
	dialects := append(slices.Clip(listed), others)
	g := &Grammar{Dialects: dialects, Unhinted: make([]pattern.Set, len(dialects)), traits: map[string]model.Traits{}}
	count := 0
	for _, d := range dialects {
		count += len(d.rules)
	}
	g.rules = make([]compiledRule, 0, count)
	for _, fallbacks := range [...]bool{false, true} {
		for i, d := range listed {
			g.traits[d.Name] = d.Traits
			for _, r := range d.rules {
				if r.fallback == fallbacks {
					g.add(r, i)
				}
			}
		}
	}
	g.firstNumbersRule = len(g.rules)
	g.justUnlisted = []int{len(listed)}
	for _, r := range others.rules {
		g.add(r, len(listed))
	}
	for _, literal := range unwrap.Hints() {
		g.Hints.AddUnowned(literal)
	}
	for i := range dialects {
		g.follows = append(g.follows, [2]Follows{g.followsOf(false, i), g.followsOf(true, i)})
	}
	return g
}

// Find adds the rules that are worth trying on a line, and reports whether there are any.
func (g *Grammar) Find(line []byte, found *pattern.Set) bool {
	hinted := g.Hints.Find(line, found)
	if g.BareRule != 0 && unlisted.NextBareAddress(line, 0) >= 0 {
		found.Add(g.BareRule)
		return true
	}
	return hinted
}

// Lists reports whether a listed dialect has a rule that is worth trying on a line.
func (g *Grammar) Lists(line []byte) bool {
	var found pattern.Set
	g.Hints.Find(line, &found)
	for first := range found.All() {
		return first < g.firstNumbersRule
	}
	return false
}

func (g *Grammar) add(r rule, dialectIndex int) {
	if r.do == nil {
		r.do = addFrame
	}
	compiled := compiledRule{rule: r, dialect: g.Dialects[dialectIndex], readsNumber: readsNumber(r.pattern)}
	compiled.line, compiled.before, compiled.one = &lazyPattern{expr: r.pattern}, lazy(r.above), lazy(r.each)
	compiled.dialectIndex = dialectIndex
	if r.next != "" {
		compiled.follows.Wakes = []int{slices.IndexFunc(g.Dialects, func(d *Dialect) bool { return d.part == r.next })}
	}

	number := len(g.rules)
	g.rules = append(g.rules, compiled)
	if r.opensIPS {
		g.IPSRule = number
	}
	if r.tags {
		g.TagRules.Add(number)
		return
	}
	if compiled.dialect.InProse && r.read != nil { // the last of them is the most general
		g.proseRule = number
	}
	if r.hint == "" {
		g.Unhinted[dialectIndex].Add(number)
		return
	}
	for _, literal := range r.hints() {
		g.Hints.Add(literal, r.also, number)
		if strings.IndexAny(literal, `'"`) > 0 {
			g.addCurledHints(literal)
		}
		if compiled.readsNumber {
			g.addTabbedHints(literal, r.also, number)
		}
	}
}

// addCurledHints allows for typographic quotes. They are no hint by themselves,
// since a compiler's messages are full of them.
func (g *Grammar) addCurledHints(literal string) {
	for _, quote := range "‘’“”" {
		g.Hints.AddUnowned(literal[:strings.IndexAny(literal, `'"`)] + string(quote))
	}
}

// addTabbedHints allows for a tab in place of any one blank, or of all.
func (g *Grammar) addTabbedHints(literal string, also byte, number int) {
	for i := range len(literal) {
		if literal[i] == ' ' {
			g.Hints.Add(literal[:i]+"\t"+literal[i+1:], also, number)
		}
	}
	if strings.Count(literal, " ") > 1 {
		g.Hints.Add(strings.ReplaceAll(literal, " ", "\t"), also, number)
	}
}

func readsNumber(expr string) bool {
	return slices.ContainsFunc([]string{"address", "elf}", "base}", "symoffset"}, func(name string) bool { return strings.Contains(expr, name) })
}

// Follows lists the dialects whose rules with no hint are tried after a line, as
// indexes into [Grammar.Dialects].
type Follows struct {
	Wakes []int
	// Prolongs are only kept on: dialects that extend the line's have their own lines among its.
	Prolongs []int
}

func (g *Grammar) followsRule(r *compiledRule) *Follows {
	if r.next != "" {
		return &r.follows
	}
	if r.announces {
		return &g.follows[r.dialectIndex][1]
	}
	return &g.follows[r.dialectIndex][0]
}

func (g *Grammar) followsOf(announces bool, dialectIndex int) (follows Follows) {
	for i, d := range g.Dialects {
		switch {
		case g.Unhinted[i] == nil:
		case i == dialectIndex, announces && d.Announced:
			follows.Wakes = append(follows.Wakes, i)
		case d.Extends == g.Dialects[dialectIndex].Name:
			follows.Prolongs = append(follows.Prolongs, i)
		}
	}
	return follows
}

// Traits returns those of the dialect with a name.
func (g *Grammar) Traits(name string) model.Traits { return g.traits[name] }
