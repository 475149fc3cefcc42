// Package elffile finds the parts of an ELF file that symbolizing needs: its
// identity, layout, code, symbols and debug sections.
package elffile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"sync"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// ErrNotELF is returned for a file of another kind.
var ErrNotELF = errors.New("not an ELF file")

// A File is an open ELF file. Its methods must run under [mapped.Guard].
type File struct {
	*mapped.File
	Header  *elf.File
	BuildID string // lower-case hex, or empty
	// Text is where code lies, which even a debug-only file knows.
	Text source.Ranges
	// Code is the instructions. A debug-only file has none.
	Code machine.Code
	// Damage says why the section headers were ignored, if they were.
	Damage error

	slot     cache.Slot
	mu       sync.Mutex
	sections map[string]section.Section
}

// Open maps and parses the file at path. Work worth keeping goes under slot.
func Open(path string, slot cache.Slot) (*File, error) {
	image, err := mapped.Open(path)
	if err != nil {
		return nil, err
	}
	f := &File{File: image}
	if err := mapped.Guard(f.parse); err != nil {
		image.Close()
		return nil, err
	}
	// A rebuild can keep the size and the time stamp. The time of the last change is
	// only the second choice, since each use of a file in debuginfod's cache moves it.
	build := cmp.Or(f.BuildID, fmt.Sprint("changed at ", image.Touched))
	f.slot = slot.For(fmt.Appendf(nil, "%s %d %d", build, image.Info.Size(), image.Info.ModTime().UnixNano()))
	return f, nil
}

// Parse reads an ELF image that is already in memory.
func Parse(name string, image []byte) (*File, error) {
	f := &File{File: &mapped.File{Path: name, Data: image}}
	return f, f.parse()
}

func (f *File) parse() (err error) {
	if !bytes.HasPrefix(f.Data, []byte(elf.ELFMAG)) {
		return ErrNotELF
	}
	if err = checkSectionNames(f.Data); err == nil {
		f.Header, err = elf.NewFile(bytes.NewReader(f.Data))
	}
	if err != nil {
		// Section headers come last, so a truncated file loses them first.
		f.Damage = fmt.Errorf("unreadable section headers (is the file cut short?): %w", err)
		if f.Header, err = elf.NewFile(withoutSections(f.Data)); err != nil || len(f.Header.Progs) == 0 {
			return f.Damage
		}
	}
	if f.Header.Type == elf.ET_CORE {
		return errors.New("a core dump, not a program")
	}
	f.sections = map[string]section.Section{}
	f.BuildID = f.findBuildID()
	if f.Header.Type == elf.ET_REL {
		f.placeSections()
	}
	f.findCode()
	return nil
}

// Close releases the file and everything read from it.
func (f *File) Close() {
	for _, s := range f.sections {
		_ = mapped.Guard(func() error { s.Close(); return nil }) // only the cache can suffer
	}
	f.File.Close()
}

// Inflated returns roughly how much memory its compressed sections have filled.
func (f *File) Inflated() (total int64) {
	for _, s := range f.sections {
		total += s.Inflated()
	}
	return total
}

// Evict lets what has been read of the file leave memory, until it is read again.
func (f *File) Evict() {
	if f.Info != nil {
		mapped.Evict(f.Data)
	}
}

// Slot returns the place in the cache for this version of this file.
func (f *File) Slot() cache.Slot { return f.slot }

// slice returns size bytes at a file offset.
func (f *File) slice(offset, size uint64) ([]byte, error) {
	if total := uint64(len(f.Data)); offset > total || size > total-offset {
		return nil, fmt.Errorf("lies past the end of the file: %w", io.ErrUnexpectedEOF)
	}
	return f.Data[offset : offset+size], nil
}

// stored returns a section's bytes as they are in the file, or nil.
func (f *File) stored(s *elf.Section) []byte {
	if s == nil || s.Type == elf.SHT_NOBITS {
		return nil
	}
	data, _ := f.slice(s.Offset, s.FileSize)
	return data
}

func (f *File) is64() bool { return f.Header.Class == elf.ELFCLASS64 }

func (f *File) wordSize() int {
	if f.is64() {
		return 8
	}
	return 4
}

// word returns the i'th address-sized word of data.
func (f *File) word(data []byte, i int) uint64 {
	if f.is64() {
		return f.Header.ByteOrder.Uint64(data[i*8:])
	}
	return uint64(f.Header.ByteOrder.Uint32(data[i*4:]))
}
