package macho

import (
	"debug/macho"
	"encoding/binary"
	"errors"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/source"
)

// A symbol names its section in one byte, so no file has more of either.
const maxSections, maxSegments = 255, 255

type sectionHeader struct {
	source.Range
	name          string
	offset, flags uint32
}

func (s *sectionHeader) size() uint64 { return uint64(s.End - s.Start) }

func (s *sectionHeader) isCode() bool {
	const pureInstructions, someInstructions = 0x80000000, 0x400
	return s.flags&(pureInstructions|someInstructions) != 0 && s.Start < s.End
}

// isStored is false for the sections of which a dSYM keeps only the headers.
func (s *sectionHeader) isStored() bool { return s.offset != 0 }

func (f *file) readSegment(command []byte) error {
	var segment macho.Segment64
	size, err := binary.Decode(command, binary.LittleEndian, &segment)
	if err != nil {
		return err
	}
	if len(f.segments) == maxSegments || uint64(len(f.sections))+uint64(segment.Nsect) > maxSections {
		return errors.New("over the limit of 255 segments or sections")
	}
	f.segments = append(f.segments, segment)
	headers := make([]macho.Section64, segment.Nsect)
	if _, err := binary.Decode(command[size:], binary.LittleEndian, headers); err != nil {
		return err
	}
	for _, h := range headers {
		f.sections = append(f.sections, sectionHeader{
			Range: source.Range{Start: source.Address(h.Addr), End: source.Address(h.Addr + h.Size)},
			name:  string(upToNUL(h.Name[:])), offset: h.Offset, flags: h.Flags,
		})
	}
	return nil
}

// section returns the first section of a name, or nil. A header has room for 16 bytes of it.
func (f *file) section(name string) *sectionHeader {
	name = name[:min(len(name), 16)]
	i := slices.IndexFunc(f.sections, func(s sectionHeader) bool { return s.name == name })
	if i < 0 {
		return nil
	}
	return &f.sections[i]
}

func (f *file) readLayout() {
	const readable, writable, executable = 1, 2, 4
	f.Linkage = image.Movable
	if f.kind == macho.TypeObj {
		f.Linkage = image.Unlinked
	}
	// dyld maps its shared cache at the region that <mach/shared_region.h> gives.
	f.SystemRange = source.Range{Start: 0x7ff800000000, End: 0x7ffffe000000}
	if f.cpu == macho.CpuArm64 {
		f.LoadAlignment = 16 << 10
		f.SystemRange = source.Range{Start: 0x180000000, End: 0x280000000}
	}
	for _, s := range f.segments {
		switch string(upToNUL(s.Name[:])) {
		case "__PAGEZERO", "__DWARF": // neither is loaded
		default:
			f.Segments = append(f.Segments, image.Segment{
				Start: source.Address(s.Addr), Size: s.Memsz, Alignment: uint64(max(f.LoadAlignment, source.PageSize)),
				FileOffset: s.Offset, FileSize: s.Filesz,
				Readable: s.Prot&readable != 0, Writable: s.Prot&writable != 0, Executable: s.Prot&executable != 0,
			})
		}
	}
	// The sanitizers print a link-time address in a program, but an offset in a library.
	f.OffsetsBelow = f.base()
	if text := f.section("__text"); text != nil {
		f.TextSection, f.HasTextSection = text.Start, true
	}
	f.findCode()
}

// base returns the address of the Mach header.
func (f *file) base() source.Address {
	if len(f.Segments) == 0 {
		return 0
	}
	return f.Segments[0].Start
}

func (f *file) findCode() {
	var pieces []machine.Piece
	for _, s := range f.sections {
		if !s.isCode() {
			continue
		}
		f.CodeSections = append(f.CodeSections, s.Range)
		if f.kind == typeDSYM || !s.isStored() {
			continue
		}
		if code := f.stored("code", s.offset, s.size()); code != nil {
			pieces = append(pieces, machine.Piece{Start: s.Start, Bytes: code})
		}
	}
	f.Text = f.CodeSections
	f.Code = machine.New(f.instructionSet(), pieces)
}

func (f *file) instructionSet() machine.InstructionSet {
	switch f.cpu {
	case macho.CpuAmd64:
		return machine.AMD64
	case macho.CpuArm64:
		return machine.ARM64
	default:
		return machine.Unknown
	}
}
