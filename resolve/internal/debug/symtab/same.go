package symtab

import (
	"slices"
	"strconv"
	"strings"

	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/source"
)

// IsCalled reports whether the function that holds a has the given name, however
// that is spelled. Unlike [Table.Compare], it takes no part of a name for the whole.
func (t *Table) IsCalled(a source.Address, name string) bool {
	aliases := t.covering(a)
	if len(aliases) == 0 || name == "" {
		return false
	}
	word := identifier(names.Function(name, names.Short))
	counted := strconv.Itoa(len(word)) + word // as GCC's mangling has it
	return slices.ContainsFunc(aliases, func(s symbol) bool {
		symbol := string(t.name(s))
		base, _, _ := strings.Cut(symbol, ".")                                                      // of "add.part.0"
		isInMangled := strings.Contains(symbol, counted) || strings.HasPrefix(symbol, "?"+word+"@") // or Microsoft's
		return symbol == name || word != "" && (base == word || names.IsMangled(symbol) && isInMangled)
	})
}

// StartsFunctionOf reports whether start is the first byte of the function that holds a.
func (t *Table) StartsFunctionOf(start, a source.Address) bool {
	return slices.ContainsFunc(t.covering(a), func(s symbol) bool { return s.Start == start })
}
