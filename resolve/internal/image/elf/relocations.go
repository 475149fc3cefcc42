package elf

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"iter"
)

// This file decodes the three kinds of relocation table.

// sectionCREL is LLVM's SHT_CREL, a table of differences in LEB128.
const sectionCREL elf.SectionType = 0x40000014

// A relocation is one entry of such a table.
type relocation struct {
	offset, addend uint64
	symbol, kind   uint32
	hasAddend      bool
}

func holdsRelocations(s *elf.Section) bool {
	return s.Type == elf.SHT_RELA || s.Type == elf.SHT_REL || s.Type == sectionCREL
}

// relocations yields the entries of a table. An error is the last thing it yields.
func (f *file) relocations(table *elf.Section) iter.Seq2[relocation, error] {
	if table.Type == sectionCREL {
		return compactRelocations(f.stored(table), f.is64())
	}
	return f.fixedRelocations(f.stored(table), table.Type == elf.SHT_RELA)
}

func (f *file) fixedRelocations(table []byte, hasAddend bool) iter.Seq2[relocation, error] {
	size := 2 * f.wordSize()
	if hasAddend {
		size += f.wordSize()
	}
	return func(yield func(relocation, error) bool) {
		for entries := table; len(entries) >= size; entries = entries[size:] {
			r := relocation{offset: f.word(entries, 0), hasAddend: hasAddend}
			info := f.word(entries, 1)
			r.symbol, r.kind = elf.R_SYM32(uint32(info)), elf.R_TYPE32(uint32(info))
			if f.is64() {
				r.symbol, r.kind = elf.R_SYM64(info), elf.R_TYPE64(info)
			}
			if hasAddend {
				r.addend = f.word(entries, 2)
			}
			if !yield(r, nil) {
				return
			}
		}
	}
}

// compactRelocations reads CREL. Each entry takes at least a byte, so the
// table's size bounds the work, whatever count it claims.
func compactRelocations(table []byte, is64 bool) iter.Seq2[relocation, error] {
	const (
		shiftMask, addendsFlag, countShift = 3, 4, 3 // of the header
		newSymbol, newKind, newAddend      = 1, 2, 4 // of an entry's first byte
	)
	return func(yield func(relocation, error) bool) {
		numbers := lebReader{data: table}
		header := numbers.unsigned()
		r := relocation{hasAddend: header&addendsFlag != 0}
		flagBits := 2
		if r.hasAddend {
			flagBits = 3
		}
		for range header >> countShift {
			// With its flags, the difference of offsets can be wider than 64 bits.
			first := numbers.byte()
			distance := uint64(first&^lebMore) >> flagBits
			if first&lebMore != 0 {
				distance |= numbers.unsigned() << (lebBits - flagBits)
			}
			r.offset += distance << (header & shiftMask)
			if !is64 {
				r.offset = uint64(uint32(r.offset))
			}
			if first&newSymbol != 0 {
				r.symbol += uint32(numbers.signed())
			}
			if first&newKind != 0 {
				r.kind += uint32(numbers.signed())
			}
			if first&newAddend != 0 && r.hasAddend {
				r.addend += uint64(numbers.signed())
			}
			if numbers.err != nil {
				break
			}
			if !yield(r, nil) {
				return
			}
		}
		if numbers.err != nil {
			yield(relocation{}, numbers.err)
		}
	}
}

// Each byte of LEB128 has seven bits of the number, and one that says more follow.
const lebBits, lebMore = 7, 0x80

// A lebReader reads numbers in LEB128. Its error sticks.
type lebReader struct {
	data []byte
	err  error
}

func (r *lebReader) fail() {
	r.data, r.err = nil, errors.New("its CREL relocations are cut short or malformed")
}

func (r *lebReader) byte() byte {
	if len(r.data) == 0 {
		r.fail()
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// bits returns a number's bits, and how many were stored.
func (r *lebReader) bits() (value uint64, width int) {
	for range binary.MaxVarintLen64 {
		b := r.byte()
		value |= uint64(b&^lebMore) << width
		width += lebBits
		if b&lebMore == 0 {
			return value, width
		}
	}
	r.fail()
	return 0, width
}

func (r *lebReader) unsigned() uint64 {
	value, _ := r.bits()
	return value
}

func (r *lebReader) signed() int64 {
	value, width := r.bits()
	spare := max(0, 64-width)
	return int64(value<<spare) >> spare
}
