package object

import (
	"iter"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// A debug file that is [image.Layout.Relative] may have put its image at another
// address than the object has. This file moves its answers to the object's.

// shiftOf returns what to add to the addresses of a debug file.
func (o *Object) shiftOf(debug *image.File) source.Address {
	if !debug.Relative || len(o.Segments) == 0 {
		return 0
	}
	return o.Segments[0].Start - debug.Segments[0].Start
}

type shiftedSource struct {
	source.Source
	shift source.Address
}

// Answer implements [source.Source].
func (s shiftedSource) Answer(queries []source.Query) error {
	move := func(distance source.Address) {
		for i := range queries {
			queries[i].Address += distance
			queries[i].SymbolStart += distance
		}
	}
	move(-s.shift)
	defer move(s.shift)
	return s.Source.Answer(queries)
}

// adopt returns a table of a debug file at the object's addresses. A symbol that
// has no size ends where the object knows its function to end.
func (o *Object) adopt(debug *image.File, table image.SymbolTable) image.SymbolTable {
	if !debug.Relative {
		return table
	}
	return adoptedTable{table, o.shiftOf(debug), o.Image}
}

type adoptedTable struct {
	image.SymbolTable
	shift  source.Address
	object image.Image
}

// Symbols implements [image.SymbolTable].
func (t adoptedTable) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		for s := range t.SymbolTable.Symbols() {
			s.Start += t.shift
			s.End += t.shift
			if !s.Sized {
				s.End = min(s.End, t.object.FunctionEnd(s.Start))
			}
			if !yield(s) {
				return
			}
		}
	}
}
