package pe

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
)

// Unlinked says what data is, if it is one of the files that a PE file is linked from.
func Unlinked(data []byte) (kind string, found bool) {
	const archive, bigObject = "!<arch>\n", "\x00\x00\xff\xff"
	if bytes.HasPrefix(data, []byte(archive)) {
		return "a static or import library", true
	}
	// A COFF object has no signature, and starts with the header.
	var header pe.FileHeader
	if _, err := binary.Decode(data, binary.LittleEndian, &header); err != nil {
		return "", false
	}
	_, err := instructionSet(header.Machine)
	return "a COFF object", err == nil && header.SizeOfOptionalHeader == 0 || bytes.HasPrefix(data, []byte(bigObject))
}
