package names

import (
	"math"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// The library expands parameter packs while it parses, where no limit on output
// applies. Each expansion copies its pattern once for every element, so nested
// ones take exponential time and memory.

// maxExpanded bounds the nodes that expanding a name's packs may visit.
const maxExpanded = 1 << 20

// expandsTooMuch reports whether parsing a symbol could pass that bound.
func expandsTooMuch(symbol string, options []demangle.Option) bool {
	count := 0
	for at := nextExpansion(symbol, 0); at >= 0; at = nextExpansion(symbol, at+2) {
		count++
	}
	// At worst the text is shared evenly between the packs and the pattern.
	parts := float64(count + 1)
	if count == 0 || math.Pow(max(2, float64(len(symbol))/parts), parts) <= maxExpanded {
		return false
	}
	tree, err := demangle.ToAST(disarmExpansions(symbol), options...)
	if err != nil {
		return true
	}
	return expansions{}.costOf(tree).nodes > maxExpanded
}

// nextExpansion returns the index of the next Dp (in a type) or sp (in an
// expression) whose pattern could hold a pack, or -1.
func nextExpansion(symbol string, from int) int {
	for at := from + 1; at+2 < len(symbol); at++ {
		found := strings.IndexByte(symbol[at:len(symbol)-2], 'p')
		if found < 0 {
			break
		}
		at += found
		before, after := symbol[at-1], symbol[at+1]
		if before == 'D' && (!isLower(after) || after == 'r' || after == 'u') || before == 's' && !inWord(symbol, at-1) {
			return at - 1
		}
	}
	return -1
}

// inWord recognises the "sp" of most words, which no expression follows.
func inWord(symbol string, at int) bool {
	const expressions = " aa ad an at aw az cc cl cm co cp cv da dc de di dl dn ds dt dv dx eo eq fl fp fr ge gs gt il ix le li ls lt " +
		"mc mi ml mm na ne ng nt nw nx on oo or pl pm pp ps pt qu rc rm rq rs sc so sp sr ss st sy sz te ti tl tw "
	code := symbol[at+2 : at+4]
	return isLower(code[0]) && isLower(code[1]) && code[0] != 'u' && !strings.Contains(expressions, code)
}

// disarmExpansions turns expansions into complex types and unary plus, which have
// the same grammar and are referred back to alike, but are left as they are.
func disarmExpansions(symbol string) string {
	var out strings.Builder
	done := 0
	for at := nextExpansion(symbol, 0); at >= 0; at = nextExpansion(symbol, done) {
		out.WriteString(symbol[done:at])
		if symbol[at] == 'D' {
			out.WriteString("C")
		} else {
			out.WriteString("ps")
		}
		done = at + 2
	}
	return out.String() + symbol[done:]
}

// expansions remembers the cost of each node of a disarmed tree.
type expansions map[demangle.AST]cost

type cost struct {
	nodes      int // once expanded, up to just past maxExpanded
	widestPack int
}

func (known expansions) costOf(node demangle.AST) cost {
	c, seen := known[node]
	if seen {
		return c
	}
	c = cost{nodes: 1, widestPack: 1}
	known[node] = c // a tree can have cycles
	node.Traverse(func(child demangle.AST) bool {
		if child != node {
			below := known.costOf(child)
			c = cost{min(c.nodes+below.nodes, maxExpanded+1), max(c.widestPack, below.widestPack)}
		}
		return child == node
	})
	if pack, ok := node.(*demangle.ArgumentPack); ok {
		c.widestPack = max(c.widestPack, len(pack.Args))
	} else if isDisarmed(node) {
		c.nodes = int(min(int64(c.nodes)*int64(c.widestPack), maxExpanded+1))
	}
	known[node] = c
	return c
}

func isDisarmed(node demangle.AST) bool {
	switch node := node.(type) {
	case *demangle.ComplexType:
		return true
	case *demangle.Unary:
		operator, ok := node.Op.(*demangle.Operator)
		return ok && operator.Name == "+"
	}
	return false
}
