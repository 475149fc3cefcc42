package gotable

import (
	"bytes"
	"debug/elf"
	"errors"
	"slices"

	"btfilt/resolve/internal/source"
)

// maxCandidates bounds how many likely places a search examines, since each
// one costs a pass over part of the file.
const maxCandidates = 16

// tableSection returns the table's own section, if the linker kept one.
func (m memory) tableSection() *elf.Section {
	if section := m.file.Section(".gopclntab"); section != nil {
		return section
	}
	return m.file.Section(".data.rel.ro.gopclntab")
}

// isGo reports whether the file has Go code, reading only headers and notes.
func (m memory) isGo() bool {
	if m.file.Type == elf.ET_REL {
		return false
	}
	for _, section := range []*elf.Section{m.tableSection(), m.file.Section(".go.buildinfo")} {
		if section != nil {
			// A separate debug file has the headers but not the contents.
			return section.Type != elf.SHT_NOBITS
		}
	}
	return len(m.file.Sections) == 0 && m.hasGoNote()
}

func (m memory) hasGoNote() bool {
	const buildIDType, maxNotesSize = 4, 1024
	typeAndOwner := append(m.encode(buildIDType, 4), "Go\x00"...)
	return slices.ContainsFunc(m.file.Progs, func(segment *elf.Prog) bool {
		return segment.Type == elf.PT_NOTE && bytes.Contains(m.slice(segment.Off, min(segment.Filesz, maxNotesSize)), typeAndOwner)
	})
}

func (m memory) findTable() (*Table, error) {
	if section := m.tableSection(); section != nil {
		address := source.Address(section.Addr)
		header, err := m.readHeader(address)
		if err != nil {
			return nil, err
		}
		return m.withModule(header, address)
	}
	// An external linker merges an older PIE's table into .data.rel.ro.
	failure := errors.New("found none of a version from Go 1.18 to 1.26")
	tried := 0
	for _, magic := range []uint64{magicGo120, magicGo118} {
		for address := range m.search(append(m.encode(magic, 4), 0, 0), elf.PF_R) {
			header, err := m.readHeader(address)
			if err != nil {
				continue
			}
			table, err := m.withModule(header, address)
			tried++
			if err == nil || tried == maxCandidates {
				return table, err
			}
			failure = err
		}
	}
	return nil, failure
}

// withModule completes the table at address from the module data, which begins
// with pointers to the table and to its function names.
func (m memory) withModule(header header, address source.Address) (*Table, error) {
	for _, place := range m.moduleCandidates(address) {
		words := m.words(place, moduleWords)
		if words == nil || source.Address(words[0]) != address || source.Address(words[1]) != header.namesAddress {
			continue
		}
		module, err := m.readModule(words, header.layout)
		if err != nil {
			return nil, err
		}
		return &Table{header: header, module: module, order: m.file.ByteOrder}, nil
	}
	return nil, errors.New("no module data points to it")
}

func (m memory) moduleCandidates(table source.Address) []source.Address {
	if section := m.file.Section(".go.module"); section != nil { // since Go 1.26
		return []source.Address{source.Address(section.Addr)}
	}
	var places []source.Address
	for place, target := range m.relocations() {
		if target == table && len(places) < maxCandidates {
			places = append(places, place)
		}
	}
	if len(places) > 0 {
		return places
	}
	for place := range m.search(m.encode(uint64(table), m.wordSize()), elf.PF_W) {
		places = append(places, place)
		if len(places) == maxCandidates {
			break
		}
	}
	return places
}
