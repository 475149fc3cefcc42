package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"iter"
	"math/bits"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// A symbolTable is decoded on demand. debug/elf would copy every name, which
// takes longer than the rest of a small job.
type symbolTable struct {
	file           *file
	entries, names []byte
}

// A symbol is one entry of a [symbolTable].
type symbol struct {
	value   source.Address
	size    uint64
	name    image.NameIndex
	section elf.SectionIndex
	info    byte
	home    *elf.Section // that holds it, or nil
}

// SymbolTables returns the full and the dynamic table, as far as they exist.
func (f *file) SymbolTables() []image.SymbolTable {
	var tables []image.SymbolTable
	for _, s := range f.header.Sections {
		if s.Type == elf.SHT_SYMTAB || s.Type == elf.SHT_DYNSYM {
			tables = append(tables, f.symbolTable(s))
		}
	}
	if len(f.header.Sections) == 0 {
		tables = append(tables, f.dynamicSymbols())
	}
	return tables[:min(len(tables), 2)]
}

func (f *file) VariableTables() (tables []image.SymbolTable) {
	if f.Linkage == image.Unlinked {
		return nil // its sections of data all lie at one address
	}
	for _, table := range f.SymbolTables() {
		if all, ok := table.(*symbolTable); ok {
			tables = append(tables, variableTable{all})
		}
	}
	return tables
}

type variableTable struct{ *symbolTable }

func (t variableTable) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		var s symbol
		for i := range t.Len() {
			t.read(i, &s)
			if elf.ST_TYPE(s.info) != elf.STT_OBJECT || s.size == 0 || s.home == nil {
				continue
			}
			extent := source.Range{Start: s.value, End: s.value + source.Address(s.size)}
			if !yield(image.Symbol{Range: extent, Name: s.name, Exported: elf.ST_BIND(s.info) != elf.STB_LOCAL, Sized: true}) {
				return
			}
		}
	}
}

func (f *file) HasFullSymbols() bool { return f.header.SectionByType(elf.SHT_SYMTAB) != nil }

func (f *file) sectionAt(index uint32) *elf.Section {
	if uint64(index) >= uint64(len(f.header.Sections)) {
		return nil
	}
	return f.header.Sections[index]
}

func (f *file) symbolTable(s *elf.Section) *symbolTable {
	if s == nil {
		return &symbolTable{file: f}
	}
	return &symbolTable{f, f.stored(s), f.stored(f.sectionAt(s.Link))}
}

func (t *symbolTable) entrySize() int { return 8 + 2*t.file.wordSize() }

func (t *symbolTable) Len() int { return len(t.entries) / t.entrySize() }

func (t *symbolTable) Symbols() iter.Seq[image.Symbol] {
	return func(yield func(image.Symbol) bool) {
		descriptors := t.file.descriptors()
		var s symbol
		for i := range t.Len() {
			t.read(i, &s)
			if descriptors != nil {
				descriptors.follow(&s)
			}
			if t.isCode(&s) && s.name != 0 && !t.isMarker(&s) && !yield(t.function(&s)) {
				return
			}
		}
	}
}

func (t *symbolTable) function(s *symbol) image.Symbol {
	start := t.file.Code.WithoutThumbBit(s.value)
	end := start + source.Address(s.size)
	if s.size == 0 && s.home != nil {
		end = source.Address(s.home.Addr + s.home.Size)
	}
	return image.Symbol{
		Range: source.Range{Start: start, End: end}, Name: s.name,
		Exported: elf.ST_BIND(s.info) != elf.STB_LOCAL, Sized: s.size > 0,
	}
}

// isMarker recognises mapping symbols, such as ARM's $t, and assembler-local labels.
func (t *symbolTable) isMarker(s *symbol) bool {
	if elf.ST_TYPE(s.info) != elf.STT_NOTYPE {
		return false
	}
	name := t.Name(s.name)
	return bytes.HasPrefix(name, []byte("$")) || bytes.HasPrefix(name, []byte(".L"))
}

// read fills in a symbol where it lies, which is several times quicker than to return one.
func (t *symbolTable) read(i int, s *symbol) {
	f := t.file
	entry := t.entries[i*t.entrySize():]
	order := binary.LittleEndian
	s.name = image.NameIndex(order.Uint32(entry))
	if f.is64() {
		s.info, s.section = entry[4], elf.SectionIndex(order.Uint16(entry[6:]))
		s.value, s.size = source.Address(order.Uint64(entry[8:])), order.Uint64(entry[16:])
	} else {
		s.value, s.size = source.Address(order.Uint32(entry[4:])), uint64(order.Uint32(entry[8:]))
		s.info, s.section = entry[12], elf.SectionIndex(order.Uint16(entry[14:]))
	}
	if f.BigEndian {
		s.swapBytes(f.wordSize())
	}
	s.home = nil
	if s.section != elf.SHN_UNDEF && s.section < elf.SHN_LORESERVE {
		s.home = f.sectionAt(uint32(s.section))
	}
	if f.Linkage == image.Unlinked && s.home != nil {
		s.value += source.Address(s.home.Addr)
	}
}

func (s *symbol) swapBytes(wordSize int) {
	spare := 64 - 8*wordSize
	s.name = image.NameIndex(bits.ReverseBytes32(uint32(s.name)))
	s.section = elf.SectionIndex(bits.ReverseBytes16(uint16(s.section)))
	s.value = source.Address(bits.ReverseBytes64(uint64(s.value)) >> spare)
	s.size = bits.ReverseBytes64(s.size) >> spare
}

// isCode reports whether a symbol is a function or a label in code.
func (t *symbolTable) isCode(s *symbol) bool {
	kind := elf.ST_TYPE(s.info)
	if s.section == elf.SHN_UNDEF || kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC && kind != elf.STT_NOTYPE {
		return false
	}
	if s.home != nil {
		return isCode(s.home) && uint64(s.value)-s.home.Addr < s.home.Size
	}
	return kind != elf.STT_NOTYPE && t.file.Text.Contains(s.value)
}

// Name leaves out any @version.
func (t *symbolTable) Name(offset image.NameIndex) []byte {
	name := t.names[min(uint64(offset), uint64(len(t.names))):]
	name, _, _ = bytes.Cut(name[:min(len(name), section.MaxString)], []byte{0})
	name, _, _ = bytes.Cut(name, []byte{'@'})
	return name
}

// dynamicSymbols finds the dynamic table as the loader does, with no sections.
func (f *file) dynamicSymbols() *symbolTable {
	tags := map[elf.DynTag]uint64{}
	for _, p := range f.header.Progs {
		if entries, err := f.slice(p.Off, p.Filesz); err == nil && p.Type == elf.PT_DYNAMIC {
			size := 2 * f.wordSize()
			for ; len(entries) >= size; entries = entries[size:] {
				tags[elf.DynTag(f.word(entries, 0))] = f.word(entries, 1)
			}
		}
	}
	table := &symbolTable{f, f.loadedAt(tags[elf.DT_SYMTAB]), f.loadedAt(tags[elf.DT_STRTAB])}
	// Only the hash tables know how many symbols there are.
	count := f.countByGNUHash(f.loadedAt(tags[elf.DT_GNU_HASH]))
	if hash := f.loadedAt(tags[elf.DT_HASH]); len(hash) >= 8 {
		count = uint64(f.header.ByteOrder.Uint32(hash[4:]))
	}
	table.entries = table.entries[:int(min(count, uint64(table.Len())))*table.entrySize()]
	return table
}

// loadedAt returns the rest of the segment that holds an address.
func (f *file) loadedAt(address uint64) []byte {
	for _, p := range f.header.Progs {
		if into := address - p.Vaddr; p.Type == elf.PT_LOAD && address != 0 && into < p.Filesz {
			data, _ := f.slice(p.Off+into, p.Filesz-into)
			return data
		}
	}
	return nil
}

// countByGNUHash follows the chain that starts last to its end.
func (f *file) countByGNUHash(hash []byte) uint64 {
	words := uint64(len(hash) / 4)
	at := func(i uint64) uint64 { return uint64(f.header.ByteOrder.Uint32(hash[i*4:])) }
	if words < 4 {
		return 0
	}
	firstHashed := at(1)
	buckets := 4 + at(2)*uint64(f.wordSize()/4)
	chains := buckets + at(0)
	var last uint64
	for i := buckets; i < min(chains, words); i++ {
		last = max(last, at(i))
	}
	for ; last >= firstHashed && chains+last-firstHashed < words; last++ {
		if at(chains+last-firstHashed)&1 != 0 {
			return last + 1
		}
	}
	return 0
}
