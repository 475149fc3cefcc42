package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
)

func (f *file) findBuildID() string {
	for _, s := range f.header.Sections {
		if s.Type == elf.SHT_NOTE {
			if id := buildIDIn(f.stored(s), f.header.ByteOrder); id != "" {
				return id
			}
		}
	}
	for _, p := range f.header.Progs {
		if notes, err := f.slice(p.Off, p.Filesz); err == nil && p.Type == elf.PT_NOTE {
			if id := buildIDIn(notes, f.header.ByteOrder); id != "" {
				return id
			}
		}
	}
	return ""
}

func buildIDIn(notes []byte, order binary.ByteOrder) string {
	const headerSize, gnuBuildID, maxSize = 12, 3, 64
	for len(notes) >= headerSize {
		nameSize, size := uint64(order.Uint32(notes)), uint64(order.Uint32(notes[4:]))
		start := headerSize + alignUp(nameSize, 4)
		if start+size > uint64(len(notes)) {
			break
		}
		if order.Uint32(notes[8:]) == gnuBuildID && string(notes[headerSize:][:nameSize]) == "GNU\x00" && size <= maxSize {
			return hex.EncodeToString(notes[start : start+size])
		}
		notes = notes[min(start+alignUp(size, 4), uint64(len(notes))):]
	}
	return ""
}

func alignUp(n, alignment uint64) uint64 { return (n + alignment - 1) / alignment * alignment }

func (f *file) DebugLink() (name string, crc uint32) {
	link := f.stored(f.header.Section(".gnu_debuglink"))
	text, _, _ := bytes.Cut(link, []byte{0})
	at := int(alignUp(uint64(len(text))+1, 4))
	if at+4 > len(link) {
		return "", 0
	}
	return string(text), f.header.ByteOrder.Uint32(link[at:])
}

// SupplementLink reads either of the links that dwz writes.
func (f *file) SupplementLink() (path, id string) {
	if link := f.stored(f.header.Section(".gnu_debugaltlink")); link != nil {
		text, rest, _ := bytes.Cut(link, []byte{0})
		return string(text), hex.EncodeToString(rest)
	}
	return f.debugSup()
}

// HasID allows for DWARF 5's supplements, whose ID is no build ID.
func (f *file) HasID(id string) bool {
	if id == "" || id == f.BuildID {
		return id != ""
	}
	path, own := f.debugSup()
	return path == "" && own == id
}

// debugSup reads DWARF 5's link. In the supplement itself the path is empty.
func (f *file) debugSup() (path, id string) {
	const versionAndFlag = 3
	s := f.DebugSection(".debug_sup")
	link, err := s.From(versionAndFlag, 4096)
	if err != nil {
		return "", ""
	}
	text, rest, _ := bytes.Cut(link, []byte{0})
	size, n := binary.Uvarint(rest)
	if n <= 0 || size > uint64(len(rest)-n) {
		return "", ""
	}
	return string(text), hex.EncodeToString(rest[n:][:size])
}
