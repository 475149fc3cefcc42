package macho

import (
	"bytes"
	"encoding/binary"
	"errors"
	"strings"

	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
)

func (f *file) HasDWARF() bool {
	return f.findDebugSection(".debug_info") != nil || f.findDebugSection(".debug_line") != nil
}

// findDebugSection allows for Go, which compresses .debug_info into __zdebug_info.
func (f *file) findDebugSection(name string) *sectionHeader {
	for _, prefix := range [...]string{"__", "__z"} {
		if s := f.section(prefix + strings.TrimPrefix(name, ".")); s != nil && s.isStored() {
			return s
		}
	}
	return nil
}

// DebugSection relocates nothing: an object file's DWARF holds its own addresses already.
func (f *file) DebugSection(name string) section.Section {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, known := f.debug[name]
	if !known {
		s = f.unpack(name)
		f.debug[name] = s
	}
	return s
}

func (f *file) unpack(name string) section.Section {
	const zlibHeaderSize, checksumSize = 12, 64
	header := f.findDebugSection(name)
	if header == nil {
		return section.Plain(name, nil)
	}
	data, ok := f.slice(uint64(header.offset), header.size())
	switch {
	case !ok:
		return section.Broken(name, errors.New("lies past the end of the file"))
	case strings.HasPrefix(header.name, "__z") && len(data) >= zlibHeaderSize && bytes.HasPrefix(data, []byte("ZLIB")):
		slot := f.slot.For([]byte(name), data[max(0, len(data)-checksumSize):])
		return section.Zlib(f.plain(name, data[zlibHeaderSize:]), binary.BigEndian.Uint64(data[4:]), slot)
	}
	return f.plain(name, data)
}

func (f *file) plain(name string, data []byte) section.Section {
	if !f.onDisk {
		return section.Plain(name, data)
	}
	return section.Mapped(name, data)
}

func (f *file) Release() {
	for _, s := range f.debug {
		// Only the cache can suffer from a fault.
		_ = mapped.Guard(func() error {
			s.Close()
			return nil
		})
	}
}

func (f *file) Inflated() (total int64) {
	for _, s := range f.debug {
		total += s.Inflated()
	}
	return total
}
