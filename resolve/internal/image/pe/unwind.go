package pe

import (
	"debug/pe"
	"sort"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// An unwindTable is .pdata, which gives the extent of each function that makes a
// call, in order of address. x86 has none.
type unwindTable struct {
	*file
	entries   []byte
	entrySize int
}

func (f *file) unwindTable() unwindTable {
	table := unwindTable{file: f, entrySize: 12}
	if f.Machine == pe.IMAGE_FILE_MACHINE_ARM64 {
		table.entrySize = 8
	}
	if f.Machine != pe.IMAGE_FILE_MACHINE_I386 {
		table.entries = f.directory(pe.IMAGE_DIRECTORY_ENTRY_EXCEPTION)
	}
	return table
}

func (t unwindTable) count() int { return len(t.entries) / t.entrySize }

func (t unwindTable) word(entry, i int) rva {
	return rva(uint32At(t.entries, uint64(entry*t.entrySize+4*i)))
}

func (t unwindTable) start(entry int) rva { return t.word(entry, 0) }

// end also tells whether the entry is a later part of a function. MSVC starts one
// wherever a function saves more registers.
func (t unwindTable) end(entry int) (end rva, continues bool) {
	if t.Machine == pe.IMAGE_FILE_MACHINE_AMD64 {
		const chainedFlag = 4 << 3
		info := t.word(entry, 2)
		return t.word(entry, 1), info&1 != 0 || uint32At(t.from(info), 0)&chainedFlag != 0
	}
	const inRecord, packedFragment, instructionSize = 0, 2, 4
	info := t.word(entry, 1)
	instructions := info >> 2 & (1<<11 - 1)
	if info&3 == inRecord {
		instructions = rva(uint32At(t.from(info), 0)) & (1<<18 - 1)
	}
	return t.start(entry) + instructions*instructionSize, info&3 == packedFragment
}

// symbolAt returns the most that a symbol at start can cover, if that is in code.
func (t unwindTable) symbolAt(start rva) (image.Symbol, bool) {
	const maxParts = 64
	s, found := t.sectionAt(start)
	if !found || !s.isCode() {
		return image.Symbol{}, false
	}
	end, sized := s.end, false
	next := sort.Search(t.count(), func(entry int) bool { return t.start(entry) > start })
	if next < t.count() {
		end = t.start(next)
	}
	for entry := max(0, next-1); next > 0 && entry < min(t.count(), next+maxParts); entry++ {
		partEnd, continues := t.end(entry)
		if partEnd <= start || entry >= next && (!continues || t.start(entry) != end) {
			break
		}
		end, sized = partEnd, t.start(next-1) == start
	}
	return image.Symbol{Range: source.Range{Start: t.address(start), End: t.address(min(end, s.end))}, Sized: sized}, true
}

func (f *file) FunctionEnd(start source.Address) source.Address {
	symbol, inCode := f.unwindTable().symbolAt(rva(start - f.imageBase))
	if !inCode {
		return start
	}
	return symbol.End
}
