package macho

import (
	"bytes"
	"encoding/binary"
	"iter"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

const symbolSize = 16

// These are the bits of a symbol's kind, from <mach-o/nlist.h>.
const (
	stabBits, typeBits = 0xe0, 0x0e
	inSection          = 0x0e
	external           = 0x01
)

// A symbol is one entry of the symbol table.
type symbol struct {
	name          image.NameIndex
	kind, section uint8
	value         uint64
}

// entries yields every symbol, stabs too.
func (f *file) entries() iter.Seq[symbol] {
	return func(yield func(symbol) bool) {
		for entry := range slices.Chunk(f.symbols, symbolSize) {
			if !yield(symbol{name: image.NameIndex(u32(entry)), kind: entry[4], section: entry[5], value: u64(entry[8:])}) {
				return
			}
		}
	}
}

func (f *file) text(offset image.NameIndex) []byte {
	return upToNUL(from(f.names, uint32(offset)))
}

// codeHolding returns the section of a symbol that is in code, or else nil.
// __mh_execute_header claims to be in __text, but lies before it.
func (f *file) codeHolding(s symbol) *sectionHeader {
	if s.kind&(stabBits|typeBits) != inSection || s.section == 0 || int(s.section) > len(f.sections) {
		return nil
	}
	home := &f.sections[s.section-1]
	if !home.isCode() || !home.Contains(source.Address(s.value)) || f.isMarker(s) {
		return nil
	}
	return home
}

// isMarker recognises ltmp0 and the like, with which the assembler marks each section's start.
func (f *file) isMarker(s symbol) bool {
	return !f.isNamed(s) || bytes.HasPrefix(from(f.names, uint32(s.name)), []byte("ltmp"))
}

func (f *file) isNamed(s symbol) bool {
	name := from(f.names, uint32(s.name))
	return s.name != 0 && len(name) > 0 && name[0] != 0
}

func (f *file) SymbolTables() []image.SymbolTable { return []image.SymbolTable{symbolTable{f}} }

// HasFullSymbols looks for a local function, of which strip leaves none.
func (f *file) HasFullSymbols() bool {
	for s := range f.entries() {
		if s.kind&external == 0 && f.codeHolding(s) != nil {
			return true
		}
	}
	return false
}

type symbolTable struct{ file *file }

func (t symbolTable) Len() int { return len(t.file.symbols) / symbolSize }

// Functions ends each symbol where the next function starts. Symbols have no sizes,
// so one that was stripped would otherwise take the name of its neighbour.
func (t symbolTable) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		starts := t.file.functionStarts()
		for s := range t.file.entries() {
			home := t.file.codeHolding(s)
			if home == nil {
				continue
			}
			extent := source.Range{Start: source.Address(s.value), End: home.End}
			next, isStart := slices.BinarySearch(starts, extent.Start)
			if isStart {
				next++
			}
			if next < len(starts) {
				extent.End = min(extent.End, starts[next])
			}
			if !yield(image.Symbol{Range: extent, Name: s.name, Exported: s.kind&external != 0, Sized: isStart}) {
				return
			}
		}
	}
}

// Name drops the underscore that the compiler added. -[Till ringUp:] has none.
func (t symbolTable) Name(offset image.NameIndex) []byte {
	return bytes.TrimPrefix(t.file.text(offset), []byte("_"))
}

// functionStarts decodes LC_FUNCTION_STARTS, a list of distances that survives stripping.
func (f *file) functionStarts() (starts []source.Address) {
	at := f.base()
	for rest := f.starts; ; {
		distance, size := binary.Uvarint(rest)
		next := at + source.Address(distance)
		if size <= 0 || next <= at {
			return starts
		}
		at, rest = next, rest[size:]
		starts = append(starts, at)
	}
}
