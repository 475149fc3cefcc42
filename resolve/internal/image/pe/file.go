// Package pe reads Windows' programs and DLLs as images: their identity, layout,
// code, symbols and DWARF. No other part of resolve knows the format.
package pe

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// An rva is a distance from where the file is loaded.
type rva uint32

// A file implements [image.Image].
type file struct {
	image.Bare
	image.Description
	headers
	data    []byte
	pdbPath string

	debug *image.DebugSections
}

// Sniff reports whether data starts as a PE file does.
func Sniff(data []byte) bool { return bytes.HasPrefix(data, []byte("MZ")) }

// Open is that of an [image.Format].
func Open(data *mapped.File, roomFor func(buildID string) image.Room) (image.Image, error) {
	h, err := readHeaders(data.Data)
	if err != nil {
		return nil, err
	}
	f := &file{headers: h, data: data.Data}
	if f.isManagedOnly() {
		return nil, errors.New("a .NET assembly, whose code only its runtime can name")
	}
	set, err := instructionSet(f.Machine)
	if err != nil {
		return nil, err
	}
	f.WindowsModule = true
	f.readLayout(set)
	f.BuildID, f.pdbPath = f.readCodeView()
	f.HasPDB = f.pdbPath != ""
	f.TimeStamp = fmt.Sprintf("%08x", f.TimeDateStamp)
	f.NamedByExports = true
	f.NoFileOffsets = true
	if set == machine.I386 {
		f.Undecorate = undecorate
	}
	f.Remedy = f.remedy()
	f.Damage = f.checkLength()
	f.debug = image.NewDebugSections(data, roomFor(f.BuildID))
	return f, nil
}

func (f *file) Describe() image.Description { return f.Description }

// isManagedOnly is true of ReadyToRun assemblies too, whose code only the runtime can name.
func (f *file) isManagedOnly() bool {
	const flagsAt, ilOnly, ilLibrary = 16, 1, 4
	header := f.directory(pe.IMAGE_DIRECTORY_ENTRY_COM_DESCRIPTOR)
	return uint32At(header, flagsAt)&(ilOnly|ilLibrary) != 0
}

func (f *file) checkLength() error {
	for _, s := range f.sections {
		if len(f.stored(s)) < int(s.fileSize) {
			return fmt.Errorf("section %q lies past the end of the file (is it cut short?)", s.name)
		}
	}
	return nil
}

// address returns the link-time address of an RVA.
func (f *file) address(at rva) source.Address { return f.imageBase + source.Address(at) }

// stored returns as much of a section as the file holds.
func (f *file) stored(s sectionHeader) []byte {
	return upTo(f.data, uint64(s.fileOffset), uint64(s.fileSize))
}

// from returns the bytes from an RVA to the end of its section.
func (f *file) from(at rva) []byte {
	s, found := f.sectionAt(at)
	if !found {
		return nil
	}
	return upTo(f.stored(s), uint64(at-s.start), uint64(s.fileSize))
}

// directory returns as much of one of the header's tables as the file holds.
func (f *file) directory(index int) []byte {
	entry := f.directories[index]
	return upTo(f.from(rva(entry.VirtualAddress)), 0, uint64(entry.Size))
}

// upTo returns as much of a range of data as exists.
func upTo(data []byte, offset, size uint64) []byte {
	rest := data[min(offset, uint64(len(data))):]
	return rest[:min(size, uint64(len(rest)))]
}

// uint32At returns zero for a number past the end of data.
func uint32At(data []byte, offset uint64) uint32 {
	field := upTo(data, offset, 4)
	if len(field) < 4 {
		return 0
	}
	return binary.LittleEndian.Uint32(field)
}

// beforeNUL returns the string that data starts with, cut at [section.MaxString].
func beforeNUL(data []byte) []byte {
	text, _, _ := bytes.Cut(upTo(data, 0, section.MaxString), []byte{0})
	return text
}
