// Package pdb reads a PDB as an image that has no code, so that it serves as a
// binary's debug file, or without the binary.
package pdb

import (
	"debug/pe"
	"fmt"
	"strings"

	"btfilt/resolve/internal/debug/pdb"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

// A file implements [image.Image].
type file struct {
	image.Bare
	image.Description
	contents *pdb.File
	base     source.Address
}

// Sniff reports whether data starts as any kind of PDB does.
func Sniff(data []byte) bool { return pdb.Sniff(data) }

// Open is that of an [image.Format].
func Open(data *mapped.File, _ func(buildID string) image.Room) (image.Image, error) {
	contents, err := pdb.Open(data.Data)
	if err != nil {
		return nil, err
	}
	if data.OnDisk() {
		contents.Evict = mapped.Evict
	}
	f := &file{contents: contents}
	f.BuildID = fmt.Sprintf("%s%x", strings.ToLower(contents.GUID), contents.Age)
	f.Remedy = image.Remedy{Flag: "/Zi", Missing: "build with /Zi, and give the PDB that was not stripped"}
	f.WindowsModule, f.NamedByExports = true, true
	f.readLayout()
	return f, nil
}

func (f *file) Describe() image.Description { return f.Description }

func (f *file) HasID(id string) bool {
	return id == f.BuildID || f.contents.AnyAge && strings.HasPrefix(id, strings.ToLower(f.contents.GUID))
}

func (f *file) isX86() bool { return f.contents.Machine == pe.IMAGE_FILE_MACHINE_I386 }

func (f *file) rangeOf(s pdb.Span) source.Range {
	start := f.base + source.Address(s.Start)
	return source.Range{Start: start, End: start + source.Address(s.Size)}
}

func (f *file) readLayout() {
	const loadAlignment = 64 << 10
	f.Linkage, f.LoadAlignment, f.Relative = image.Movable, loadAlignment, true
	f.base, f.OffsetsBelow = f.linkBase()
	// The headers are loaded too, and an RVA counts from them.
	f.Segments = []image.Segment{{Start: f.base, Size: uint64(f.contents.Sections[0].Start), Readable: true}}
	for _, s := range f.contents.Sections {
		span := f.rangeOf(s.Span)
		f.Segments = append(f.Segments, image.Segment{Start: span.Start, Size: uint64(s.Size), Readable: true, Executable: s.Executable})
		if s.Executable {
			f.Text = append(f.Text, span)
		}
		if s.Name == ".text" && !f.HasTextSection {
			f.TextSection, f.HasTextSection = span.Start, true
		}
	}
	f.CodeSections = f.Text
}

func (f *file) Lines() image.Lines {
	if !f.contents.HasLines() {
		return nil
	}
	return lines{f}
}

// lines implements [image.Lines].
type lines struct{ *file }

func (l lines) Answer(queries []source.Query) error { return l.contents.Answer(l.base, queries) }

func (l lines) Functions() image.SymbolTable { return functions{l.file, l.contents.Functions()} }
