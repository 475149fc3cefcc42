package gotable

import (
	"errors"
	"fmt"
	"slices"

	"btfilt/resolve/internal/source"
)

// The first word of a table, named for the release that introduced its layout.
const (
	magicGo12  = 0xfffffffb
	magicGo116 = 0xfffffffa
	magicGo118 = 0xfffffff0
	magicGo120 = 0xfffffff1
)

// A layout holds the sizes and positions that differ between table versions.
type layout struct {
	functionSize uint64 // of runtime._func, without the arrays that follow it
	callSize     uint64 // of runtime.inlinedCall
	callName     uint64 // where in a call the callee's name is
	callSite     uint64 // where in a call the offset of the calling code is
}

func layoutOf(magic uint32) (layout, error) {
	switch magic {
	case magicGo120:
		return layout{functionSize: 44, callSize: 16, callName: 4, callSite: 8}, nil
	case magicGo118:
		return layout{functionSize: 40, callSize: 20, callName: 12, callSite: 16}, nil
	case magicGo116, magicGo12:
		return layout{}, errors.New("unsupported version: built by Go 1.17 or older")
	}
	return layout{}, fmt.Errorf("unknown version %#x", magic)
}

// indexEntrySize is the size of a function's entry offset and record offset.
const indexEntrySize = 8

// A header is the parts of a table, as runtime.pcHeader divides it.
type header struct {
	layout
	quantum      uint32 // the unit of code offsets in value tables
	count        int    // of functions
	namesAddress source.Address

	names     []byte
	unitFiles []byte // for each compilation unit, offsets into files
	files     []byte
	values    []byte // the tables that map code offsets to values
	functions []byte // the index, then a record for each function
}

// readHeader reads the table that begins at address.
func (m memory) readHeader(address source.Address) (header, error) {
	const prefixSize, words, firstPartWord = 8, 8, 3
	data := m.from(address)
	if len(data) < prefixSize+words*m.WordSize {
		return header{}, errors.New("header is cut short")
	}
	layout, err := layoutOf(m.Order.Uint32(data))
	if err != nil {
		return header{}, err
	}
	quantum, wordSize := data[6], data[7]
	if data[4] != 0 || data[5] != 0 || quantum == 0 || quantum > 4 || int(wordSize) != m.WordSize {
		return header{}, errors.New("header is malformed")
	}
	fields := m.decodeWords(data[prefixSize:], words)
	count, starts := fields[0], fields[firstPartWord:]
	starts = append(starts, uint64(len(data)))
	if !slices.IsSorted(starts) {
		return header{}, errors.New("its parts are out of order or cut short")
	}
	part := func(i int) []byte { return data[starts[i]:starts[i+1]] }
	if count >= uint64(len(part(4))/indexEntrySize) {
		return header{}, fmt.Errorf("no room for %d functions", count)
	}
	return header{
		layout:       layout,
		quantum:      uint32(quantum),
		count:        int(count),
		namesAddress: address + source.Address(starts[0]),
		names:        part(0),
		unitFiles:    part(1),
		files:        part(2),
		values:       part(3),
		functions:    part(4),
	}, nil
}
