package names

import (
	"strings"

	"github.com/ianlancetaylor/demangle"

	"btfilt/resolve/internal/itanium"
)

const (
	// maxParsed bounds the bytes that the library's backtracking may read.
	maxParsed = 1 << 19
	// maxNodes bounds a walk of a syntax tree, whose branches can be shared.
	maxNodes = 1 << 17
)

// decodeCXX demangles a C++ symbol.
func decodeCXX(symbol string, style Style) (string, bool) {
	if style == Readable {
		if text, ok := itanium.Demangle(symbol); ok {
			return text, true
		}
	}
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
	// Empty packs print nothing, so the limit on length does not bound them.
	if isHuge(tree) {
		return "", false
	}
	return style.print(tree), true
}

// backtracksTooMuch guards against nested conversion operators (cv) to
// template parameters with arguments (T_I), each of which is parsed twice.
func backtracksTooMuch(symbol string) bool {
	depth := strings.Count(symbol, "cv")
	return depth > 0 && len(symbol) > maxParsed>>min(depth, strings.Count(symbol, "_I"))
}

func isHuge(tree demangle.AST) bool {
	nodes := 0
	tree.Traverse(func(demangle.AST) bool {
		nodes++
		return nodes <= maxNodes
	})
	return nodes > maxNodes
}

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
