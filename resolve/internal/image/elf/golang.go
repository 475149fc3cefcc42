package elf

import (
	"bytes"
	"cmp"
	"debug/elf"
	"iter"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

func (f *file) HasGoTable() bool { return f.header.Section(".gopclntab") != nil }

func (f *file) Go() *image.GoProgram {
	if !f.isGo() {
		return nil
	}
	program := &image.GoProgram{
		Data: f.data, Segments: f.Segments, Order: f.header.ByteOrder, WordSize: f.wordSize(), Pointers: f.relativeRelocations(),
	}
	if table := f.goTable(); table != nil {
		program.Table = source.Address(table.Addr)
	}
	if module := f.header.Section(".go.module"); module != nil { // since Go 1.26
		program.Module = source.Address(module.Addr)
	}
	return program
}

// goTable returns the table's own section, if the linker kept one.
func (f *file) goTable() *elf.Section {
	return cmp.Or(f.header.Section(".gopclntab"), f.header.Section(".data.rel.ro.gopclntab"))
}

// isGo reports whether the file has Go code, reading only headers and notes.
func (f *file) isGo() bool {
	if f.Linkage == image.Unlinked {
		return false
	}
	if s := cmp.Or(f.goTable(), f.header.Section(".go.buildinfo")); s != nil {
		// A separate debug file has the headers but not the contents.
		return s.Type != elf.SHT_NOBITS
	}
	return len(f.header.Sections) == 0 && f.hasGoNote()
}

func (f *file) hasGoNote() bool {
	const buildIDType, maxNotesSize = 4, 1024
	typeAndOwner := []byte("....Go\x00")
	f.header.ByteOrder.PutUint32(typeAndOwner, buildIDType)
	return slices.ContainsFunc(f.header.Progs, func(p *elf.Prog) bool {
		return p.Type == elf.PT_NOTE && bytes.Contains(f.upTo(p.Off, min(p.Filesz, maxNotesSize)), typeAndOwner)
	})
}

// upTo returns as much of a range of the file as exists.
func (f *file) upTo(offset, size uint64) []byte {
	rest := f.data[min(offset, uint64(len(f.data))):]
	return rest[:min(size, uint64(len(rest)))]
}

// relativeRelocations yields the place and target of each relative relocation
// that has an explicit addend. lld leaves zeros in those places.
func (f *file) relativeRelocations() iter.Seq2[source.Address, source.Address] {
	typeBits := 8
	if f.is64() {
		typeBits = 32
	}
	var entries []byte
	for _, name := range []string{".rela", ".rela.dyn"} {
		if s := f.header.Section(name); s != nil && s.Type == elf.SHT_RELA {
			entries = f.upTo(s.Offset, s.FileSize)
		}
	}
	size := 3 * f.wordSize()
	return func(yield func(place, target source.Address) bool) {
		for rest := entries; len(rest) >= size; rest = rest[size:] {
			// Each machine numbers the types its own way, but a pointer in
			// data that names no symbol can only be relative.
			if info := f.word(rest, 1); info == 0 || info>>typeBits != 0 {
				continue
			}
			if !yield(source.Address(f.word(rest, 0)), source.Address(f.word(rest, 2))) {
				return
			}
		}
	}
}
