package pe

import (
	"bytes"
	"encoding/binary"
	"errors"

	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
)

func (f *file) HasDWARF() bool {
	_, hasUnits := f.findDebugSection(".debug_info")
	_, hasLines := f.findDebugSection(".debug_line")
	return hasUnits || hasLines
}

func (f *file) findDebugSection(name string) (sectionHeader, bool) {
	s, found := f.sectionNamed(name)
	if !found {
		s, found = f.sectionNamed(".z" + name[1:])
	}
	return s, found && s.fileSize > 0
}

// DebugSection inflates the section as need be.
func (f *file) DebugSection(name string) section.Section {
	f.mu.Lock()
	defer f.mu.Unlock()
	s, known := f.dwarf[name]
	if !known {
		s = f.unpack(name)
		f.dwarf[name] = s
	}
	return s
}

func (f *file) unpack(name string) section.Section {
	const magic, headerSize = "ZLIB", 12
	s, _ := f.findDebugSection(name)
	data := f.stored(s)
	switch {
	case len(data) < int(s.fileSize):
		return section.Broken(name, errors.New("lies past the end of the file"))
	case s.name == name || len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)):
		return f.plain(name, data)
	}
	// The stream ends in a checksum of its contents, which tells builds apart.
	unpadded := bytes.TrimRight(data, "\x00")
	slot := f.slot.For([]byte(name), unpadded[max(0, len(unpadded)-64):])
	return section.Zlib(f.plain(name, data[headerSize:]), binary.BigEndian.Uint64(data[len(magic):]), slot)
}

func (f *file) plain(name string, data []byte) section.Section {
	if !f.onDisk {
		return section.Plain(name, data)
	}
	return section.Mapped(name, data)
}

func (f *file) Release() {
	for _, s := range f.dwarf {
		// Only the cache can suffer from a fault.
		_ = mapped.Guard(func() error {
			s.Close()
			return nil
		})
	}
}

func (f *file) Inflated() (total int64) {
	for _, s := range f.dwarf {
		total += s.Inflated()
	}
	return total
}
