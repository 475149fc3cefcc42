// Package elf reads ELF files as images: their identity, layout, code, symbols
// and debug sections. No other part of resolve knows the format.
package elf

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"io"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
)

// A file implements [image.Image].
type file struct {
	image.Bare
	image.Description
	data   []byte
	header *elf.File

	debug *image.DebugSections
}

// Sniff reports whether data starts as an ELF file does.
func Sniff(data []byte) bool { return bytes.HasPrefix(data, []byte(elf.ELFMAG)) }

// Open is that of an [image.Format].
func Open(data *mapped.File, roomFor func(buildID string) image.Room) (image.Image, error) {
	f := &file{data: data.Data}
	if err := f.parse(); err != nil {
		return nil, err
	}
	f.debug = image.NewDebugSections(data, roomFor(f.BuildID))
	return f, nil
}

func (f *file) parse() error {
	if err := f.readHeaders(); err != nil {
		return err
	}
	if f.header.Type == elf.ET_CORE {
		return errors.New("a core dump, not a program; give it with --map")
	}
	f.BuildID = f.findBuildID()
	f.BigEndian = f.header.Data == elf.ELFDATA2MSB
	f.Is32Bit = !f.is64()
	f.readLayout()
	f.findCode()
	return nil
}

func (f *file) readHeaders() error {
	err := checkSectionNames(f.data)
	if err == nil {
		f.header, err = elf.NewFile(bytes.NewReader(f.data))
	}
	if err == nil {
		return nil
	}
	// Section headers come last, so a truncated file loses them first.
	f.Damage = fmt.Errorf("unreadable section headers (is the file cut short?): %w", err)
	f.header, err = elf.NewFile(withoutSections(f.data))
	if err != nil || len(f.header.Progs) == 0 {
		return f.Damage
	}
	return nil
}

func (f *file) Describe() image.Description { return f.Description }

func (f *file) Release() { f.debug.Release() }

// slice returns size bytes at a file offset.
func (f *file) slice(offset, size uint64) ([]byte, error) {
	if total := uint64(len(f.data)); offset > total || size > total-offset {
		return nil, fmt.Errorf("lies past the end of the file: %w", io.ErrUnexpectedEOF)
	}
	return f.data[offset : offset+size], nil
}

// stored returns a section's bytes as they are in the file, or nil.
func (f *file) stored(s *elf.Section) []byte {
	if s == nil || s.Type == elf.SHT_NOBITS {
		return nil
	}
	data, _ := f.slice(s.Offset, s.FileSize)
	return data
}

func (f *file) is64() bool { return f.header.Class == elf.ELFCLASS64 }

func (f *file) wordSize() int {
	if f.is64() {
		return 8
	}
	return 4
}

// word returns the i'th address-sized word of data.
func (f *file) word(data []byte, i int) uint64 {
	return encoding{f.header.ByteOrder, uint64(f.wordSize())}.word(data, uint64(i))
}
