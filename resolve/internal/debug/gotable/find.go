package gotable

import (
	"errors"

	"btfilt/resolve/internal/source"
)

// maxCandidates bounds how many likely places a search examines, since each
// one costs a pass over part of the file.
const maxCandidates = 16

func (m memory) findTable() (*Table, error) {
	if address := m.Table; address != 0 {
		header, err := m.readHeader(address)
		if err != nil {
			return nil, err
		}
		return m.withModule(header, address)
	}
	// An external linker merges an older PIE's table into .data.rel.ro.
	failure := errors.New("found none of a version that Go has used since 1.18")
	tried := 0
	for _, magic := range []uint64{magicGo120, magicGo118} {
		for address := range m.search(append(m.encode(magic, 4), 0, 0), readable) {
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
		table := &Table{header: header, order: m.Order}
		module, err := m.readModule(words, table)
		if err != nil {
			return nil, err
		}
		table.module = module
		return table, nil
	}
	return nil, errors.New("no module data points to it")
}

func (m memory) moduleCandidates(table source.Address) []source.Address {
	if m.Module != 0 {
		return []source.Address{m.Module}
	}
	var places []source.Address
	for place, target := range m.Pointers {
		if target == table && len(places) < maxCandidates {
			places = append(places, place)
		}
	}
	if len(places) > 0 {
		return places
	}
	for place := range m.search(m.encode(uint64(table), m.WordSize), writable) {
		places = append(places, place)
		if len(places) == maxCandidates {
			break
		}
	}
	return places
}
