// Package style checks the conventions of this repository that no linter has.
package style

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

// A reader takes an if or a switch for a question, and misses a step that is tucked into it.
func TestNoStepHidesInACondition(t *testing.T) {
	positions := token.NewFileSet()
	for _, path := range goFiles(t, filepath.Join("..", "..")) {
		file, err := parser.ParseFile(positions, path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range hiddenSteps(file) {
			t.Errorf("%s: put this step on a line of its own", positions.Position(step.Pos()))
		}
	}
}

func TestOnlyDeclarationsMayOpenACondition(t *testing.T) {
	for statement, want := range map[string]int{
		"if ok {}":                              0,
		"if x, ok := m[k]; ok {}":               0,
		"switch x := y.(type) {}":               0,
		"for i = 0; i < n; i++ {}":              0,
		"if x = f(); x {}":                      1,
		"if n += 2; n > 3 {}":                   1,
		"if n++; n > 3 {}":                      1,
		"if f(); ok {}":                         1,
		"if ok {} else if x = f(); x {}":        1,
		"switch x = f(); x {}":                  1,
		"switch f(); y.(type) {}":               1,
		"if f(); ok { switch n--; { case a: }}": 2,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+statement+"}", 0)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(hiddenSteps(file)); got != want {
			t.Errorf("%s: %d hidden steps, want %d", statement, got, want)
		}
	}
}

// hiddenSteps returns the first clauses of if and switch statements that do more than declare.
func hiddenSteps(file *ast.File) []ast.Stmt {
	var steps []ast.Stmt
	for node := range ast.Preorder(file) {
		var first ast.Stmt
		switch node := node.(type) {
		case *ast.IfStmt:
			first = node.Init
		case *ast.SwitchStmt:
			first = node.Init
		case *ast.TypeSwitchStmt:
			first = node.Init
		}
		if first != nil && !declares(first) {
			steps = append(steps, first)
		}
	}
	return steps
}

func declares(statement ast.Stmt) bool {
	assignment, ok := statement.(*ast.AssignStmt)
	return ok && assignment.Tok == token.DEFINE
}

// goFiles lists the Go files below root, apart from those in hidden folders.
func goFiles(t *testing.T, root string) []string {
	t.Helper()
	var paths []string
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != root && strings.HasPrefix(entry.Name(), "."):
			return filepath.SkipDir
		case !entry.IsDir() && filepath.Ext(path) == ".go":
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	if len(paths) == 0 {
		t.Fatalf("no Go files below %s", root)
	}
	return paths
}
