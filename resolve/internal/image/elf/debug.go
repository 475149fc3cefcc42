package elf

import (
	"debug/elf"
	"errors"
	"fmt"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/section"
)

func (f *file) HasDWARF() bool {
	return f.findDebugSection(".debug_info") >= 0 || f.findDebugSection(".debug_line") >= 0
}

// findDebugSection returns a section's index, or -1. An unlinked file can hold
// several of one name, all but one of them for type units.
func (f *file) findDebugSection(name string) int {
	found := -1
	gnuName := ".z" + name[1:]
	for i, s := range f.header.Sections {
		if (s.Name == name || s.Name == gnuName) && s.Type != elf.SHT_NOBITS && s.Flags&elf.SHF_GROUP == 0 {
			found = i
		}
	}
	return found
}

// DebugSection inflates and relocates the section as need be.
func (f *file) DebugSection(name string) section.Section { return f.debug.Get(name, f.read) }

func (f *file) read(name string) section.Section {
	i := f.findDebugSection(name)
	if i < 0 {
		return section.Plain(name, nil)
	}
	s := f.unpack(name, f.header.Sections[i])
	if f.Linkage == image.Unlinked {
		return f.relocate(s, i)
	}
	return s
}

func (f *file) unpack(name string, s *elf.Section) section.Section {
	data, err := f.slice(s.Offset, s.FileSize)
	stream, size, isGNU := image.CutGNUHeader(data)
	headerSize := 3 * f.wordSize()
	switch {
	case err != nil:
		return section.Broken(name, err)
	case s.Name != name && isGNU:
		return f.debug.Zlib(name, stream, size)
	case s.Flags&elf.SHF_COMPRESSED == 0:
		return f.debug.Plain(name, data)
	case len(data) < headerSize:
		return section.Broken(name, errors.New("its compression header is cut short"))
	default:
		kind := elf.CompressionType(f.header.ByteOrder.Uint32(data))
		switch kind {
		case elf.COMPRESS_ZLIB:
			return f.debug.Zlib(name, data[headerSize:], f.word(data, 1))
		case elf.COMPRESS_ZSTD:
			return f.debug.Zstd(name, data[headerSize:], f.word(data, 1))
		default:
			return section.Broken(name, fmt.Errorf("unknown compression type %d", uint32(kind)))
		}
	}
}
