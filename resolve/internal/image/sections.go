package image

import (
	"bytes"
	"encoding/binary"
	"sync"

	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
)

// DebugSections are those of one file that have been asked for. A format says
// where each lies, and they are kept here until the image is released.
type DebugSections struct {
	onDisk bool
	room   Room

	mu     sync.Mutex
	byName map[string]section.Section
}

// NewDebugSections returns none yet of a file, whose work is kept in room.
func NewDebugSections(file *mapped.File, room Room) *DebugSections {
	return &DebugSections{onDisk: file.OnDisk(), room: room, byName: map[string]section.Section{}}
}

// Get returns a section, which read makes the first time.
func (d *DebugSections) Get(name string, read func(name string) section.Section) section.Section {
	d.mu.Lock()
	defer d.mu.Unlock()
	s, known := d.byName[name]
	if !known {
		s = read(name)
		d.byName[name] = s
	}
	return s
}

// Plain makes a section of a part of the file.
func (d *DebugSections) Plain(name string, data []byte) section.Section {
	if !d.onDisk {
		return section.Plain(name, data)
	}
	return section.Mapped(name, data)
}

// Zlib makes one of a part that inflates to size bytes.
func (d *DebugSections) Zlib(name string, stream []byte, size uint64) section.Section {
	// The stream ends in a checksum of its contents, which tells builds apart
	// even if they have no ID and one time stamp. PE pads it with zeros.
	const tail = 64
	unpadded := bytes.TrimRight(stream, "\x00")
	return section.Zlib(d.Plain(name, stream), size, d.room.Pool, d.room.Slot.For([]byte(name), unpadded[max(0, len(unpadded)-tail):]))
}

// Zstd is like Zlib.
func (d *DebugSections) Zstd(name string, stream []byte, size uint64) section.Section {
	return section.Zstd(d.Plain(name, stream), size, d.room.Pool)
}

// CutGNUHeader takes apart a section that is compressed as .zdebug_info is.
func CutGNUHeader(data []byte) (stream []byte, size uint64, ok bool) {
	const magic, headerSize = "ZLIB", 12
	if len(data) < headerSize || !bytes.HasPrefix(data, []byte(magic)) {
		return nil, 0, false
	}
	return data[headerSize:], binary.BigEndian.Uint64(data[len(magic):]), true
}

// Release is that of an [Image].
func (d *DebugSections) Release() {
	for _, s := range d.byName {
		// Only the cache can suffer from a fault.
		_ = mapped.Guard(func() error {
			s.Close()
			return nil
		})
	}
}
