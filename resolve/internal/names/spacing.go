package names

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// print spells a syntax tree that is not huge, and may change it.
func (s Style) print(tree demangle.AST) string {
	if s != Verbose {
		return demangle.ASTToString(tree, s.options()...)
	}
	// c++filt writes >> and not > > if an empty pack stands between them. A
	// last argument that is cut out afterwards has the same effect.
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
