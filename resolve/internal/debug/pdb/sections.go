package pdb

import (
	"bytes"
	"errors"
	"sort"

	"btfilt/resolve/internal/msf"
)

// An RVA is a distance from the start of the loaded image.
type RVA uint32

// A Span is a stretch of the image.
type Span struct {
	Start RVA
	Size  uint32
}

func (s Span) contains(a RVA) bool { return a >= s.Start && uint32(a-s.Start) < s.Size }

// A Section is one of the image's.
type Section struct {
	Name string
	Span
	Executable bool
}

// A place is how records give an address. Sections count from 1.
type place struct {
	section uint16
	offset  uint32
}

// place reads the usual form, which has the offset first.
func (c *cursor) place() place { return place{offset: c.u32(), section: c.u16()} }

// order is a number by which the file's tables are sorted.
func (p place) order() uint64 { return uint64(p.section)<<32 | uint64(p.offset) }

// readSections takes the list of optional streams.
func (f *File) readSections(optional msf.Stream) error {
	const omapToSource, sectionHeaders = 3, 5
	const headerSize, executable = 40, 0x20000000
	listed := func(index uint32) msf.Stream {
		c := view(optional, 2*index, 2, nil)
		number := c.stream()
		if c.failed {
			return msf.Stream{}
		}
		return f.streams.Stream(number)
	}
	if listed(omapToSource).Size() > 0 {
		return errors.New("it is a PDB of code that was moved after linking (OMAP), which btfilt does not read")
	}
	headers := listed(sectionHeaders)
	c := view(headers, 0, min(headers.Size(), headerSize*0xffff), nil)
	for c.more() {
		name := string(bytes.TrimRight(c.take(8, 1), "\x00"))
		span := Span{Size: c.u32(), Start: RVA(c.u32())}
		c.skip(20) // its place in the file, relocations and line numbers
		f.Sections = append(f.Sections, Section{name, span, c.u32()&executable != 0})
	}
	inOrder := sort.SliceIsSorted(f.Sections, func(i, j int) bool { return f.Sections[i].Start < f.Sections[j].Start })
	if c.failed || len(f.Sections) == 0 || !inOrder {
		return damaged("section headers")
	}
	return nil
}

// spanAt returns the code at a place, up to a size. It is empty for what the linker discarded.
func (f *File) spanAt(p place, size uint32) Span {
	if p.section == 0 || int(p.section) > len(f.Sections) {
		return Span{}
	}
	section := &f.Sections[p.section-1]
	if !section.Executable || p.offset >= section.Size {
		return Span{}
	}
	return Span{section.Start + RVA(p.offset), min(size, section.Size-p.offset)}
}

// placeOf returns the zero place for an address in no section.
func (f *File) placeOf(a RVA) place {
	number := sort.Search(len(f.Sections), func(i int) bool { return f.Sections[i].Start > a })
	if number == 0 || !f.Sections[number-1].contains(a) {
		return place{}
	}
	return place{uint16(number), uint32(a - f.Sections[number-1].Start)}
}

// contributions say which module each piece of a section came from, in order of place.
type contributions struct {
	entries   msf.Stream
	entrySize uint32
}

func (f *File) readContributions(s msf.Stream) error {
	const version1, version2 = 0xeffe0000 + 19970605, 0xeffe0000 + 20140516
	c := view(s, 0, 4, nil)
	version := c.u32()
	if s.Size() > 0 && version != version1 && version != version2 {
		return damaged("section contributions")
	}
	f.contributions.entries, _ = s.Part(4, s.Size()-4) // or else there are none
	f.contributions.entrySize = 28
	if version == version2 {
		f.contributions.entrySize = 32
	}
	return nil
}

func (cs *contributions) at(i int) (start place, size uint32, module int) {
	c := view(cs.entries, uint32(i)*cs.entrySize, cs.entrySize, nil)
	start.section = c.u16()
	c.u16()
	start.offset = c.u32()
	size = c.u32()
	c.u32() // characteristics
	return start, size, int(c.u16())
}

// contributionAt returns the piece of code that holds a, and its module. That is nil if there is none.
func (f *File) contributionAt(a RVA) (Span, *module) {
	const maxEmpty = 64 // an empty piece can be listed after the one that shares its start
	cs := &f.contributions
	wanted := f.placeOf(a).order()
	after := sort.Search(int(cs.entries.Size()/cs.entrySize), func(i int) bool {
		start, _, _ := cs.at(i)
		return start.order() > wanted
	})
	for i := after - 1; i >= max(0, after-maxEmpty); i-- {
		start, size, module := cs.at(i)
		span := f.spanAt(start, size)
		if span.contains(a) && module < len(f.modules) {
			return span, &f.modules[module]
		}
		if size > 0 {
			break
		}
	}
	return Span{}, nil
}
