package pe

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"iter"
	"strings"

	"btfilt/resolve/internal/image"
)

func (f *file) SymbolTables() []image.SymbolTable {
	return []image.SymbolTable{coffSymbols{f}, f.exports()}
}

// HasFullSymbols looks for a function, since Go's -s leaves a table that is empty.
func (f *file) HasFullSymbols() bool {
	for range (coffSymbols{f}).Symbols() {
		return true
	}
	return false
}

// coffSymbols is the table that MinGW, Go and lld's /debug:dwarf write. A name's
// index is its symbol's.
type coffSymbols struct{ *file }

func (t coffSymbols) Len() int { return len(t.symbols) / pe.COFFSymbolSize }

func (t coffSymbols) record(i int) []byte { return t.symbols[i*pe.COFFSymbolSize:][:pe.COFFSymbolSize] }

func (t coffSymbols) Symbols() iter.Seq[image.Symbol] {
	const valueAt, sectionAt, classAt, extraRecordsAt = 8, 12, 16, 17
	const external, static = 2, 3
	unwind := t.unwindTable()
	return func(yield func(image.Symbol) bool) {
		for i := 0; i < t.Len(); i += 1 + int(t.record(i)[extraRecordsAt]) {
			record := t.record(i)
			number, class := int(binary.LittleEndian.Uint16(record[sectionAt:])), record[classAt]
			if number == 0 || number > len(t.sections) || class != external && class != static {
				continue
			}
			symbol, inCode := unwind.symbolAt(t.sections[number-1].start + rva(uint32At(record, valueAt)))
			if !inCode || !isFunctionName(t.spelling(i)) {
				continue
			}
			symbol.Name, symbol.Exported = image.NameIndex(i), class == external
			if !yield(symbol) {
				return
			}
		}
	}
}

// isFunctionName is false for sections (".text$mn") and compilers' labels ("$LN5").
func isFunctionName(name []byte) bool { return len(name) > 0 && name[0] != '.' && name[0] != '$' }

func (t coffSymbols) spelling(i int) []byte {
	field := t.record(i)[:8]
	if uint32At(field, 0) != 0 {
		return beforeNUL(field)
	}
	return beforeNUL(upTo(t.longNames, uint64(uint32At(field, 4)), uint64(len(t.longNames))))
}

func (t coffSymbols) Name(i image.NameIndex) []byte {
	name := t.spelling(int(i))
	if t.Machine != pe.IMAGE_FILE_MACHINE_I386 {
		return name
	}
	return WithoutX86Decoration(name)
}

// WithoutX86Decoration returns a linker's name as it would be on other machines.
func WithoutX86Decoration(name []byte) []byte {
	plain, hadSize := withoutArgumentSize(name)
	if hadSize {
		return plain
	}
	return bytes.TrimPrefix(name, []byte("_"))
}

// undecorate is for DWARF, where clang gives such a function's symbol as its name.
func undecorate(name string) string {
	if !strings.Contains(name, "@") {
		return name
	}
	plain, _ := withoutArgumentSize([]byte(name))
	return string(plain)
}

// withoutArgumentSize undoes x86's calling conventions that add the size of the
// arguments: "_by_stack@8", "@by_register@8" and "by_vector@@8".
func withoutArgumentSize(name []byte) (plain []byte, found bool) {
	rest := bytes.TrimRight(name, "0123456789")
	plain, found = bytes.CutSuffix(rest, []byte("@"))
	if !found || len(rest) == len(name) || len(plain) < 2 || name[0] == '?' {
		return name, false
	}
	if vector, isVector := bytes.CutSuffix(plain, []byte("@")); isVector {
		return vector, true
	}
	if plain[0] == '_' || plain[0] == '@' {
		return plain[1:], true
	}
	return plain, true
}
