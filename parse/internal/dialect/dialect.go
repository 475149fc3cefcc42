// Package dialect describes how programs print backtraces. A dialect is a list
// of rules, and a rule turns one line into events. Nothing here knows of earlier
// events or can touch a report; that is for package assemble.
//
// To add a dialect, write a function like [boost] in a file of its own, and
// list it in [all].
package dialect

import (
	"cmp"
	"strings"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/roster"
)

// A Dialect is one producer's way of printing traces.
type Dialect struct {
	Name string
	// Extends names the dialect whose frames can stand among this one's.
	Extends string
	Traits  model.Traits

	// Position is that of its frames. With FirstExact, a trace's first is exact.
	Position   model.Position
	FirstExact bool
	// ManyStacks says that the stacks after a heading all belong to its report.
	ManyStacks bool
	// OutermostFirst says that it prints a stack's callers before their callees.
	OutermostFirst bool
	// Decorated says that programs take its lines into layouts of their own.
	Decorated bool
	// Imitated says that programs print its heading above stacks of their own.
	Imitated bool
	// RepeatsNumbers says that all frames can have the same number.
	RepeatsNumbers bool
	// PrintsTwice says that one of its stacks can follow itself, with no heading.
	PrintsTwice bool
	// InProse says that its headings are any program's words, so that a
	// dialect's own heading for the same crash takes over from them.
	InProse bool
	// Quotes says that between its heading and its stacks it quotes what else was said of the crash.
	Quotes bool
	// HandsOn says that its handler raises the signal again, for an earlier one to report.
	HandsOn bool
	// MapFollows says that it prints a memory map after its traces.
	MapFollows bool
	// EndsWithCommand says that the last name in a counted stack that has no keys is no frame, but the process's.
	EndsWithCommand bool
	// NotCrash says that its traces are not failures.
	NotCrash bool
	// JoinsCrash says that they are all the same, below the heading of one.
	JoinsCrash bool
	// Announced says that its rules with no hint are also tried after a line
	// such as "Backtrace:".
	Announced bool
	// Window is for how many lines after a match those rules are tried, if not the usual few.
	Window int
	// Opening is for how many lines at the start of a log the rules with no
	// hint are tried.
	Opening int

	// part is a name by which rules can lead to it, for a producer that takes several dialects.
	part string
	// runner is set if it tells of tests.
	runner roster.Runner
	// kind is that of a frame that has only an {address}.
	kind model.Kind
	// object stands in where a frame names none.
	object string
	// furniture, if set, matches the lines that stand around any of its stacks.
	furniture *lazyPattern
	rules     []rule
}

// IsFurniture reports whether a line is a piece of a stack's surroundings, and so no title.
func (d *Dialect) IsFurniture(line []byte) bool {
	return d.furniture != nil && new(captures).find(d.furniture, line)
}

// Family is shared by the dialects whose frames can stand in one trace.
func (d *Dialect) Family() string { return cmp.Or(d.Extends, d.Name) }

// A rule recognises one kind of line.
type rule struct {
	// hint is text that the line must hold, or several such split by |; \| is a bar. Only
	// then is the pattern tried. A rule with no hint is tried on the few lines
	// after another rule of its dialect has matched.
	hint string
	// also, if set, is a byte that the line must hold besides a common hint.
	also byte
	// pattern is a regular expression with {fields}, whose names say what the
	// numbers mean. It sees no colour, known prefix or trailing blanks.
	pattern string
	// read, if set, stands in for a pattern, and yields events itself.
	read func(*match) bool
	// above, if set, must match the line before, and supplies more fields.
	above string
	// each, if set, is matched again and again within {list}, once per frame.
	each string
	// do yields the line's events. The default is [addFrame].
	do action
	// announces marks a line such as "Backtrace:", after which the shapes that
	// are too plain to be trusted elsewhere count as frames.
	announces bool
	// next, if set, is the part whose rules with no hint are tried after the line, in place of its own dialect's.
	next string
	// fallback marks a loose pattern, which is tried after all that are not.
	fallback bool
	// leads marks a rule for the start of a line, whose rest can be any other rule's.
	leads bool
	// records marks a rule for JSON objects, which no other rule sees whole.
	records bool
	// tags marks a rule for the tags of a JUnit report. It has no hint, is tried on
	// each of them, and sees nothing else.
	tags bool
	// opensIPS marks the rule with no pattern whose hints can start an .ips report.
	opensIPS bool
	// numbers marks a rule with no pattern, whose line is read as an unlisted layout.
	numbers bool

	// For headings: the kind of crash, unless the line has a {crash}, and the
	// setting that prints a stack. For a heap's entry: what records its totals.
	crash, advice string
}

// hints returns the alternatives of its hint.
func (r *rule) hints() []string {
	const bar = "\n" // no line holds one
	hints := strings.Split(strings.ReplaceAll(r.hint, `\|`, bar), "|")
	for i := range hints {
		hints[i] = strings.ReplaceAll(hints[i], bar, "|")
	}
	return hints
}

// An action yields the events of a line that a rule has matched.
type action func(*match)

// ignore is for a line that only turns on rules with no hint.
func ignore(*match) {}

// inOrder does one action and then another.
func inOrder(first, second action) action {
	return func(m *match) {
		first(m)
		second(m)
	}
}
