// Package gotable names addresses from the function table (pclntab) that every
// Go program carries for its own tracebacks, even when stripped. Unlike
// debug/gosym it follows inlined calls. It reads the tables of Go 1.18 and later.
package gotable

import (
	"encoding/binary"
	"fmt"
	"sort"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// A Table is a Go program's function table. It is safe for concurrent use.
type Table struct {
	header
	module
	order binary.ByteOrder
}

// Open finds a program's function table. The table refers to the program's
// data, but its answers do not.
func Open(program *image.GoProgram) (*Table, error) {
	table, err := memory{program}.findTable()
	if err != nil {
		return nil, fmt.Errorf("reading Go function table: %w", err)
	}
	return table, nil
}

// Answer implements [source.Source] for the queries that have no line yet.
func (t *Table) Answer(queries []source.Query) error {
	var (
		first   error
		current *function // sorted queries reach each function once
	)
	for i := range queries {
		query := &queries[i]
		if len(query.Chain) > 1 || len(query.Chain) == 1 && query.Chain[0].Line != 0 {
			continue
		}
		index, offset, ok := t.locate(query.Address)
		if !ok {
			continue
		}
		if current == nil || current.index != index {
			current = t.function(index)
		}
		chain, err := current.chain(offset)
		if err != nil {
			query.Damaged = true
			if first == nil {
				first = fmt.Errorf("reading Go function table at %#x: %w", query.Address, err)
			}
		} else if chain != nil {
			query.Chain, query.Plain = chain, false
			query.SymbolStart, query.HasSymbol = query.Address-source.Address(offset), true
		}
	}
	return first
}

// locate returns the index of the function that holds address, and how far
// into the function it lies.
func (t *Table) locate(address source.Address) (index int, offset codeOffset, ok bool) {
	for _, section := range t.text {
		if !section.Contains(address) {
			continue
		}
		target := section.offset + uint64(address-section.Start)
		next := sort.Search(t.count+1, func(i int) bool { return uint64(t.entry(i)) > target })
		if next == 0 || next > t.count {
			break
		}
		return next - 1, codeOffset(uint32(target) - t.entry(next-1)), true
	}
	return 0, 0, false
}

// entry returns where a function starts, counted from the start of Go's code.
// The entry after the last function is the end of that code.
func (t *Table) entry(index int) uint32 {
	return t.order.Uint32(t.functions[index*indexEntrySize:])
}
