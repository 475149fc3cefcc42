package wasm

import (
	"iter"

	"btfilt/resolve/internal/image"
)

func (f *file) readNames(c *cursor) {
	const moduleName, functionNames = 0, 1
	for c.more() {
		id := c.byte()
		contents := c.part()
		switch id {
		case moduleName:
			f.Module.Name = string(contents.bytes())
		case functionNames:
			f.names = contents
		}
	}
}

// HasFullSymbols is false for a debug file with no code, whose names have no addresses.
func (f *file) HasFullSymbols() bool { return f.names.more() && f.Code.Present() }

func (f *file) SymbolTables() []image.SymbolTable {
	if !f.HasFullSymbols() {
		return nil
	}
	return []image.SymbolTable{nameTable{f.names, f.Module}}
}

// A nameTable implements [image.SymbolTable]. A name's index is its distance from start.
type nameTable struct {
	start  cursor
	module *image.Module
}

func (t nameTable) Len() int { return len(t.module.Bodies) }

func (t nameTable) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		c := t.start
		count := c.uint32()
		for left := t.Len(); count > 0 && left > 0 && c.more(); count-- {
			body, defined := t.module.Body(c.uint32())
			name := image.NameIndex(c.at - t.start.at)
			if len(c.bytes()) == 0 || !defined {
				continue
			}
			left--
			if !yield(image.Symbol{Range: body, Name: name, Sized: true}) {
				return
			}
		}
	}
}

func (t nameTable) Name(index image.NameIndex) []byte {
	c := t.start
	c.at += int(index)
	return c.bytes()
}
