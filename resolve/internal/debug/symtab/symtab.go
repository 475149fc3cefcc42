// Package symtab names addresses from an image's symbol tables, and finds the
// address of a name.
package symtab

import (
	"cmp"
	"hash/maphash"
	"slices"
	"sort"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// A Table merges the code symbols of files that describe one object.
type Table struct {
	tables  []image.SymbolTable
	symbols []symbol // by address
	full    bool     // it has local symbols too

	// Built on first use; they hold indexes into symbols.
	byName          map[uint64][]int32 // by hash, so that no name is copied
	spellsOtherwise bool
	seed            maphash.Seed
	byPageOffset    map[source.Address][]int32
	searched        map[string][]source.Range // by demangled name
}

type symbol struct {
	source.Range
	name     image.NameIndex
	table    uint8
	exported bool
	sized    bool
}

// New indexes tables. Full says that they have local symbols too.
func New(tables []image.SymbolTable, full bool) *Table {
	t := &Table{tables: tables, full: full}
	for i, table := range tables {
		t.symbols = slices.Grow(t.symbols, table.Len())
		for s := range table.Symbols() {
			t.symbols = append(t.symbols, symbol{Range: s.Range, name: s.Name, table: uint8(i), exported: s.Exported, sized: s.Sized})
		}
	}
	source.Sort(t.symbols, func(s *symbol) source.Address { return s.Start })
	t.limitUnsized()
	return t
}

// limitUnsized ends each symbol of size 0 at the next symbol.
func (t *Table) limitUnsized() {
	next := ^source.Address(0)
	for i := range slices.Backward(t.symbols) {
		s := &t.symbols[i]
		if i+1 < len(t.symbols) && t.symbols[i+1].Start > s.Start {
			next = t.symbols[i+1].Start
		}
		if !s.sized {
			s.End = min(s.End, next)
		}
	}
}

func (t *Table) name(s symbol) []byte { return t.tables[s.table].Name(s.name) }

// covering returns the aliases of the function that holds a. A function with a
// size beats a label inside it.
func (t *Table) covering(a source.Address) (aliases []symbol) {
	const lookBack = 64
	after := sort.Search(len(t.symbols), func(i int) bool { return t.symbols[i].Start > a })
	for _, s := range slices.Backward(t.symbols[max(0, after-lookBack):after]) {
		switch {
		case len(aliases) > 0 && aliases[0].sized && s.Start != aliases[0].Start:
			return aliases
		case !s.Contains(a):
		case len(aliases) == 0 || s.sized && !aliases[0].sized:
			aliases = append(aliases[:0], s)
		case s.sized == aliases[0].sized:
			aliases = append(aliases, s)
		}
	}
	return aliases
}

// IsEntry reports whether a function starts at a.
func (t *Table) IsEntry(a source.Address) bool {
	_, found := slices.BinarySearchFunc(t.symbols, a, func(s symbol, a source.Address) int { return cmp.Compare(s.Start, a) })
	return found
}

// IsEnd reports whether a function can end at a. One that has no size can end anywhere.
func (t *Table) IsEnd(a source.Address) bool {
	return slices.ContainsFunc(t.covering(a-1), func(s symbol) bool { return s.End == a || !s.sized })
}

// StartOf returns the start of the function that holds a.
func (t *Table) StartOf(a source.Address) (source.Address, bool) {
	aliases := t.covering(a)
	if len(aliases) == 0 {
		return 0, false
	}
	return aliases[0].Start, true
}
