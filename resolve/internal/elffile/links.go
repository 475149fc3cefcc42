package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/hex"
)

func (f *File) findBuildID() string {
	for _, s := range f.Header.Sections {
		if s.Type == elf.SHT_NOTE {
			if id := f.buildIDIn(f.stored(s)); id != "" {
				return id
			}
		}
	}
	for _, p := range f.Header.Progs {
		if notes, err := f.slice(p.Off, p.Filesz); err == nil && p.Type == elf.PT_NOTE {
			if id := f.buildIDIn(notes); id != "" {
				return id
			}
		}
	}
	return ""
}

func (f *File) buildIDIn(notes []byte) string {
	const headerSize, gnuBuildID, maxSize = 12, 3, 64
	for order := f.Header.ByteOrder; len(notes) >= headerSize; {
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

// DebugLink returns the name and CRC-32 of the separate debug file, if one is named.
func (f *File) DebugLink() (name string, crc uint32) {
	link := f.stored(f.Header.Section(".gnu_debuglink"))
	text, _, _ := bytes.Cut(link, []byte{0})
	at := int(alignUp(uint64(len(text))+1, 4))
	if at+4 > len(link) {
		return "", 0
	}
	return string(text), f.Header.ByteOrder.Uint32(link[at:])
}

// SupplementLink returns the path and ID of the file to which dwz moved the
// debug info that this one shares with others, if any.
func (f *File) SupplementLink() (path, id string) {
	if link := f.stored(f.Header.Section(".gnu_debugaltlink")); link != nil {
		text, rest, _ := bytes.Cut(link, []byte{0})
		return string(text), hex.EncodeToString(rest)
	}
	return f.debugSup()
}

// IsSupplement reports whether f is the file that a link with this ID means.
func (f *File) IsSupplement(id string) bool {
	path, own := f.debugSup()
	return id != "" && (f.BuildID == id || path == "" && own == id)
}

// debugSup reads DWARF 5's link. In the supplement itself the path is empty.
func (f *File) debugSup() (path, id string) {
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
