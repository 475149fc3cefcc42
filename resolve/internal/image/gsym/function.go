package gsym

import (
	"fmt"
	"iter"
	"sort"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// The kinds of a function's records. Others, such as merged functions and call
// sites, state their length and are passed over.
const (
	lastRecord = iota
	linesRecord
	inlinesRecord
)

// maxRecords bounds the records of one function, and the functions at one address.
const maxRecords = 64

// A function has an empty range if it was taken from a symbol of no size.
type function struct {
	source.Range
	name           image.NameIndex
	lines, inlines []byte
}

func (f *file) count() int { return len(f.places) / 4 }

func (f *file) start(i int) source.Address {
	field := f.starts[i*int(f.header.OffsetSize):]
	var offset uint64
	switch f.header.OffsetSize {
	case 1:
		offset = uint64(field[0])
	case 2:
		offset = uint64(f.order.Uint16(field))
	case 4:
		offset = uint64(f.order.Uint32(field))
	default:
		offset = f.order.Uint64(field)
	}
	return f.header.Base + source.Address(offset)
}

func (f *file) function(i int) (fn function, err error) {
	c := f.cursorAt(f.order.Uint32(f.places[i*4:]))
	fn.Start = f.start(i)
	fn.End = fn.Start + source.Address(c.uint32())
	fn.name = image.NameIndex(c.uint32())
	for range maxRecords {
		kind := c.uint32()
		record := c.take(uint64(c.uint32()))
		switch kind {
		case lastRecord:
			return fn, c.err
		case linesRecord:
			fn.lines = record
		case inlinesRecord:
			fn.inlines = record
		}
	}
	return fn, fmt.Errorf("a function is over the limit of %d records", maxRecords)
}

// functionAt returns the function that holds a, or else one with no range or records.
func (f *file) functionAt(a source.Address) (function, error) {
	after := sort.Search(f.count(), func(i int) bool { return f.start(i) > a })
	first := sort.Search(after, func(i int) bool { return f.start(i) >= f.start(after-1) })
	for i := first; i < min(after, first+maxRecords); i++ {
		fn, err := f.function(i)
		if err != nil || fn.Contains(a) {
			return fn, err
		}
	}
	return function{}, nil
}

func (f *file) SymbolTables() []image.SymbolTable { return []image.SymbolTable{symbols{f}} }

func (f *file) HasFullSymbols() bool { return true }

// symbols implements [image.SymbolTable].
type symbols struct{ *file }

func (t symbols) Len() int { return t.count() }

func (t symbols) Name(i image.NameIndex) []byte { return t.text(i) }

func (t symbols) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		for i := range t.count() {
			fn, err := t.function(i)
			symbol := image.Symbol{Range: fn.Range, Name: fn.name, Sized: fn.End > fn.Start}
			if !symbol.Sized {
				symbol.End = t.furthestEnd(fn)
			}
			// Answer tells of the damage, if it matters.
			if err == nil && !yield(symbol) {
				return
			}
		}
	}
}

// furthestEnd bounds a function of no size. The PLT follows _init and has no entry
// of its own, so its stubs would be called _init+0x30.
func (f *file) furthestEnd(fn function) source.Address {
	const initSize = 0x20
	if string(f.text(fn.name)) == "_init" {
		return fn.Start + initSize
	}
	return f.Text[0].End
}
