// Package source is the vocabulary shared by everything that can name an
// address: DWARF, Go's function table, symbol tables and symbol lists.
package source

import (
	"errors"

	"btfilt/parse"
	"btfilt/resolve/internal/mapped"
)

// Address is a link-time virtual address, the kind that debug info and symbol
// tables are indexed by.
type Address uint64

// PageSize is the smallest page of any system. An object is always loaded a
// multiple of it away from its link-time addresses.
const PageSize = 4096

// Range is the addresses from Start up to, but not including, End.
type Range struct{ Start, End Address }

// Contains reports whether a lies in r.
func (r Range) Contains(a Address) bool { return r.Start <= a && a < r.End }

// Location is one function in a chain of inlined calls, named as the object
// spells it. It is the public type, so that answers need no copying.
type Location = parse.Location

// A Query is an address and what is known about it so far.
type Query struct {
	Address Address
	// Chain starts with the innermost inlined function and ends with the one
	// that was compiled out of line.
	Chain []Location
	// SymbolStart is where the outermost function begins, if HasSymbol is set.
	SymbolStart Address
	HasSymbol   bool
	// Plain is set when the outermost function has only the name written in
	// the source, although its language mangles: a symbol spells it more fully.
	Plain bool
	// Damaged is set when unreadable debug info may have cost an answer.
	Damaged bool
	// Panicked is set with Damaged if a bug of ours is to blame, and not the file.
	Panicked bool
	// Starved is set with Damaged if a lack of memory is.
	Starved bool
	// Details is nil unless they are wanted.
	Details *Details
}

// Details are what only DWARF can add to a chain.
type Details struct {
	// Folder is where the compiler ran.
	Folder string
	Calls  []Detail
}

// A Detail goes with one location. Package resolve describes its fields.
type Detail struct {
	Name, Path, DeclPath            string
	Start                           Address
	Column, Discriminator, DeclLine int
	HasStart, Plain                 bool
}

// HasLine reports whether some source has found the address's line.
func (q *Query) HasLine() bool { return len(q.Chain) > 0 && q.Chain[0].Line != 0 }

// Fail notes that err may have cost q its answer.
func (q *Query) Fail(err error) {
	q.Damaged = true
	q.Panicked = q.Panicked || errors.Is(err, mapped.ErrPanic)
	q.Starved = q.Starved || errors.Is(err, mapped.ErrNoMemory)
}

// A Source fills in only what earlier sources left missing. It never changes a
// line, and a name only for one that has a line or a fuller spelling.
type Source interface {
	// Answer takes queries sorted by address, without duplicates. It answers
	// all it can, and returns the first damage it met.
	Answer(queries []Query) error
}

// Ranges is a short list of address ranges.
type Ranges []Range

// Contains reports whether a lies in any of the ranges.
func (rs Ranges) Contains(a Address) bool {
	for _, r := range rs {
		if r.Contains(a) {
			return true
		}
	}
	return false
}
