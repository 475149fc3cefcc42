package gotable

import (
	"errors"
	"slices"

	"btfilt/resolve/internal/source"
)

const (
	// moduleWords is how much of runtime.moduledata is read.
	moduleWords = 45
	// textWord is the word of it that holds runtime.text.
	textWord = 22
	// maxTextSections is far more than 32-bit code offsets leave room for.
	maxTextSections = 1024
)

// A module is what the table needs from the runtime's module data.
type module struct {
	text     []textSection
	funcData []byte // go:func.*, which holds the lists of inlined calls
}

// A textSection is a stretch of Go code. Machines with short branches split a
// large program into several, and a linker may put its own code between them.
type textSection struct {
	source.Range
	offset uint64 // of Start, as the table counts
}

func (m memory) readModule(words []uint64, layout layout) (module, error) {
	// Module data has no version, and changes more often than the table does.
	// The list of text sections comes after the pointer to go:func.*, at once
	// or, in Go 1.26, a word later. Finding it there confirms the layout.
	for gap := range 2 {
		list := words[layout.funcDataWord+1+gap:]
		text := m.textSections(source.Address(list[0]), list[1], list[2])
		if text != nil && text[0].offset == 0 && text[0].Start == source.Address(words[textWord]) {
			return module{text: text, funcData: m.from(source.Address(words[layout.funcDataWord]))}, nil
		}
	}
	return module{}, errors.New("module data is damaged, or from a Go release after 1.26")
}

// textSections reads a slice of runtime.textsect, or returns nil if these are
// not the three words of one.
func (m memory) textSections(address source.Address, length, capacity uint64) []textSection {
	const wordsEach = 3
	if length != capacity || length > maxTextSections {
		return nil
	}
	var sections []textSection
	for fields := range slices.Chunk(m.words(address, int(length)*wordsEach), wordsEach) {
		offset, end, start := fields[0], fields[1], source.Address(fields[2])
		sections = append(sections, textSection{source.Range{Start: start, End: start + source.Address(end-offset)}, offset})
	}
	return sections
}
