package names

// This file and workarounds_rust.go hold every workaround for github.com/ianlancetaylor/demangle,
// each under a name that needs it. TestLibraryStillNeedsItsWorkarounds fails when a
// new version spells one of them rightly, so that the workaround can go.

import (
	"math"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// decodeCXXByLibrary demangles a C++ symbol, with the workarounds below.
func decodeCXXByLibrary(symbol string, style Style) (string, bool) {
	options := style.options()
	if backtracksTooMuch(symbol) || expandsTooMuch(symbol, options) {
		return "", false
	}
	if text, ok := decodeDependentScopes(symbol, style); ok {
		return text, true
	}
	tree, err := demangle.ToAST(symbol, options...)
	if err != nil {
		return "", false
	}
	if !strings.Contains(symbol, "JE") && !strings.Contains(symbol, "IE") {
		return demangle.ASTToString(tree, options...), true
	}
	if isHuge(tree) {
		return "", false
	}
	return style.print(tree), true
}

// decodeRustByLibrary demangles a Rust symbol in the v0 mangling. The older one
// goes to [decodeLegacyRust], because the library drops an identifier's first
// underscore and leaves escapes beyond ASCII undecoded:
//
//	_ZN3std7__start17hc6515c342b552c40E
//	_ZN3app13gr$uf6$$udf$e17hc6515c342b552c40E
func decodeRustByLibrary(symbol string, style Style) (string, bool) {
	text, err := demangle.ToString(separateEmptyNames(symbol), style.options()...)
	return text, err == nil
}

// Panics: _ZZ1fvENcvUlT_E_clIiEEDaS_
//
// The library lets its internal errors through as panics.

// ignorePanic, when deferred, makes a function that panics return zero values.
func ignorePanic() { _ = recover() }

// Backtracking: _ZN1AcvT_IN1AcvT_IiEEEEv, nested 60 deep and not 2
//
// A conversion operator (cv) to a template parameter with arguments (T_I) is
// parsed twice, so nested ones take exponential time.

// maxParsed bounds the bytes that the library's backtracking may read.
const maxParsed = 1 << 19

func backtracksTooMuch(symbol string) bool {
	depth := strings.Count(symbol, "cv")
	return depth > 0 && len(symbol) > maxParsed>>min(depth, strings.Count(symbol, "_I"))
}

// Empty packs: _Z1fIJEEvZ1fIJT_T_EEvZ1fIJTL0__TL0__EEviE1AE1A, nested 60 deep and not 2
//
// They print nothing, so the library's limit on length does not bound the time
// that printing them takes.

// maxNodes bounds a walk of a syntax tree, whose branches can be shared.
const maxNodes = 1 << 17

func isHuge(tree demangle.AST) bool {
	nodes := 0
	tree.Traverse(func(demangle.AST) bool {
		nodes++
		return nodes <= maxNodes
	})
	return nodes > maxNodes
}

// Pack expansions: _Z1fIJiiEJiiEEvDp1AIT_Dp1AIT_T0_EE, nested 40 deep and not 2
//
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

// Dependent scopes: _Z1fIiEN1eIXsr1tIT_EE1vEE1tERS1_ (Clang), _Z1fIiEN1eIXsr1tIT_E1vEE1tERS2_ (GCC)
//
// The library miscounts back references in a dependent scope, such as the
// is_enum<T>::value of an enable_if, which gives later parameters the wrong
// types. The scope's code, sr, is therefore swapped for expressions that have
// the same grammar and are counted correctly, and swapped back in the tree.

const (
	// scopeMark is the name of a made-up unary operator that tags a swap.
	scopeMark = "\x00"
	// asLevels reads "sr LEVEL... E NAME" as LEVEL(LEVEL...).NAME. Levels are
	// not referred back to. Clang writes this form.
	asLevels = "v11" + scopeMark + "dtcl"
	// asType reads "sr TYPE NAME" as static_cast<TYPE>(NAME). GCC writes this form.
	asType = "v11" + scopeMark + "sc"
)

// decodeDependentScopes demangles a symbol that has a dependent scope. Like
// c++filt, it tries Clang's form and then GCC's.
func decodeDependentScopes(symbol string, style Style) (string, bool) {
	for _, form := range []string{asLevels, asType} {
		swapped, ok := swapScopes(symbol, form)
		if !ok {
			break
		}
		tree, err := demangle.ToAST(swapped, style.options()...)
		if err != nil || isHuge(tree) {
			continue
		}
		if restored := tree.Copy(restoreScope, func(demangle.AST) bool { return false }); restored != nil {
			// A mark that remains came from an "sr" inside an identifier.
			if text := style.print(restored); !strings.Contains(text, scopeMark) {
				return text, true
			}
		}
	}
	return "", false
}

// swapScopes replaces each sr that the library would miscount, using form
// where the scope begins with an identifier. It reports whether there was one.
func swapScopes(symbol, form string) (string, bool) {
	var out strings.Builder
	done := 0
	for next := 0; ; {
		found := strings.Index(symbol[next:], "sr")
		next += found + len("sr")
		if found < 0 || next == len(symbol) {
			break
		}
		swap := form
		if symbol[next] == 'N' {
			swap = asType
		} else if !isDigit(symbol[next]) {
			continue
		}
		out.WriteString(symbol[done : next-len("sr")])
		out.WriteString(swap)
		done = next
	}
	return out.String() + symbol[done:], done > 0
}

// restoreScope returns the scoped name that node stands in for, or else nil.
func restoreScope(node demangle.AST) demangle.AST {
	tag, ok := node.(*demangle.Unary)
	if !ok {
		return nil
	}
	operator, isOperator := tag.Op.(*demangle.Operator)
	swap, isBinary := tag.Expr.(*demangle.Binary)
	if !isOperator || !isBinary || operator.Name != scopeMark {
		return nil
	}
	scope := swap.Left
	if call, ok := scope.(*demangle.Binary); ok {
		scope = call.Left
		if levels, ok := call.Right.(*demangle.ExprList); ok {
			for _, level := range levels.Exprs {
				scope = &demangle.Qualified{Scope: scope, Name: level}
			}
		}
	}
	return &demangle.Qualified{Scope: scope, Name: swap.Right}
}

// Closing brackets: _Z1f1AI1BIiEJEE
//
// c++filt writes >> and not > > if an empty pack stands between them, and the
// library does not. A last argument that is cut out afterwards has that effect.

// print spells a syntax tree that is not huge, and may change it.
func (s Style) print(tree demangle.AST) string {
	if s != Verbose {
		return demangle.ASTToString(tree, s.options()...)
	}
	const filler = "\x01"
	tree.Traverse(func(node demangle.AST) bool {
		if t, ok := node.(*demangle.Template); ok && endsInEmptyPack(t.Args) {
			t.Args = append(slices.Clip(t.Args), &demangle.Name{Name: filler})
		}
		return true
	})
	return strings.ReplaceAll(cut(demangle.ASTToString(tree, s.options()...)), ", "+filler, "")
}

// endsInEmptyPack reports whether the last of the arguments prints nothing,
// although another does.
func endsInEmptyPack(args []demangle.AST) bool {
	return len(args) > 1 && isEmptyPack(args[len(args)-1]) && !allEmptyPacks(args)
}

func allEmptyPacks(args []demangle.AST) bool {
	return !slices.ContainsFunc(args, func(arg demangle.AST) bool { return !isEmptyPack(arg) })
}

func isEmptyPack(arg demangle.AST) bool {
	switch arg := arg.(type) {
	case *demangle.ArgumentPack:
		return allEmptyPacks(arg.Args)
	case *demangle.ExprList:
		return len(arg.Exprs) == 0
	case *demangle.PackExpansion:
		return arg.Pack != nil && isEmptyPack(arg.Base)
	}
	return false
}
