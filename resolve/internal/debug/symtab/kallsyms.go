package symtab

import (
	"slices"
	"sort"
	"strings"

	"btfilt/resolve/internal/source"
)

// This file knows how Linux measures a function: up to the next symbol in its
// own table, which is not quite the file's.

// A Span says how well a size that the kernel printed suits a function.
type Span uint8

const (
	// WrongSpan cannot be that function's.
	WrongSpan Span = iota
	// PossibleSpan ends at something that is not in the table.
	PossibleSpan
	// ExactSpan ends at the next symbol.
	ExactSpan
)

// SpanOf judges a function that the kernel says ends at end. What follows the
// last function of a section in memory is not known.
func (t *Table) SpanOf(function source.Range, end source.Address, sections source.Ranges) Span {
	limit := ^source.Address(0)
	if i := slices.IndexFunc(sections, func(r source.Range) bool { return r.Contains(function.Start) }); i >= 0 {
		limit = sections[i].End
	}
	next := sort.Search(len(t.symbols), func(i int) bool { return t.symbols[i].Start > function.Start })
	for _, s := range t.symbols[next:] {
		if s.Start >= limit {
			break
		}
		if s.Start == end {
			return ExactSpan
		}
		if s.Start > end || s.sized && !isLinkerStub(string(t.name(s))) {
			return possibleIf(end == function.End) // data may follow it
		}
	}
	return possibleIf(end >= function.End)
}

func possibleIf(holds bool) Span {
	if holds {
		return PossibleSpan
	}
	return WrongSpan
}

// isLinkerStub recognises the functions that the kernel leaves out of its table.
func isLinkerStub(name string) bool {
	marks := []string{"_veneer", "_from_arm", "_from_thumb", "Thunk_", ".long_branch.", ".plt_branch.", "__efistub_"}
	return slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(name, mark) })
}

// IsFull reports whether the table has local symbols too.
func (t *Table) IsFull() bool { return t.full }
