package elffile

import (
	"bytes"
	"debug/elf"

	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// A SymbolTable is decoded on demand. debug/elf would copy every name, which
// takes longer than the rest of a small job.
type SymbolTable struct {
	file           *File
	entries, names []byte
}

// A Symbol is one entry of a [SymbolTable].
type Symbol struct {
	Value   source.Address
	Size    uint64
	Name    uint32 // for [SymbolTable.Name]
	Section elf.SectionIndex
	Info    byte
}

// SymbolTables returns the full and the dynamic table, as far as they exist.
func (f *File) SymbolTables() []SymbolTable {
	var tables []SymbolTable
	for _, s := range f.Header.Sections {
		if s.Type == elf.SHT_SYMTAB || s.Type == elf.SHT_DYNSYM {
			tables = append(tables, f.symbolTable(s))
		}
	}
	if len(f.Header.Sections) == 0 {
		tables = append(tables, f.dynamicSymbols())
	}
	return tables[:min(len(tables), 2)]
}

// HasFullSymbols reports whether the file names more than what it exports.
func (f *File) HasFullSymbols() bool { return f.Header.SectionByType(elf.SHT_SYMTAB) != nil }

func (f *File) sectionAt(index uint32) *elf.Section {
	if uint64(index) >= uint64(len(f.Header.Sections)) {
		return nil
	}
	return f.Header.Sections[index]
}

func (f *File) symbolTable(s *elf.Section) SymbolTable {
	if s == nil {
		return SymbolTable{file: f}
	}
	return SymbolTable{f, f.stored(s), f.stored(f.sectionAt(s.Link))}
}

func (t SymbolTable) entrySize() int { return 8 + 2*t.file.wordSize() }

// Len returns the number of symbols.
func (t SymbolTable) Len() int { return len(t.entries) / t.entrySize() }

// At returns symbol i.
func (t SymbolTable) At(i int) Symbol {
	f, entry := t.file, t.entries[i*t.entrySize():]
	details := entry[12:]
	if f.is64() {
		details = entry[4:]
	}
	s := Symbol{
		Value:   source.Address(f.word(entry, 1)),
		Size:    f.word(entry, 2),
		Name:    f.Header.ByteOrder.Uint32(entry),
		Section: elf.SectionIndex(f.Header.ByteOrder.Uint16(details[2:])),
		Info:    details[0],
	}
	if home := t.Home(s); f.Header.Type == elf.ET_REL && home != nil {
		s.Value += source.Address(home.Addr)
	}
	return s
}

// Home returns the section that holds a symbol, or nil.
func (t SymbolTable) Home(s Symbol) *elf.Section {
	if s.Section == elf.SHN_UNDEF || s.Section >= elf.SHN_LORESERVE {
		return nil
	}
	return t.file.sectionAt(uint32(s.Section))
}

// IsCode reports whether a symbol is a function or a label in code.
func (t SymbolTable) IsCode(s Symbol) bool {
	kind := elf.ST_TYPE(s.Info)
	if s.Section == elf.SHN_UNDEF || kind != elf.STT_FUNC && kind != elf.STT_GNU_IFUNC && kind != elf.STT_NOTYPE {
		return false
	}
	if home := t.Home(s); home != nil {
		return isCode(home) && uint64(s.Value)-home.Addr < home.Size
	}
	return kind != elf.STT_NOTYPE && t.file.Text.Contains(s.Value)
}

// Name returns a view of the name at an offset, without any @version.
func (t SymbolTable) Name(offset uint32) []byte {
	name := t.names[min(uint64(offset), uint64(len(t.names))):]
	name, _, _ = bytes.Cut(name[:min(len(name), section.MaxString)], []byte{0})
	name, _, _ = bytes.Cut(name, []byte{'@'})
	return name
}

// dynamicSymbols finds the dynamic table as the loader does, with no sections.
func (f *File) dynamicSymbols() SymbolTable {
	tags := map[elf.DynTag]uint64{}
	for _, p := range f.Header.Progs {
		if entries, err := f.slice(p.Off, p.Filesz); err == nil && p.Type == elf.PT_DYNAMIC {
			for size := 2 * f.wordSize(); len(entries) >= size; entries = entries[size:] {
				tags[elf.DynTag(f.word(entries, 0))] = f.word(entries, 1)
			}
		}
	}
	table := SymbolTable{f, f.loadedAt(tags[elf.DT_SYMTAB]), f.loadedAt(tags[elf.DT_STRTAB])}
	// Only the hash tables know how many symbols there are.
	count := f.countByGNUHash(f.loadedAt(tags[elf.DT_GNU_HASH]))
	if hash := f.loadedAt(tags[elf.DT_HASH]); len(hash) >= 8 {
		count = uint64(f.Header.ByteOrder.Uint32(hash[4:]))
	}
	table.entries = table.entries[:int(min(count, uint64(table.Len())))*table.entrySize()]
	return table
}

// loadedAt returns the rest of the segment that holds an address.
func (f *File) loadedAt(address uint64) []byte {
	for _, p := range f.Header.Progs {
		if into := address - p.Vaddr; p.Type == elf.PT_LOAD && address != 0 && into < p.Filesz {
			data, _ := f.slice(p.Off+into, p.Filesz-into)
			return data
		}
	}
	return nil
}

// countByGNUHash follows the chain that starts last to its end.
func (f *File) countByGNUHash(hash []byte) uint64 {
	words := uint64(len(hash) / 4)
	at := func(i uint64) uint64 { return uint64(f.Header.ByteOrder.Uint32(hash[i*4:])) }
	if words < 4 {
		return 0
	}
	buckets, firstHashed := 4+at(2)*uint64(f.wordSize()/4), at(1)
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
