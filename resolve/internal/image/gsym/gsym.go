// Package gsym reads what llvm-gsymutil writes as an image that has no code, so
// that it serves as a binary's debug file, or without the binary.
package gsym

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

const bigEndianMagic, littleEndianMagic = "GSYM", "MYSG"

// maxName bounds a function's name, and each half of a path.
const maxName = 64 << 10

type header struct {
	Magic                  uint32
	Version                uint16
	OffsetSize, IDSize     uint8
	Base                   source.Address
	Functions              uint32
	StringsAt, StringsSize uint32
	ID                     [20]byte
}

// A file implements [image.Image].
type file struct {
	image.Bare
	image.Description
	header header
	data   []byte
	order  binary.ByteOrder

	starts   []byte // of the functions, in ascending order, counted from the base
	places   []byte // where in data each function is described
	paths    []byte // pairs of a folder and a base name
	strings  []byte
	hasLines bool
}

// Sniff reports whether data starts as a GSYM file does, in either byte order.
func Sniff(data []byte) bool {
	return bytes.HasPrefix(data, []byte(littleEndianMagic)) || bytes.HasPrefix(data, []byte(bigEndianMagic))
}

// Open is that of an [image.Format].
func Open(data *mapped.File, _ func(buildID string) image.Room) (image.Image, error) {
	f := &file{data: data.Data, order: binary.LittleEndian}
	if bytes.HasPrefix(f.data, []byte(bigEndianMagic)) {
		f.order, f.BigEndian = binary.BigEndian, true
	}
	err := f.readTables()
	if err == nil {
		err = f.readLayout()
	}
	if err != nil {
		return nil, fmt.Errorf("an unusable GSYM file: %w", err)
	}
	f.BuildID = hex.EncodeToString(f.header.ID[:f.header.IDSize])
	f.NamedAfterObject = true
	f.Remedy = image.Remedy{Flag: "-g", Missing: "build with -g, and convert the file that was not stripped"}
	f.hasLines = f.findLines()
	return f, nil
}

func (f *file) readTables() error {
	h := &f.header
	headerSize, err := binary.Decode(f.data, f.order, h)
	switch {
	case err != nil:
		return errCutShort
	case h.Version != 1:
		return fmt.Errorf("its version is %d, and only 1 is read", h.Version)
	case h.OffsetSize != 1 && h.OffsetSize != 2 && h.OffsetSize != 4 && h.OffsetSize != 8, int(h.IDSize) > len(h.ID):
		return errors.New("its header is damaged")
	case h.Functions == 0:
		return errors.New("it has no functions")
	}
	c := f.cursorOver(f.data[headerSize:])
	f.starts = c.take(uint64(h.Functions) * uint64(h.OffsetSize))
	c.take(uint64(-len(f.starts) & 3)) // padding to a multiple of 4
	f.places = c.take(uint64(h.Functions) * 4)
	f.paths = c.take(uint64(c.uint32()) * 8)
	if c.err != nil {
		return c.err
	}
	c = f.cursorAt(h.StringsAt)
	f.strings = c.take(uint64(h.StringsSize))
	return c.err
}

// readLayout takes the code to reach from the first function to the last. The base
// is where the object's first segment starts. No file offset is known.
func (f *file) readLayout() error {
	last, err := f.function(f.count() - 1)
	if err != nil {
		return err
	}
	base := f.header.Base
	code := source.Range{Start: f.start(0), End: max(last.End, last.Start+1)}
	if code.Start < base || code.End <= code.Start {
		return errors.New("its addresses are out of order")
	}
	f.Text = source.Ranges{code}
	f.CodeSections = f.Text
	f.Segments = []image.Segment{
		{Start: base, Size: uint64(code.Start - base), Readable: true},
		{Start: code.Start, Size: uint64(code.End - code.Start), Readable: true, Executable: true},
	}
	// The file does not say whether its object moves. One that does starts at 0,
	// unless it is one of Apple's programs.
	const appleProgramBase = 1 << 32
	f.Linkage = image.Fixed
	if base == 0 || base == appleProgramBase {
		f.Linkage = image.Movable
	}
	return nil
}

// findLines is false for a file that was converted from a symbol table alone.
func (f *file) findLines() bool {
	for i := range f.count() {
		fn, err := f.function(i)
		if err != nil || fn.lines != nil { // Answer tells of the damage
			return true
		}
	}
	return false
}

func (f *file) Describe() image.Description { return f.Description }

func (f *file) HasID(id string) bool { return id != "" && id == f.BuildID }

// text returns a view of a string, which is empty if the table has none there.
func (f *file) text(index image.NameIndex) []byte {
	rest := f.strings[min(uint64(index), uint64(len(f.strings))):]
	text, _, _ := bytes.Cut(rest[:min(len(rest), maxName)], []byte{0})
	return text
}
