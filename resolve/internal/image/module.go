package image

import "btfilt/resolve/internal/source"

// A Module describes an image whose functions are numbered, as WebAssembly's are.
type Module struct {
	// Name is what it calls itself, and DebugURL where it says its debug file is. Either can be empty.
	Name, DebugURL string
	// Imports is how many functions are numbered before the first of Bodies.
	Imports uint32
	Bodies  []source.Range
}

// Body returns the code of a function, unless that is imported or does not exist.
func (m *Module) Body(function uint32) (source.Range, bool) {
	if function < m.Imports || uint64(function-m.Imports) >= uint64(len(m.Bodies)) {
		return source.Range{}, false
	}
	return m.Bodies[function-m.Imports], true
}
