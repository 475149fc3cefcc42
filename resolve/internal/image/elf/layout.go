package elf

import (
	"cmp"
	"debug/elf"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/source"
)

func isCode(s *elf.Section) bool {
	const flags = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	return s.Flags&flags == flags && s.Size > 0
}

func (f *file) readLayout() {
	switch f.header.Type {
	case elf.ET_EXEC:
		f.Linkage = image.Fixed
	case elf.ET_DYN:
		f.Linkage = image.Movable
	case elf.ET_REL:
		f.Linkage = image.Unlinked
		f.placeSections()
	}
	if text := f.header.Section(".text"); text != nil {
		f.TextSection, f.HasTextSection = source.Address(text.Addr), true
	}
	for _, p := range f.header.Progs {
		if p.Type == elf.PT_LOAD {
			f.Segments = append(f.Segments, image.Segment{
				Start: source.Address(p.Vaddr), Size: p.Memsz, Alignment: p.Align, FileOffset: p.Off, FileSize: p.Filesz,
				Readable: p.Flags&elf.PF_R != 0, Writable: p.Flags&elf.PF_W != 0, Executable: p.Flags&elf.PF_X != 0,
			})
		}
	}
}

func (f *file) SectionRange(name string) (source.Range, bool) {
	s := f.header.Section(name)
	if s == nil {
		return source.Range{}, false
	}
	if s.Flags&elf.SHF_ALLOC == 0 {
		return source.Range{}, true // it is not loaded, and so has no addresses
	}
	return source.Range{Start: source.Address(s.Addr), End: source.Address(s.Addr + s.Size)}, true
}

func (f *file) instructionSet() machine.InstructionSet {
	switch f.header.Machine {
	case elf.EM_X86_64:
		return machine.AMD64
	case elf.EM_386:
		return machine.I386
	case elf.EM_AARCH64:
		return machine.ARM64
	case elf.EM_RISCV:
		return machine.RISCV
	case elf.EM_ARM:
		if f.BigEndian {
			return machine.BigEndianARM
		}
		return machine.ARM
	}
	return machine.Unknown
}

func (f *file) findCode() {
	var pieces []machine.Piece
	add := func(start, size uint64, data []byte) {
		f.Text = append(f.Text, source.Range{Start: source.Address(start), End: source.Address(start + size)})
		if len(data) > 0 && start+uint64(len(data)) > start {
			pieces = append(pieces, machine.Piece{Start: source.Address(start), Bytes: data})
		}
	}
	for _, s := range f.header.Sections {
		if isCode(s) {
			add(s.Addr, s.Size, f.stored(s))
		}
	}
	f.CodeSections = slices.Clone(f.Text)
	if len(f.Text) == 0 {
		for segment := range f.CodeSegments() {
			data, _ := f.slice(segment.FileOffset, segment.FileSize)
			add(uint64(segment.Start), segment.Size, data)
		}
	}
	f.Text = joined(f.Text)
	f.Code = machine.New(f.instructionSet(), pieces)
}

// joined merges ranges that only padding separates, which leaves very few.
func joined(ranges source.Ranges) source.Ranges {
	const padding = 256
	slices.SortFunc(ranges, func(a, b source.Range) int { return cmp.Compare(a.Start, b.Start) })
	var merged source.Ranges
	for _, r := range ranges {
		if last := len(merged) - 1; last >= 0 && r.Start <= merged[last].End+padding {
			merged[last].End = max(merged[last].End, r.End)
		} else {
			merged = append(merged, r)
		}
	}
	return merged
}

// placeSections gives addresses to the sections of a relocatable object, which
// all claim zero. It leaves .text there, as addr2line's users expect, or else the
// first section that has code: gcc -O2 puts a lone main in .text.startup.
func (f *file) placeSections() {
	text := f.header.Section(".text")
	var next uint64
	if text != nil {
		text.Addr = 0
		next = text.Size
	}
	for _, s := range f.header.Sections {
		if s != text && isCode(s) {
			s.Addr = 0
			if next > 0 {
				// The spare byte keeps the address after a final call out of the next section.
				s.Addr = alignUp(next+1, 16)
			}
			next = s.Addr + s.Size
		}
	}
	for _, s := range f.header.Sections {
		if s != text && !isCode(s) && s.Flags&elf.SHF_ALLOC != 0 {
			s.Addr = next + 1<<20
		}
	}
}
