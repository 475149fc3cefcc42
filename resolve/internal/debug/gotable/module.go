package gotable

import (
	"errors"
	"slices"

	"btfilt/resolve/internal/source"
)

const (
	// moduleWords is how much of runtime.moduledata is read. Every release has more.
	moduleWords = 64
	// tableWords is how many of the first words are about the function table.
	tableWords = 20
	// maxTextSections is far more than 32-bit code offsets leave room for.
	maxTextSections = 1024
	// sampledFunctions is how many functions a pointer to go:func.* is tried on.
	sampledFunctions = 16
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

// readModule knows no field by its place. Module data has no version, and changes
// more often than the table does: Go 1.26 added one word, and 1.27 three.
func (m memory) readModule(words []uint64, table *Table) (module, error) {
	words = words[tableWords:]
	text := m.findText(words)
	if text == nil {
		return module{}, errors.New("module data is damaged: it lists no code")
	}
	sample := table.sampleInliners()
	if len(sample) == 0 {
		return module{text: text}, nil
	}
	for _, word := range words {
		funcData := m.from(source.Address(word))
		if table.holdsCalls(funcData, sample) {
			return module{text: text, funcData: funcData}, nil
		}
	}
	return module{}, errors.New("module data is damaged: it does not lead to the inlined calls")
}

// findText returns the list of text sections. It begins at runtime.text, which
// an earlier word holds.
func (m memory) findText(words []uint64) []textSection {
	for i := range len(words) - 2 {
		text := m.textSections(source.Address(words[i]), words[i+1], words[i+2])
		if text != nil && text[0].offset == 0 && text[0].Start != 0 && slices.Contains(words[:i], uint64(text[0].Start)) {
			return text
		}
	}
	return nil
}

// sampleInliners returns the first few functions that have inlined calls.
func (t *Table) sampleInliners() (sample []*function) {
	for i := 0; i < t.count && len(sample) < sampledFunctions; i++ {
		f := t.function(i)
		if f.damage == nil && f.callsOffset != noData {
			sample = append(sample, f)
		}
	}
	return sample
}

// holdsCalls reports whether funcData has, for most of the functions, a first call
// that starts a name and is made inside the function. The rest may be damaged.
func (t *Table) holdsCalls(funcData []byte, sample []*function) bool {
	sound := 0
	for _, f := range sample {
		call := tail(funcData, uint64(f.callsOffset))
		if uint64(len(call)) < t.callSize {
			continue
		}
		beforeName := tail(t.names, uint64(t.order.Uint32(call[t.callName:]))-1)
		site := codeOffset(t.order.Uint32(call[t.callSite:]))
		if len(beforeName) > 0 && beforeName[0] == 0 && site < f.size {
			sound++
		}
	}
	return 2*sound > len(sample)
}

// textSections reads a slice of runtime.textsect, or returns nil if these are
// not the three words of one.
func (m memory) textSections(address source.Address, length, capacity uint64) []textSection {
	const wordsEach = 3
	if length == 0 || length != capacity || length > maxTextSections {
		return nil
	}
	var sections []textSection
	for fields := range slices.Chunk(m.words(address, int(length)*wordsEach), wordsEach) {
		offset, end, start := fields[0], fields[1], source.Address(fields[2])
		sections = append(sections, textSection{source.Range{Start: start, End: start + source.Address(end-offset)}, offset})
	}
	return sections
}
