// Package breakpad reads Breakpad's symbol files as images that have no code. One
// serves as a binary's debug file, or without the binary. Breakpad describes the
// format in its docs/symbol_files.md.
package breakpad

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

const (
	// maxHeader is how much is read when a file is opened. A store has many builds to pass over.
	maxHeader = 64 << 10
	// maxImage stands in for the size of the image, which only reading every record would tell.
	maxImage = 1 << 32
)

// A file implements [image.Image].
type file struct {
	image.Bare
	image.Description
	data []byte
	// moduleID is that of the MODULE record, and codeID that of INFO CODE_ID, in lower case.
	moduleID, codeID string
	hasLines         bool
	base             source.Address
	index            func() *index
}

// Sniff reports whether data starts as a symbol file does.
func Sniff(data []byte) bool { return bytes.HasPrefix(data, []byte("MODULE ")) }

// Open is that of an [image.Format].
func Open(data *mapped.File, _ func(buildID string) image.Room) (image.Image, error) {
	header := data.Data[:min(len(data.Data), maxHeader)]
	module, next := recordAt(header, 0)
	module.word()
	system := strings.ToLower(string(module.word()))
	machine := string(module.word())
	f := &file{data: data.Data, moduleID: strings.ToLower(string(module.word()))}
	if len(f.moduleID) < image.UUIDDigits || !isHex(f.moduleID) {
		return nil, errors.New("its MODULE record has no ID")
	}
	f.readInfo(header[next:])
	f.describe(system, machine)
	f.index = sync.OnceValue(func() *index {
		x := newIndex(f.data)
		if data.OnDisk() {
			mapped.Evict(f.data)
		}
		return x
	})
	return f, nil
}

func isHex(text string) bool { return strings.Trim(text, "0123456789abcdef") == "" }

// readInfo reads the records after MODULE, up to the first that is about code.
func (f *file) readInfo(header []byte) {
	for at := 0; at < len(header); {
		var r record
		r, at = recordAt(header, at)
		switch string(r.word()) {
		case "":
		case "INFO":
			kind := string(r.word())
			id := strings.ToLower(string(r.word()))
			if kind == "CODE_ID" && isHex(id) {
				f.codeID = id
			}
		case "FILE", "INLINE_ORIGIN", "FUNC":
			f.hasLines = true
			return
		default:
			return
		}
	}
}

// describe gives the file the ID and the addresses that its binary would have.
func (f *file) describe(system, machine string) {
	const (
		timeStampDigits                = 8
		lowestPEBase    source.Address = 0x400000
		nowhere         source.Address = 1 << 56 // no logged address leads there
		machOBase       source.Address = 1 << 32 // of a program; a library's addresses are offsets
	)
	switch system {
	case "windows":
		f.BuildID = f.moduleID
		f.WindowsModule, f.NamedByExports, f.NoFileOffsets = true, true, true
		f.base, f.OffsetsBelow = nowhere, lowestPEBase
		if len(f.codeID) > timeStampDigits { // the image's size follows
			f.TimeStamp = f.codeID[:timeStampDigits]
		}
	case "mac", "ios":
		f.BuildID, f.MachineName = f.moduleID[:image.UUIDDigits], machine
		f.base, f.OffsetsBelow = machOBase, machOBase
	default:
		f.BuildID = cmp.Or(f.codeID, f.moduleID)
		f.MayBeFixed = true
	}
	f.Linkage, f.Relative = image.Movable, true
	f.Segments = []image.Segment{{Start: f.base, Size: maxImage, Readable: true}}
	f.Text = source.Ranges{{Start: f.base, End: f.base + maxImage}}
	f.Remedy = image.Remedy{Flag: "-g", Missing: "run dump_syms on a build that has its debug info"}
}

func (f *file) Describe() image.Description { return f.Description }

func (f *file) HasID(id string) bool {
	switch {
	case id == "":
		return false
	case id == f.BuildID, id == f.moduleID, id == f.TimeStamp:
		return true
	case len(id) == len(f.codeID):
		return id == f.codeID
	}
	return slices.Contains(image.ModuleIDs(id), f.moduleID)
}

func (f *file) Lines() image.Lines {
	if !f.hasLines {
		return nil
	}
	return lines{f}
}

func (f *file) SymbolTables() []image.SymbolTable {
	return []image.SymbolTable{symbolTable{f, f.index().publics}}
}

// HasFullSymbols is true although PUBLIC records may be only the exports: dump_syms saw all that the binary has.
func (f *file) HasFullSymbols() bool { return true }
