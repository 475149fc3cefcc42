package pe

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"

	"btfilt/resolve/internal/image"
)

// readCodeView returns the ID that the linker gave this build, and where it
// wrote the PDB. GNU ld's --build-id writes the same record with no path.
func (f *file) readCodeView() (id, pdbPath string) {
	const (
		entrySize, typeAt, sizeAt, addressAt, offsetAt = 28, 12, 16, 20, 24
		codeView                                       = 2
		guidAt, ageAt, pathAt                          = 4, 20, 24
	)
	for entry := range slices.Chunk(f.directory(pe.IMAGE_DIRECTORY_ENTRY_DEBUG), entrySize) {
		if uint32At(entry, typeAt) != codeView {
			continue
		}
		record := f.from(rva(uint32At(entry, addressAt)))
		if record == nil { // it need not be loaded
			record = upTo(f.data, uint64(uint32At(entry, offsetAt)), uint64(len(f.data)))
		}
		record = upTo(record, 0, uint64(uint32At(entry, sizeAt)))
		if len(record) < pathAt || !bytes.HasPrefix(record, []byte("RSDS")) {
			continue
		}
		guid, order := record[guidAt:ageAt], binary.LittleEndian
		id = fmt.Sprintf("%08x%04x%04x%x%x", order.Uint32(guid), order.Uint16(guid[4:]), order.Uint16(guid[6:]), guid[8:], uint32At(record, ageAt))
		return id, string(beforeNUL(record[pathAt:]))
	}
	return "", ""
}

// DebugLink returns the PDB's path on the machine that built it, which has no CRC,
// or else what GNU's tools recorded.
func (f *file) DebugLink() (name string, crc uint32) {
	if f.pdbPath != "" {
		return f.pdbPath, 0
	}
	s, _ := f.sectionNamed(".gnu_debuglink")
	link := f.stored(s)
	text := beforeNUL(link)
	crcAt := (len(text) + 4) &^ 3
	if crcAt+4 > len(link) {
		return "", 0
	}
	return string(text), uint32At(link, uint64(crcAt))
}

// HasID also accepts the time stamp, as the Event Log gives it, and the stamp
// followed by the size, under which a symbol store files a binary.
func (f *file) HasID(id string) bool {
	size, hasStamp := strings.CutPrefix(id, f.TimeStamp)
	return id != "" && id == f.BuildID || hasStamp && (size == "" || size == fmt.Sprintf("%x", f.imageSize))
}

// remedy goes by the linker's version, where no PDB is named: GNU's is 2, Go's
// 3, and lld's 14 like Microsoft's.
func (f *file) remedy() image.Remedy {
	const firstOfMicrosoft = 6
	switch {
	case f.pdbPath != "":
		return image.Remedy{Flag: "/Zi", Missing: "build with /Zi, and give this build's " + path.Base(strings.ReplaceAll(f.pdbPath, `\`, "/")) +
			" with -e, or its folder or symbol store with --debug-dir"}
	case f.linkerVersion >= firstOfMicrosoft && !f.HasDWARF() && len(f.symbols) == 0:
		return image.Remedy{Flag: "/Zi", Missing: "it names no .pdb: build with /Zi and link with /DEBUG, or with MinGW use -g"}
	}
	return image.Remedy{}
}
