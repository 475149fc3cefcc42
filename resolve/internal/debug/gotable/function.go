package gotable

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"btfilt/resolve/internal/source"
)

// Where the fields of runtime._func are. Its last byte counts its offsets of data.
const (
	nameField       = 4
	fileTableField  = 20
	lineTableField  = 24
	tableCountField = 28
	unitField       = 32
)

// A record is followed by offsets of value tables, then by offsets of data.
const (
	inlineTableIndex = 2 // PCDATA_InlTreeIndex
	inlineCallsIndex = 3 // FUNCDATA_InlTree
	noData           = math.MaxUint32
)

// Bounds on what a damaged table can make one answer cost.
const (
	maxInlineDepth  = 256
	maxStringLength = 64 << 10
)

// A function is one function's record, decoded.
type function struct {
	table *Table
	index int

	name, unit   uint32
	files, lines valueTable
	inlined      valueTable // the index in calls of the innermost inlined call
	size         codeOffset
	callsOffset  uint32           // of its inlined calls in go:func.*, or noData
	copies       map[*byte]string // strings already copied, by first byte
	damage       error            // from decoding the record
}

func (t *Table) function(index int) *function {
	f := &function{table: t, index: index, callsOffset: noData, copies: make(map[*byte]string)}
	f.damage = f.decode()
	return f
}

func (f *function) decode() error {
	t := f.table
	record := tail(t.functions, uint64(t.order.Uint32(t.functions[f.index*indexEntrySize+4:])))
	field := func(offset uint64) uint32 { return t.order.Uint32(record[offset:]) }
	if uint64(len(record)) < t.functionSize || field(0) != t.entry(f.index) {
		return errors.New("index and function record disagree")
	}
	tableCount, dataCount := uint64(field(tableCountField)), uint64(record[t.functionSize-1])
	if uint64(len(record)) < t.functionSize+4*(tableCount+dataCount) {
		return errors.New("function record is cut short")
	}
	offsetAt := func(i uint64) uint32 { return field(t.functionSize + 4*i) }

	f.name = field(nameField)
	f.unit = field(unitField)
	var inlineTable uint32
	if tableCount > inlineTableIndex {
		inlineTable = offsetAt(inlineTableIndex)
	}
	if dataCount > inlineCallsIndex {
		f.callsOffset = offsetAt(tableCount + inlineCallsIndex)
	}
	f.size = codeOffset(t.entry(f.index+1) - t.entry(f.index))
	var err error
	f.files, err = t.valueTable(field(fileTableField), f.size)
	if err != nil {
		return err
	}
	f.lines, err = t.valueTable(field(lineTableField), f.size)
	if err != nil {
		return err
	}
	f.inlined, err = t.valueTable(inlineTable, f.size)
	return err
}

// chain returns the locations at offset, innermost first. There are none for
// the padding after a function, or for C code that Go's linker placed.
func (f *function) chain(offset codeOffset) ([]source.Location, error) {
	if f.damage != nil || f.lines.at(offset) == noValue {
		return nil, f.damage
	}
	t := f.table
	var chain []source.Location
	for range maxInlineDepth {
		index := f.inlined.at(offset)
		if index < 0 {
			outermost, err := f.location(f.name, offset)
			return append(chain, outermost), err
		}
		call := tail(t.funcData, uint64(f.callsOffset)+uint64(index)*t.callSize)
		if uint64(len(call)) < t.callSize {
			return nil, fmt.Errorf("inlined call %d is missing", index)
		}
		location, err := f.location(t.order.Uint32(call[t.callName:]), offset)
		if err != nil {
			return nil, err
		}
		chain = append(chain, location)
		offset = codeOffset(t.order.Uint32(call[t.callSite:]))
	}
	return nil, errors.New("inlined calls form a loop")
}

// location joins a function's name to the file and line at offset.
func (f *function) location(name uint32, offset codeOffset) (source.Location, error) {
	t := f.table
	fileIndex, line := f.files.at(offset), f.lines.at(offset)
	fileEntry := tail(t.unitFiles, 4*(uint64(f.unit)+uint64(fileIndex)))
	if fileIndex < 0 || line < 0 || len(fileEntry) < 4 {
		return source.Location{}, fmt.Errorf("no file and line for offset %#x", offset)
	}
	function, hasFunction := f.copyString(tail(t.names, uint64(name)))
	file, hasFile := f.copyString(tail(t.files, uint64(t.order.Uint32(fileEntry))))
	if !hasFunction || !hasFile {
		return source.Location{}, errors.New("function or file name is out of range")
	}
	return source.Location{Function: function, File: file, Line: int(line)}, nil
}

// copyString returns the text before the first zero byte of data.
func (f *function) copyString(data []byte) (string, bool) {
	if len(data) == 0 {
		return "", false
	}
	if text, ok := f.copies[&data[0]]; ok {
		return text, true
	}
	length := bytes.IndexByte(data[:min(len(data), maxStringLength)], 0)
	if length < 0 {
		return "", false
	}
	text := string(data[:length])
	f.copies[&data[0]] = text
	return text, true
}
