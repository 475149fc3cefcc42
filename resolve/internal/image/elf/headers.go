package elf

import (
	"bytes"
	"debug/elf"
	"errors"
)

// This file stands between debug/elf and section headers that it cannot be trusted with.

// withoutSections reads as an image whose header lists no sections.
type withoutSections []byte

func (data withoutSections) ReadAt(p []byte, offset int64) (int, error) {
	n, err := bytes.NewReader(data).ReadAt(p, offset)
	if offset != 0 {
		return n, err
	}
	table, counts, end := 0x28, 0x3c, 0x40
	if len(data) > elf.EI_CLASS && elf.Class(data[elf.EI_CLASS]) == elf.ELFCLASS32 {
		table, counts, end = 0x20, 0x30, 0x34
	}
	if n >= end {
		clear(p[table : counts-12])
		clear(p[counts:end])
	}
	return n, err
}

// checkSectionNames refuses names that would cost far more than the file's size:
// debug/elf inflates their table without bound, and copies each name from it.
// Any other damage is left for debug/elf to report.
func checkSectionNames(data []byte) error {
	if len(data) < 0x40 {
		return nil
	}
	e := encodingOf(data)
	order, word := e.order, e.wordSize
	counts := 0x22 + 3*word
	total := uint64(len(data))
	number := func(at, size uint64) uint64 {
		switch {
		case at > total-size:
			return 0
		case size == 2:
			return uint64(order.Uint16(data[at:]))
		case size == 4:
			return uint64(order.Uint32(data[at:]))
		}
		return order.Uint64(data[at:])
	}
	table := number(0x18+2*word, word)
	stride := number(counts, 2)
	count := number(counts+2, 2)
	index := number(counts+4, 2)
	if table == 0 || stride == 0 {
		return nil
	}
	// Numbers too large for the file's header are kept in the first section's.
	if count == 0 {
		count = number(table+8+3*word, word)
	}
	if index == uint64(elf.SHN_XINDEX) {
		index = number(table+8+4*word, 4)
	}

	names := table + index*stride
	if elf.SectionFlag(number(names+8, word))&elf.SHF_COMPRESSED != 0 {
		return errors.New("section names are compressed")
	}
	start := number(names+8+2*word, word)
	var copied uint64
	for i := range min(count, total/stride) {
		name, _, _ := bytes.Cut(data[min(start+number(table+i*stride, 4), total):], []byte{0})
		copied += uint64(len(name))
		if copied > 4*total {
			return errors.New("section names are impossibly long")
		}
	}
	return nil
}
