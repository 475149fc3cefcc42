package image

import (
	"iter"

	"btfilt/resolve/internal/source"
)

// A Layout says where the parts of an image lie, by link-time address.
type Layout struct {
	Linkage Linkage
	// LoadAlignment is what every load address is a multiple of, if that is more than a page.
	LoadAlignment source.Address
	// Segments are what a loader maps, in the order of the headers.
	Segments []Segment
	// Relative is set if the file counts from the start of its image, and only
	// supposes that to be at its first segment. The object that it serves knows.
	Relative bool
	// OffsetsBelow is the lowest link-time address that such a file's object can have.
	// A lower number can only be an offset.
	OffsetsBelow source.Address
	// MayBeFixed is set if such a file supposes its image to be at 0, as a movable one is,
	// and cannot tell. The addresses of a program that was not moved then lead nowhere.
	MayBeFixed bool
	// Text is where code lies, which even a debug-only file knows.
	Text source.Ranges
	// CodeSections are the sections that make it up, if the file lists any.
	CodeSections source.Ranges
	// TextSection is where the section .text starts, if HasTextSection is set.
	TextSection    source.Address
	HasTextSection bool
	// SystemRange is the runtime addresses that its system keeps for its own libraries, if any.
	SystemRange source.Range
}

// A Linkage says how link-time addresses relate to those of a process.
type Linkage uint8

const (
	// UnknownLinkage promises nothing.
	UnknownLinkage Linkage = iota
	// Fixed images run at their link-time addresses.
	Fixed
	// Movable images are loaded a whole number of pages away from them.
	Movable
	// Unlinked images, such as kernel modules, are loaded section by section.
	Unlinked
)

// A Segment is a stretch of memory. Its first FileSize bytes come from the file.
type Segment struct {
	Start                          source.Address
	Size, Alignment                uint64
	FileOffset, FileSize           uint64
	Readable, Writable, Executable bool
}

// CodeSegments yields the segments that are executable.
func (l *Layout) CodeSegments() iter.Seq[Segment] {
	return func(yield func(Segment) bool) {
		for _, segment := range l.Segments {
			if segment.Executable && !yield(segment) {
				return
			}
		}
	}
}
