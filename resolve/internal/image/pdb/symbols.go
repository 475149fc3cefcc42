package pdb

import (
	"iter"

	"btfilt/resolve/internal/debug/pdb"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/pe"
)

func (f *file) SymbolTables() []image.SymbolTable { return []image.SymbolTable{publics{f}} }

func (f *file) HasFullSymbols() bool { return f.contents.PublicCount() > 0 }

// publics are the names that the linker saw. A name's index is its public's.
type publics struct{ *file }

func (t publics) Len() int { return t.contents.PublicCount() }

func (t publics) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		for i, span := range t.contents.Publics() {
			if !yield(image.Symbol{Range: t.rangeOf(span), Name: image.NameIndex(i), Exported: true}) {
				return
			}
		}
	}
}

func (t publics) Name(i image.NameIndex) []byte {
	name := t.contents.PublicName(int(i))
	if t.isX86() {
		return pe.WithoutX86Decoration(name)
	}
	return name
}

// functions are those that have records, static ones too.
type functions struct {
	*file
	all []pdb.Function
}

func (t functions) Len() int { return len(t.all) }

func (t functions) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		for i, function := range t.all {
			if !yield(image.Symbol{Range: t.rangeOf(function.Code), Name: image.NameIndex(i), Sized: true}) {
				return
			}
		}
	}
}

func (t functions) Name(i image.NameIndex) []byte { return t.all[i].Name }
