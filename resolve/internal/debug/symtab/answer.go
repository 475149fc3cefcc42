package symtab

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/source"
)

// Helps reports whether a symbol could add to q, so that a caller can put off
// building a Table.
func Helps(q *source.Query) bool {
	if len(q.Chain) == 0 {
		return true
	}
	outer := q.Chain[len(q.Chain)-1]
	if q.HasSymbol && outer.Function != "" {
		return false // its source knew the function's start too
	}
	return outer.Function == "" || q.Chain[0].Line == 0 || q.Plain || isInternalAlias(outer.Function)
}

// isInternalAlias recognises names such as glibc's __GI_raise.
func isInternalAlias(name string) bool {
	return strings.HasPrefix(name, "__") || strings.HasPrefix(name, "_IO_")
}

// Answer names the outermost function of each query that needs it.
func (t *Table) Answer(queries []source.Query) error {
	for i := range queries {
		if q := &queries[i]; Helps(q) {
			t.answer(q)
		}
	}
	return nil
}

func (t *Table) answer(q *source.Query) {
	aliases := t.covering(q.Address)
	if len(aliases) == 0 {
		return
	}
	slices.SortFunc(aliases, t.byPreference)
	if len(q.Chain) == 0 {
		q.Chain = make([]source.Location, 1)
	}
	q.SymbolStart, q.HasSymbol = aliases[0].Start, true
	outer := &q.Chain[len(q.Chain)-1]
	if outer.Function == "" {
		outer.Function = string(t.name(aliases[0]))
		return
	}

	// Folded functions share an address, so a symbol replaces the name that
	// the line belongs to only if it spells the same function.
	for _, s := range aliases {
		name := names.WithoutClone(string(t.name(s)))
		if q.Plain && names.IsMangled(name) && (len(aliases) == 1 || strings.Contains(name, identifier(outer.Function))) ||
			s.exported && isInternalAlias(outer.Function) && strings.Contains(outer.Function, name) {
			outer.Function, q.Plain = name, false
			return
		}
	}
}

// At returns the symbol that holds an address. The range of one with no size is empty.
func (t *Table) At(a source.Address) (name string, extent source.Range, found bool) {
	aliases := t.covering(a)
	if len(aliases) == 0 {
		return "", source.Range{}, false
	}
	best := slices.MinFunc(aliases, t.byPreference)
	if !best.sized {
		best.End = best.Start
	}
	return string(t.name(best)), best.Range, true
}

// identifier returns the part of a qualified name that mangling leaves intact.
// Operators, constructors and destructors may have none.
func identifier(name string) string {
	name, _, _ = strings.Cut(name, "<")
	name = name[strings.LastIndexAny(name, ":~")+1:]
	if strings.HasPrefix(name, "operator") {
		return ""
	}
	return name
}

// byPreference puts first the alias that a programmer would have written.
func (t *Table) byPreference(a, b symbol) int {
	if a.exported != b.exported {
		if a.exported {
			return -1
		}
		return 1
	}
	underscores := func(name []byte) int { return len(name) - len(bytes.TrimLeft(name, "_")) }
	x, y := t.name(a), t.name(b)
	return cmp.Or(cmp.Compare(underscores(x), underscores(y)), cmp.Compare(len(x), len(y)), bytes.Compare(x, y))
}
