package symtab

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/source"
)

// Named returns the distinct functions whose symbol is exactly name.
func (t *Table) Named(name string) []source.Range {
	if t.byName == nil {
		t.byName = make(map[uint64][]int32, len(t.symbols))
		t.seed = maphash.MakeSeed()
		for i, s := range t.symbols {
			hash := maphash.Bytes(t.seed, t.name(s))
			t.spellsOtherwise = t.spellsOtherwise || isSpelledOtherwise(t.name(s))
			t.byName[hash] = append(t.byName[hash], int32(i))
		}
	}
	return t.ranges(t.byName[maphash.String(t.seed, name)], func(s symbol) bool { return string(t.name(s)) == name })
}

// NamedAtPageOffset returns the distinct functions that start at the given
// offset into a page and that a log could call name, demangled or not. Knowing
// the offset spares reading, let alone demangling, nearly every name.
func (t *Table) NamedAtPageOffset(name string, offset source.Address) []source.Range {
	if t.byPageOffset == nil {
		t.byPageOffset = map[source.Address][]int32{}
		for i, s := range t.symbols {
			t.byPageOffset[s.Start%source.PageSize] = append(t.byPageOffset[s.Start%source.PageSize], int32(i))
		}
	}
	nearby := t.byPageOffset[offset%source.PageSize]
	found := t.ranges(nearby, func(s symbol) bool { return string(t.name(s)) == name })
	mayBeDemangled := strings.ContainsAny(name, ":(") || slices.ContainsFunc(nearby, func(i int32) bool { return isSpelledOtherwise(t.name(t.symbols[i])) })
	if len(found) > 0 || !mayBeDemangled {
		return found
	}
	return t.ranges(nearby, t.demanglesTo(name))
}

// NamedInLog is like [Table.Named], for a name that a log may have demangled. That
// takes a search of every symbol, so only the first few such names are answered.
func (t *Table) NamedInLog(name string) []source.Range {
	const maxSearches = 256
	found := t.Named(name)
	if len(found) > 0 || !strings.ContainsAny(name, ":(") && !t.spellsOtherwise {
		return found
	}
	found, searched := t.searched[name]
	if !searched && len(t.searched) < maxSearches {
		all := make([]int32, len(t.symbols))
		for i := range all {
			all[i] = int32(i)
		}
		found = t.ranges(all, t.demanglesTo(name))
		if t.searched == nil {
			t.searched = map[string][]source.Range{}
		}
		t.searched[name] = found
	}
	return slices.Clone(found)
}

// isSpelledOtherwise is for symbols that a log can spell otherwise, though its name does not look
// demangled. Windows prints "?validate@@YAHH@Z" as plain as a C function, and Breakpad's
// symbol for a logged "_Z8validatei" is "validate(int)".
func isSpelledOtherwise(name []byte) bool {
	return bytes.HasPrefix(name, []byte("?")) || bytes.HasSuffix(name, []byte(")")) || bytes.HasSuffix(name, []byte(") const"))
}

// demanglesTo compares short forms, since demanglers differ in spacing and abbreviations.
func (t *Table) demanglesTo(name string) func(symbol) bool {
	short := names.Function(name, names.Short)
	last := []byte(identifier(short))
	return func(s symbol) bool {
		mangled := t.name(s)
		return bytes.Contains(mangled, last) && names.Function(string(mangled), names.Short) == short
	}
}

func (t *Table) ranges(indexes []int32, wanted func(symbol) bool) (found []source.Range) {
	for _, i := range indexes {
		if s := t.symbols[i]; wanted(s) {
			found = append(found, s.Range)
		}
	}
	return slices.CompactFunc(found, func(a, b source.Range) bool { return a.Start == b.Start })
}

// An Agreement says whether the symbols bear out a name that a log gives an address.
type Agreement int

// Tables that lack local symbols, and names that mangling disguises, leave it open.
const (
	Open Agreement = iota
	Agrees
	Differs
)

// Compare holds a logged name against the symbols of the function that holds a.
func (t *Table) Compare(a source.Address, name string) Agreement {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_:"
	name = strings.TrimSuffix(name, "()")
	word := identifier(name)
	aliases := t.covering(a)
	switch {
	case word == "" || strings.Trim(name, plain) != "" || len(aliases) == 0:
		return Open
	case slices.ContainsFunc(aliases, func(s symbol) bool { return strings.Contains(string(t.name(s)), word) }):
		return Agrees
	case strings.HasPrefix(name, "std::"):
		return Open
	case !t.full && (!aliases[0].sized || strings.HasPrefix(name, "_")):
		// The table lacks what follows a label, and local aliases such as __GI_raise.
		return Open
	}
	return Differs
}
