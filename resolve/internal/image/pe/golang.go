package pe

import (
	"bytes"
	"encoding/binary"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// HasGoTable goes by the build information, since no header lists the table. Go's
// linker puts that first in .data, and an external one puts only a little C data before it.
func (f *file) HasGoTable() bool {
	const magic, maxDistance = "\xff Go buildinf:", 64 << 10
	data, _ := f.sectionNamed(".data")
	return bytes.Contains(upTo(f.stored(data), 0, maxDistance), []byte(magic))
}

func (f *file) Go() *image.GoProgram {
	if !f.HasGoTable() {
		return nil
	}
	// The file holds each pointer as it would be at the link-time address.
	none := func(func(place, target source.Address) bool) {}
	return &image.GoProgram{Data: f.data, Segments: f.Segments, Order: binary.LittleEndian, WordSize: f.wordSize, Pointers: none}
}
