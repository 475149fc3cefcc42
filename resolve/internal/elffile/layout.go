package elffile

import (
	"cmp"
	"debug/elf"
	"slices"

	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/source"
)

func isCode(s *elf.Section) bool {
	const flags = elf.SHF_ALLOC | elf.SHF_EXECINSTR
	return s.Flags&flags == flags && s.Size > 0
}

func (f *File) findCode() {
	var pieces []machine.Piece
	add := func(start, size uint64, data []byte) {
		f.Text = append(f.Text, source.Range{Start: source.Address(start), End: source.Address(start + size)})
		if len(data) > 0 && start+uint64(len(data)) > start {
			pieces = append(pieces, machine.Piece{Start: source.Address(start), Bytes: data})
		}
	}
	for _, s := range f.Header.Sections {
		if isCode(s) {
			add(s.Addr, s.Size, f.stored(s))
		}
	}
	if len(f.Text) == 0 {
		for _, p := range f.CodeSegments() {
			data, _ := f.slice(p.Off, p.Filesz)
			add(p.Vaddr, p.Memsz, data)
		}
	}
	f.Text = joined(f.Text)
	f.Code = machine.New(&f.Header.FileHeader, pieces)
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

// CodeSegments returns the loadable segments that are executable.
func (f *File) CodeSegments() []*elf.Prog {
	return slices.DeleteFunc(slices.Clone(f.Header.Progs), func(p *elf.Prog) bool {
		return p.Type != elf.PT_LOAD || p.Flags&elf.PF_X == 0
	})
}

// placeSections gives addresses to the sections of a relocatable object, which
// all claim zero. It leaves .text there, as addr2line's users expect.
func (f *File) placeSections() {
	text := f.Header.Section(".text")
	var next uint64
	if text != nil {
		text.Addr, next = 0, text.Size
	}
	for _, s := range f.Header.Sections {
		if s != text && isCode(s) {
			// The spare byte keeps the address after a final call out of the next section.
			s.Addr = alignUp(next+1, 16)
			next = s.Addr + s.Size
		}
	}
	for _, s := range f.Header.Sections {
		if s != text && !isCode(s) && s.Flags&elf.SHF_ALLOC != 0 {
			s.Addr = next + 1<<20
		}
	}
}
