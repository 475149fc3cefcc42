// Package pattern matches regular expressions against log lines, quickly.
//
// It takes regexp's syntax and gives regexp's answers, but works on bytes and
// backtracks over whole runs of a class. regexp needs over a microsecond to take
// a frame line apart, which is more than resolving the frame costs; see
// BenchmarkMatch. Backtracking is given a budget, so time stays linear.
package pattern

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"unicode"
)

type op uint8

const (
	opAccept op = iota
	opLiteral
	opRun    // min to max bytes of a class
	opEither // next, or failing that, other
	opMark   // record the position as a boundary of a group
	opBegin
	opEnd
	opBoundary
)

type class [256]bool

type node struct {
	op          op
	lazy        bool
	anyByte     bool // the class is all bytes
	follower    int  // the one byte that can follow a run, or -1
	min, max    int
	boundary    int // twice the group's index, plus one for its end
	literal     string
	class       *class // of a run; of a choice, the bytes that next can start with, if it needs one
	next, other *node
}

// A Pattern is a compiled regular expression. It is safe for concurrent use.
type Pattern struct {
	start    *node
	first    class // bytes that can start a match after the beginning of the text
	anchored bool  // there are none
}

// MustCompile compiles expr, and panics if it is wrong. The named group for
// which indexOf returns n is reported in spans[n]. Classes may only tell ASCII
// characters apart.
func MustCompile(expr string, indexOf func(name string) int) *Pattern {
	tree, err := syntax.Parse(expr, syntax.Perl|syntax.DotNL)
	if err != nil {
		panic(err)
	}
	p := &Pattern{start: compiler{indexOf}.compile(tree, &node{op: opAccept})}
	p.first.addFirst(p.start, map[*node]bool{})
	p.start.findGuards(map[*node]bool{})
	p.anchored = p.first == class{}
	return p
}

type compiler struct{ indexOf func(string) int }

// compile returns nodes that match re and then go on to next.
func (c compiler) compile(re *syntax.Regexp, next *node) *node {
	if set := classOf(re); set != nil && (re.Op != syntax.OpLiteral || re.Flags&syntax.FoldCase != 0) {
		return newRun(set, 1, 1, false, next)
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			return &node{op: opLiteral, literal: string(re.Rune), next: next}
		}
		for _, r := range slices.Backward(re.Rune) {
			next = c.compile(&syntax.Regexp{Op: re.Op, Flags: re.Flags, Rune: []rune{r}}, next)
		}
		return next
	case syntax.OpBeginText:
		return &node{op: opBegin, next: next}
	case syntax.OpEndText:
		return &node{op: opEnd, next: next}
	case syntax.OpWordBoundary:
		return &node{op: opBoundary, next: next}
	case syntax.OpCapture:
		if re.Name == "" {
			return c.compile(re.Sub[0], next)
		}
		boundary := 2 * c.indexOf(re.Name)
		end := &node{op: opMark, boundary: boundary + 1, next: next}
		return &node{op: opMark, boundary: boundary, next: c.compile(re.Sub[0], end)}
	case syntax.OpConcat:
		for _, sub := range slices.Backward(re.Sub) {
			next = c.compile(sub, next)
		}
		return next
	case syntax.OpAlternate:
		choice := c.compile(re.Sub[len(re.Sub)-1], next)
		for i := len(re.Sub) - 2; i >= 0; i-- {
			choice = &node{op: opEither, next: c.compile(re.Sub[i], next), other: choice}
		}
		return choice
	case syntax.OpQuest:
		return c.repeat(re, 0, 1, next)
	case syntax.OpStar:
		return c.repeat(re, 0, -1, next)
	case syntax.OpPlus:
		return c.repeat(re, 1, -1, next)
	case syntax.OpRepeat:
		return c.repeat(re, re.Min, re.Max, next)
	}
	panic(fmt.Sprintf("pattern: %v is not supported", re))
}

// repeat compiles least to most repetitions; a negative most means no limit.
func (c compiler) repeat(re *syntax.Regexp, least, most int, next *node) *node {
	body, lazy := re.Sub[0], re.Flags&syntax.NonGreedy != 0
	if set := classOf(body); set != nil {
		if most < 0 {
			most = 1 << 30
		}
		return newRun(set, least, most, lazy, next)
	}
	optional := func(again *node) node {
		if lazy {
			return node{op: opEither, next: next, other: again}
		}
		return node{op: opEither, next: again, other: next}
	}
	rest := next
	if most < 0 {
		rest = new(node)
		*rest = optional(c.compile(body, rest))
	}
	for range most - least {
		rest = new(optional(c.compile(body, rest)))
	}
	for range least {
		rest = c.compile(body, rest)
	}
	return rest
}

func newRun(set *class, least, most int, lazy bool, next *node) *node {
	n := &node{op: opRun, class: set, min: least, max: most, lazy: lazy, next: next, follower: -1}
	n.anyByte = !slices.Contains(set[:], false)
	for next.op == opMark {
		next = next.next
	}
	if next.op == opLiteral {
		n.follower = int(next.literal[0])
	}
	return n
}

// classOf returns the bytes that re matches, if it matches exactly one.
func classOf(re *syntax.Regexp) *class {
	var ranges []rune
	switch {
	case re.Op == syntax.OpAnyChar:
		ranges = []rune{0, unicode.MaxRune}
	case re.Op == syntax.OpCharClass:
		ranges = re.Rune
	case re.Op != syntax.OpLiteral || len(re.Rune) != 1 || re.Rune[0] > unicode.MaxASCII:
		return nil
	case re.Flags&syntax.FoldCase != 0:
		upper, lower := unicode.ToUpper(re.Rune[0]), unicode.ToLower(re.Rune[0])
		ranges = []rune{upper, upper, lower, lower}
	default:
		ranges = []rune{re.Rune[0], re.Rune[0]}
	}
	set := new(class)
	for ; len(ranges) > 0; ranges = ranges[2:] {
		for b := ranges[0]; b <= min(ranges[1], 0xff); b++ {
			set[b] = true
		}
	}
	return set
}

func (set *class) addFirst(n *node, seen map[*node]bool) {
	for ; !seen[n]; n = n.next {
		seen[n] = true
		switch n.op {
		case opBegin, opEnd: // the one is tried anyway, and no byte follows the other
			return
		case opLiteral:
			set[n.literal[0]] = true
			return
		case opRun:
			for b, in := range n.class {
				set[b] = set[b] || in
			}
			if n.min > 0 {
				return
			}
		case opEither:
			set.addFirst(n.other, seen)
		case opAccept:
			panic("pattern: it can match nothing at all")
		case opMark, opBoundary:
		}
	}
}

// findGuards lets each choice pass over a branch by its first byte, which a long list of prefixes needs.
func (n *node) findGuards(seen map[*node]bool) {
	for ; n != nil && !seen[n]; n = n.next {
		seen[n] = true
		if n.op != opEither {
			continue
		}
		if n.next.needsByte(map[*node]bool{}) {
			n.class = new(class)
			n.class.addFirst(n.next, map[*node]bool{})
		}
		n.other.findGuards(seen)
	}
}

// needsByte reports whether every match from n on starts by taking a byte.
func (n *node) needsByte(seen map[*node]bool) bool {
	for ; !seen[n]; n = n.next {
		seen[n] = true
		switch {
		case n.op == opLiteral, n.op == opRun && n.min > 0:
			return true
		case n.op == opAccept, n.op == opBegin, n.op == opEnd, n.op == opEither && !n.other.needsByte(seen):
			return false
		}
	}
	return true
}
