package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
)

// This file reads program headers without debug/elf, which wants the section
// headers at the end of a file. Neither a stream nor a first page has those.

// headerSize has room for the header of either class.
const headerSize = 64

// maxSegments bounds the segments of a core, and the files that it names.
const maxSegments = 1 << 20

// maxHeadSegments bounds those that are kept for each object in it.
const maxHeadSegments = 16

// An encoding is a file's byte order, and the size of its addresses.
type encoding struct {
	order    binary.ByteOrder
	wordSize uint64
}

// word returns the i'th address-sized word of data.
func (e encoding) word(data []byte, i uint64) uint64 {
	if e.wordSize == 8 {
		return e.order.Uint64(data[i*8:])
	}
	return uint64(e.order.Uint32(data[i*4:]))
}

func encodingOf(header []byte) encoding {
	e := encoding{binary.LittleEndian, 8}
	if elf.Data(header[elf.EI_DATA]) == elf.ELFDATA2MSB {
		e.order = binary.BigEndian
	}
	if elf.Class(header[elf.EI_CLASS]) == elf.ELFCLASS32 {
		e.wordSize = 4
	}
	return e
}

func readProgramHeaders(in io.ReaderAt) (e encoding, headers []elf.ProgHeader, err error) {
	const entryAt, smallerHeader, countElsewhere = 0x18, 52, 0xffff
	header, err := readAt(in, 0, smallerHeader)
	if err != nil {
		return e, nil, err
	}
	e = encodingOf(header)
	sizesAt := entryAt + 3*e.wordSize + 6
	rest, err := readAt(in, smallerHeader, 3*e.wordSize-12)
	if err != nil {
		return e, nil, err
	}
	header = append(header, rest...)
	at := e.word(header[entryAt:], 1)
	stride, count := uint64(e.order.Uint16(header[sizesAt:])), uint64(e.order.Uint16(header[sizesAt+2:]))
	if stride != 8+6*e.wordSize {
		return e, nil, errors.New("they are damaged")
	}
	// With PN_XNUM the count is in a section header, which the kernel writes last of
	// all. The table then reaches up to the first thing that follows it.
	end := uint64(math.MaxUint64)
	if count != countElsewhere {
		end = at + count*stride
	} else if sections := e.word(header[entryAt:], 2); sections > at {
		end = sections
	}
	for ; at < end && end-at >= stride; at += stride {
		if len(headers) == maxSegments {
			return e, nil, fmt.Errorf("over the limit of %d segments", maxSegments)
		}
		entry, err := readAt(in, at, stride)
		if err != nil {
			return e, nil, err
		}
		p := e.programHeader(entry)
		if count == countElsewhere && p.Filesz > 0 && p.Off > at {
			end = min(end, p.Off)
		}
		headers = append(headers, p)
	}
	return e, headers, nil
}

func (e encoding) programHeader(entry []byte) elf.ProgHeader {
	flagsAt := 24
	if e.wordSize == 8 {
		flagsAt = 4
	}
	return elf.ProgHeader{
		Type: elf.ProgType(e.order.Uint32(entry)), Flags: elf.ProgFlag(e.order.Uint32(entry[flagsAt:])),
		Off: e.word(entry, 1), Vaddr: e.word(entry, 2), Filesz: e.word(entry, 4), Memsz: e.word(entry, 5),
	}
}

// A head is what the first bytes of an object say, as a core has them.
type head struct {
	buildID  string
	segments []elf.ProgHeader // those that are loaded; at least one
	image    []byte           // all of it, if it could be the vdso
}

// parseHead returns nil for a file that no loader would map.
func parseHead(data []byte) *head {
	e, headers, _ := readProgramHeaders(bytes.NewReader(data)) // there are none if it fails
	h := new(head)
	for _, p := range headers {
		if p.Type == elf.PT_LOAD && len(h.segments) < maxHeadSegments {
			h.segments = append(h.segments, p)
		}
		if p.Type == elf.PT_NOTE && h.buildID == "" && p.Off < uint64(len(data)) {
			notes := data[p.Off:]
			h.buildID = buildIDIn(notes[:min(p.Filesz, uint64(len(notes)))], e.order)
		}
	}
	if h.segments == nil {
		return nil
	}
	return h
}
