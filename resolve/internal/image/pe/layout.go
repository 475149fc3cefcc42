package pe

import (
	"debug/pe"
	"fmt"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/source"
)

// loadAlignment is what Windows makes every load address a multiple of.
const loadAlignment = 64 << 10

func instructionSet(code uint16) (machine.InstructionSet, error) {
	name := fmt.Sprintf("machine %#x", code)
	switch code {
	case pe.IMAGE_FILE_MACHINE_I386:
		return machine.I386, nil
	case pe.IMAGE_FILE_MACHINE_AMD64:
		return machine.AMD64, nil
	case pe.IMAGE_FILE_MACHINE_ARM64:
		return machine.ARM64, nil
	case pe.IMAGE_FILE_MACHINE_ARM, pe.IMAGE_FILE_MACHINE_ARMNT, pe.IMAGE_FILE_MACHINE_THUMB:
		name = "32-bit ARM"
	case pe.IMAGE_FILE_MACHINE_IA64:
		name = "Itanium"
	case pe.IMAGE_FILE_MACHINE_RISCV32, pe.IMAGE_FILE_MACHINE_RISCV64:
		name = "RISC-V"
	case pe.IMAGE_FILE_MACHINE_EBC:
		name = "EFI byte code"
	}
	return machine.Unknown, fmt.Errorf("a PE file for %s; only x86, x64 and ARM64 are read", name)
}

func (f *file) readLayout(set machine.InstructionSet) {
	f.Linkage, f.LoadAlignment = image.Movable, loadAlignment
	if f.Characteristics&pe.IMAGE_FILE_RELOCS_STRIPPED != 0 {
		f.Linkage = image.Fixed
	}
	// The headers are loaded too, and an RVA counts from them.
	f.Segments = []image.Segment{{Start: f.imageBase, Size: uint64(f.headersSize), FileSize: uint64(f.headersSize), Readable: true}}
	var pieces []machine.Piece
	for _, s := range f.sections {
		span := source.Range{Start: f.address(s.start), End: f.address(s.end)}
		f.Segments = append(f.Segments, image.Segment{
			Start: span.Start, Size: uint64(s.end - s.start), FileOffset: uint64(s.fileOffset), FileSize: uint64(s.fileSize),
			Readable: s.flags&pe.IMAGE_SCN_MEM_READ != 0, Writable: s.flags&pe.IMAGE_SCN_MEM_WRITE != 0, Executable: s.isCode(),
		})
		if !s.isCode() {
			continue
		}
		f.Text = append(f.Text, span)
		if code := f.stored(s); len(code) > 0 {
			pieces = append(pieces, machine.Piece{Start: span.Start, Bytes: code})
		}
	}
	f.CodeSections = f.Text
	f.Code = machine.New(set, pieces)
	if text, found := f.sectionNamed(".text"); found {
		f.TextSection, f.HasTextSection = f.address(text.start), true
	}
}
