// Package wasm reads WebAssembly modules. Their link-time addresses are those of
// their DWARF, which count from the first byte of the code section's contents.
package wasm

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

const (
	magic   = "\x00asm"
	version = "\x01\x00\x00\x00"

	customSection = 0
	importSection = 2
	codeSection   = 10

	maxSections = 10_000
)

// A file implements [image.Image].
type file struct {
	image.Bare
	image.Description
	dwarf map[string][]byte
	debug *image.DebugSections
	names cursor // the functions' part of the name section
}

// Sniff reports whether data starts as a module does.
func Sniff(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

// Open is that of an [image.Format].
func Open(data *mapped.File, roomFor func(buildID string) image.Room) (image.Image, error) {
	if len(data.Data) < len(magic+version) {
		return nil, errCutShort
	}
	if !bytes.HasPrefix(data.Data, []byte(magic+version)) {
		return nil, errors.New("a WebAssembly component or an unknown version; give the core module that it was made from")
	}
	f := &file{dwarf: map[string][]byte{}}
	f.Module = &image.Module{}
	// A debug file cannot tell where the code ends. Discarded code is at -1 or -2, or at 0 from old linkers.
	f.Text = source.Ranges{{Start: firstInstruction, End: math.MaxUint32 - 1}}
	f.Remedy = image.Remedy{Missing: "build with -g, and give the module as it was before stripping, or its debug file, with -e or --debug-dir"}
	if err := f.readSections(&cursor{data: data.Data, at: len(magic + version)}); err != nil {
		return nil, err
	}
	f.debug = image.NewDebugSections(data, roomFor(f.BuildID))
	return f, nil
}

func (f *file) readSections(c *cursor) error {
	for count := 0; c.more(); count++ {
		if count == maxSections {
			return fmt.Errorf("over the limit of %d sections", maxSections)
		}
		start := c.at
		id := c.byte()
		contents := c.part()
		switch id {
		case customSection:
			f.readCustom(&contents)
		case importSection:
			f.Module.Imports = countImportedFunctions(&contents)
		case codeSection:
			f.readCode(&contents)
		}
		if contents.err == nil {
			continue
		}
		err := fmt.Errorf("the section at %#x: %w", start, contents.err)
		if id != customSection {
			return err
		}
		f.Damage = cmp.Or(f.Damage, err) // the code can still be used
	}
	return nil
}

func (f *file) readCustom(c *cursor) {
	switch name := string(c.bytes()); {
	case name == "name":
		f.readNames(c)
	case name == "build_id":
		f.BuildID = hex.EncodeToString(c.bytes())
	case name == "external_debug_info":
		f.Module.DebugURL = string(c.bytes())
	case strings.HasPrefix(name, ".debug_"):
		f.dwarf[name] = c.rest()
	}
}

func (f *file) Describe() image.Description { return f.Description }

func (f *file) HasID(id string) bool { return id != "" && id == f.BuildID }

func (f *file) HasDWARF() bool {
	return len(f.dwarf[".debug_info"]) > 0 || len(f.dwarf[".debug_line"]) > 0
}

func (f *file) DebugSection(name string) section.Section {
	return f.debug.Get(name, func(name string) section.Section { return f.debug.Plain(name, f.dwarf[name]) })
}

func (f *file) Release() { f.debug.Release() }
