package elf

import (
	"debug/elf"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// descriptors is the section .opd. In the first ABI of 64-bit PowerPC, a
// function's symbol lies there, at a pointer to its code.
type descriptors struct {
	file    *file
	section *elf.Section
	data    []byte
}

// descriptors returns nil if the file has none.
func (f *file) descriptors() *descriptors {
	index := slices.IndexFunc(f.header.Sections, func(s *elf.Section) bool { return s.Name == ".opd" })
	if f.header.Machine != elf.EM_PPC64 || index < 0 {
		return nil
	}
	opd := f.header.Sections[index]
	contents := section.Plain(opd.Name, f.stored(opd))
	if f.Linkage == image.Unlinked {
		contents = f.relocate(contents, index)
	}
	data, err := contents.Read(0, contents.Size())
	if err != nil {
		return nil
	}
	return &descriptors{f, opd, data}
}

// follow moves the symbol of a descriptor to its code. It leaves others as they are.
func (d *descriptors) follow(s *symbol) {
	into := uint64(s.value) - d.section.Addr
	if s.home != d.section || into >= uint64(len(d.data)) || len(d.data[into:]) < d.file.wordSize() {
		return
	}
	s.value = source.Address(d.file.word(d.data[into:], 0))
	s.section, s.home = elf.SHN_ABS, nil
}
