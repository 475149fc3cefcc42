package elf

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"

	"btfilt/resolve/internal/section"
)

// A patch is what one type of relocation does to a debug section.
type patch struct {
	bits int // of the field; 0 for a relocation that symbolizing can ignore
	sign int // 0 replaces the field; 1 and -1 add to and subtract from it
}

// uleb stands for the width of a ULEB128 field.
const uleb = -1

// RISC-V types that debug/elf does not name.
const (
	riscvSetULEB elf.R_RISCV = 60
	riscvSubULEB elf.R_RISCV = 61
)

// patchFor knows the types that put addresses and offsets in DWARF. Others
// there concern thread-local variables.
func patchFor(machine elf.Machine, kind uint32) (p patch, known bool) {
	absolute := func(kind32, kind64 uint32) (patch, bool) {
		switch {
		case kind == kind32:
			p.bits = 32
		case kind == kind64 && kind != 0:
			p.bits = 64
		}
		return p, true
	}
	switch machine {
	case elf.EM_X86_64:
		return absolute(uint32(elf.R_X86_64_32), uint32(elf.R_X86_64_64))
	case elf.EM_AARCH64:
		return absolute(uint32(elf.R_AARCH64_ABS32), uint32(elf.R_AARCH64_ABS64))
	case elf.EM_PPC, elf.EM_PPC64:
		return absolute(uint32(elf.R_PPC64_ADDR32), uint32(elf.R_PPC64_ADDR64))
	case elf.EM_S390:
		return absolute(uint32(elf.R_390_32), uint32(elf.R_390_64))
	case elf.EM_386:
		return absolute(uint32(elf.R_386_32), 0)
	case elf.EM_ARM:
		return absolute(uint32(elf.R_ARM_ABS32), 0)
	case elf.EM_RISCV:
		return riscvPatch(elf.R_RISCV(kind)), true
	}
	return patch{}, false
}

// riscvPatch has more types: the linker shrinks code, so even lengths are relocated.
func riscvPatch(kind elf.R_RISCV) patch {
	switch {
	case kind == elf.R_RISCV_32 || kind == elf.R_RISCV_64:
		return patch{bits: 32 << (kind - elf.R_RISCV_32)}
	case kind >= elf.R_RISCV_SET8 && kind <= elf.R_RISCV_SET32:
		return patch{bits: 8 << (kind - elf.R_RISCV_SET8)}
	case kind >= elf.R_RISCV_ADD8 && kind <= elf.R_RISCV_ADD64:
		return patch{8 << (kind - elf.R_RISCV_ADD8), 1}
	case kind >= elf.R_RISCV_SUB8 && kind <= elf.R_RISCV_SUB64:
		return patch{8 << (kind - elf.R_RISCV_SUB8), -1}
	case kind == riscvSetULEB:
		return patch{bits: uleb}
	case kind == riscvSubULEB:
		return patch{uleb, -1}
	}
	return patch{}
}

// relocate applies the relocations meant for the section with the given index.
func (f *file) relocate(s section.Section, index int) section.Section {
	for _, rel := range f.header.Sections {
		if !holdsRelocations(rel) || int(rel.Info) != index {
			continue
		}
		defer s.Close()
		data, err := s.Read(0, s.Size())
		if err == nil {
			data = bytes.Clone(data)
			err = f.applyAll(data, rel)
		}
		if err != nil {
			return section.Broken(s.Name(), fmt.Errorf("cannot be relocated: %w", err))
		}
		return section.Plain(s.Name(), data)
	}
	return s
}

func (f *file) applyAll(data []byte, rel *elf.Section) error {
	symbols := f.symbolTable(f.sectionAt(rel.Link))
	for r, err := range f.relocations(rel) {
		if err != nil {
			return err
		}
		p, known := patchFor(f.header.Machine, r.kind)
		if !known {
			return fmt.Errorf("relocations for %v are not supported", f.header.Machine)
		}
		if uint64(r.symbol) >= uint64(symbols.Len()) || r.offset >= uint64(len(data)) || len(data[r.offset:])*8 < p.bits {
			return errors.New("a relocation is out of range")
		}
		if !r.hasAddend {
			p.sign = 1 // the addend is in the field
		}
		var target symbol
		symbols.read(int(r.symbol), &target)
		value := uint64(target.value) + r.addend
		p.apply(data[r.offset:], value, f.header.ByteOrder)
	}
	return nil
}

func (p patch) apply(field []byte, value uint64, order binary.ByteOrder) {
	result := func(old uint64) uint64 {
		if p.sign == 0 {
			return value
		}
		return old + uint64(p.sign)*value
	}
	switch p.bits {
	case 8:
		field[0] = byte(result(uint64(field[0])))
	case 16:
		order.PutUint16(field, uint16(result(uint64(order.Uint16(field)))))
	case 32:
		order.PutUint32(field, uint32(result(uint64(order.Uint32(field)))))
	case 64:
		order.PutUint64(field, result(order.Uint64(field)))
	case uleb:
		old, length := binary.Uvarint(field)
		for i := range max(length, 0) {
			field[i] = field[i]&0x80 | byte(result(old)>>(7*i))&0x7f
		}
	}
}
