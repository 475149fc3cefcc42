package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// An onlyImport serves one package, whichever is asked for.
type onlyImport struct{ pkg *types.Package }

func (o onlyImport) Import(string) (*types.Package, error) { return o.pkg, nil }

func compile(t *testing.T, path, source string, imported *types.Package) *types.Package {
	t.Helper()
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, path, source, 0)
	if err != nil {
		t.Fatal(err)
	}
	config := types.Config{Importer: onlyImport{imported}}
	pkg, err := config.Check(path, files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}

// featuresOf lists those of a package p, which may import an internal one.
func featuresOf(t *testing.T, declarations string) []string {
	t.Helper()
	model := compile(t, "btfilt/internal/model", `package model
		type Kind uint8
		type Frame struct{ Kind Kind }
		func (*Frame) Is(Kind) bool`, nil)
	return features([]*types.Package{compile(t, "btfilt/p", "package p; "+declarations, model)})
}

func TestChanges(t *testing.T) {
	const frame = "type Kind uint8; type Frame struct{ Kind Kind }; func (*Frame) Is(Kind) bool; func Top() []Frame"
	for _, c := range []struct {
		name, before, after string
		broken              []string
	}{
		{"more of everything", "type T struct{ A int }", "type T struct{ B, A int }; func (T) M(); func F(); const C = 1", nil},
		{"unexported changes", "type T struct{ a int }; func (T) m(); func f()", "type T struct{ b bool }", nil},
		{"a renamed parameter", "func F(a []byte) (n int)", "func F(b []uint8) int", nil},
		{"a method that no longer needs a pointer", "type T int; func (*T) M()", "type T int; func (T) M()", nil},
		{"types moved behind aliases", frame, `import "model"; type Kind = model.Kind; type Frame = model.Frame; func Top() []model.Frame`, nil},
		{"a second alias", frame, `import "model"; type Class = Kind; type Kind = model.Kind; type Frame = model.Frame; func Top() []Frame`, nil},

		{"a removed function", "func F()", "", []string{"p.F: func()"}},
		{"a changed result", "func F() (int, error)", "func F() int", []string{"p.F: func() (int, error)"}},
		{"a slice for a variadic", "func F(...int)", "func F([]int)", []string{"p.F: func(...int)"}},
		{"a narrowed constraint", "func F[T any](T) {}", "func F[T comparable](T) {}", []string{"p.F: func[T any](T)"}},
		{"a channel turned round", "var V map[int]<-chan *[2]int", "var V map[int]chan<- *[2]int", []string{"p.V: var map[int]<-chan *[2]int"}},
		{"a renumbered constant", "const (A = iota; B)", "const (A = iota; N; B)", []string{"p.B: const untyped int = 1"}},
		{"a widened type", "type T uint8", "type T uint16", []string{"p.T: type uint8"}},
		{"two types made one", "type T int; type U int", "type T int; type U = T", []string{"p.U: comparable", "p.U: type int"}},
		{"a removed field", "type T struct{ A, B int }", "type T struct{ A int }", []string{"p.T.B: field int"}},
		{
			"a field removed behind an alias", "type Kind uint8; type Frame struct{ Kind Kind; Line int }",
			`import "model"; type Kind = model.Kind; type Frame = model.Frame`, []string{"p.Frame.Line: field int"},
		},
		{"a field that literals cannot name", "type T struct{ A int }", "type t struct{ A int }; type T struct{ t }", []string{"p.T.A: field int"}},
		{"a removed promoted field", "type t struct{ A int }; type T struct{ t }", "type T struct{}", []string{"p.T.A: promoted field int"}},
		{"a field no longer embedded", "type E int; type T struct{ E }", "type E int; type T struct{ E E }", []string{"p.T.E: embedded field p.E"}},
		{"a struct that cannot be compared", "type T struct{}", "type T struct{ a []int }", []string{"p.T: comparable"}},
		{"a method that needs a pointer", "type T int; func (T) M()", "type T int; func (*T) M()", []string{"p.T.M: method of a value, func()"}},
		{"a grown interface", "type I interface{ M() }", "type I interface{ M(); n() }", []string{"p.I: type interface of only M"}},
		{"a changed interface", "type I interface{ M() }", "type I interface{ M(int) }", []string{"p.I.M: method of a value, func()"}},
	} {
		broken := without(featuresOf(t, c.before), featuresOf(t, c.after))
		if diff := cmp.Diff(c.broken, broken, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
	}
}
