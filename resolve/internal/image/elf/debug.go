package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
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
func (f *file) DebugSection(name string) section.Section {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, known := f.sections[name]
	if !known {
		s = section.Plain(name, nil)
		if i := f.findDebugSection(name); i >= 0 {
			s = f.unpack(name, f.header.Sections[i])
			if f.Linkage == image.Unlinked {
				s = f.relocate(s, i)
			}
		}
		f.sections[name] = s
	}
	return s
}

func (f *file) unpack(name string, s *elf.Section) section.Section {
	const gnuHeaderSize = 12
	data, err := f.slice(s.Offset, s.FileSize)
	headerSize := 3 * f.wordSize()
	switch {
	case err != nil:
		return section.Broken(name, err)
	case s.Name != name && len(data) >= gnuHeaderSize && bytes.HasPrefix(data, []byte("ZLIB")):
		return f.zlib(name, data[gnuHeaderSize:], binary.BigEndian.Uint64(data[4:]))
	case s.Flags&elf.SHF_COMPRESSED == 0:
		return f.plain(name, data)
	case len(data) < headerSize:
		return section.Broken(name, errors.New("its compression header is cut short"))
	default:
		kind := elf.CompressionType(f.header.ByteOrder.Uint32(data))
		switch kind {
		case elf.COMPRESS_ZLIB:
			return f.zlib(name, data[headerSize:], f.word(data, 1))
		case elf.COMPRESS_ZSTD:
			return section.Zstd(name, data[headerSize:], f.word(data, 1))
		default:
			return section.Broken(name, fmt.Errorf("unknown compression type %d", uint32(kind)))
		}
	}
}

func (f *file) plain(name string, data []byte) section.Section {
	if !f.onDisk {
		return section.Plain(name, data)
	}
	return section.Mapped(name, data)
}

func (f *file) zlib(name string, data []byte, size uint64) section.Section {
	// The stream ends in a checksum of its contents, which tells builds apart
	// even if they have no ID and one time stamp.
	return section.Zlib(f.plain(name, data), size, f.slot.For([]byte(name), data[max(0, len(data)-64):]))
}
