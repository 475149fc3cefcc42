package pe

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"btfilt/resolve/internal/source"
)

// maxSections is far above what a linker writes. It bounds the cost of finding an RVA.
const maxSections = 256

// The headers are read here because debug/pe copies every symbol when it opens
// a file, and gives up on one that is cut short.
type headers struct {
	pe.FileHeader
	imageBase              source.Address
	imageSize, headersSize uint32
	wordSize               int
	linkerVersion          uint8
	directories            [16]pe.DataDirectory
	sections               []sectionHeader
	// symbols and longNames are the COFF symbol table and its strings.
	symbols, longNames []byte
}

type sectionHeader struct {
	name                 string
	start, end           rva
	fileOffset, fileSize uint32 // without the padding
	flags                uint32
}

func (s sectionHeader) isCode() bool { return s.flags&pe.IMAGE_SCN_MEM_EXECUTE != 0 && s.end > s.start }

func readHeaders(data []byte) (headers, error) {
	const signatureOffsetAt = 0x3c
	var h headers
	rest := upTo(data, uint64(uint32At(data, signatureOffsetAt)), math.MaxUint64)
	rest, isPE := bytes.CutPrefix(rest, []byte("PE\x00\x00"))
	if !isPE {
		return h, errors.New("a DOS or 16-bit program, or a PE file that is cut short")
	}
	size, err := binary.Decode(rest, binary.LittleEndian, &h.FileHeader)
	if err != nil {
		return h, errors.New("its PE header is cut short")
	}
	rest = rest[size:]
	if err := h.readOptional(upTo(rest, 0, uint64(h.SizeOfOptionalHeader))); err != nil {
		return h, err
	}
	if h.PointerToSymbolTable != 0 {
		start, size := uint64(h.PointerToSymbolTable), uint64(h.NumberOfSymbols)*pe.COFFSymbolSize
		h.symbols = upTo(data, start, size)
		h.longNames = upTo(data, start+size, uint64(uint32At(data, start+size)))
	}
	err = h.readSections(upTo(rest, uint64(h.SizeOfOptionalHeader), math.MaxUint64))
	return h, err
}

// readOptional reads the header that only linked files have. It may list fewer
// directories than the types have room for.
func (h *headers) readOptional(data []byte) error {
	const magic32, magic64 = "\x0b\x01", "\x0b\x02"
	padded := make([]byte, binary.Size(pe.OptionalHeader64{}))
	copy(padded, data)
	var count uint32
	var err error
	switch string(padded[:2]) {
	case magic32:
		var o pe.OptionalHeader32
		_, err = binary.Decode(padded, binary.LittleEndian, &o)
		h.wordSize, h.imageBase, h.imageSize, h.headersSize = 4, source.Address(o.ImageBase), o.SizeOfImage, o.SizeOfHeaders
		h.linkerVersion, h.directories, count = o.MajorLinkerVersion, o.DataDirectory, o.NumberOfRvaAndSizes
	case magic64:
		var o pe.OptionalHeader64
		_, err = binary.Decode(padded, binary.LittleEndian, &o)
		h.wordSize, h.imageBase, h.imageSize, h.headersSize = 8, source.Address(o.ImageBase), o.SizeOfImage, o.SizeOfHeaders
		h.linkerVersion, h.directories, count = o.MajorLinkerVersion, o.DataDirectory, o.NumberOfRvaAndSizes
	default:
		return errors.New("its PE header is of an unknown kind, or cut short")
	}
	clear(h.directories[min(count, uint32(len(h.directories))):])
	if h.imageBase > math.MaxUint64-math.MaxUint32 {
		return fmt.Errorf("its load address %#x leaves no room for it", uint64(h.imageBase))
	}
	return err
}

func (h *headers) readSections(data []byte) error {
	if h.NumberOfSections > maxSections {
		return fmt.Errorf("it has %d sections, over the limit of %d", h.NumberOfSections, maxSections)
	}
	table := make([]pe.SectionHeader32, h.NumberOfSections)
	if _, err := binary.Decode(data, binary.LittleEndian, table); err != nil {
		return errors.New("its section headers are cut short")
	}
	for _, s := range table {
		size := s.VirtualSize
		if size == 0 {
			size = s.SizeOfRawData
		}
		size = min(size, math.MaxUint32-s.VirtualAddress)
		header := sectionHeader{name: h.sectionName(s.Name[:]), start: rva(s.VirtualAddress), end: rva(s.VirtualAddress + size), flags: s.Characteristics}
		if s.PointerToRawData != 0 {
			header.fileOffset, header.fileSize = s.PointerToRawData, min(s.SizeOfRawData, size)
		}
		h.sections = append(h.sections, header)
	}
	return nil
}

// sectionName reads a name such as ".text", or "/19" for a longer one.
func (h *headers) sectionName(field []byte) string {
	const maxLength = 64
	name := beforeNUL(field)
	digits, isLong := bytes.CutPrefix(name, []byte("/"))
	offset, err := strconv.ParseUint(string(digits), 10, 32)
	if !isLong || err != nil || offset >= uint64(len(h.longNames)) {
		return string(name)
	}
	return string(beforeNUL(upTo(h.longNames, offset, maxLength)))
}

func (h *headers) sectionNamed(name string) (sectionHeader, bool) {
	for _, s := range h.sections {
		if s.name == name {
			return s, true
		}
	}
	return sectionHeader{}, false
}

func (h *headers) sectionAt(at rva) (sectionHeader, bool) {
	for _, s := range h.sections {
		if s.start <= at && at < s.end {
			return s, true
		}
	}
	return sectionHeader{}, false
}
