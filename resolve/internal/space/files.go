package space

import (
	"slices"

	"btfilt/internal/logpath"
	"btfilt/parse"
)

// Files are the mappings that a number could be a file offset into. Frames whose
// numbers lie close together share them, and they never change.
type Files struct{ mappings []*parse.Mapping }

// stretch is how many offsets share their Files.
const stretch = 64 << 10

type filesKey struct {
	object string // as logged, or empty for any
	start  parse.Offset
}

// filesAt searches the regions once for each stretch, and not for each frame.
func (p *process) filesAt(n number) *Files {
	key := filesKey{n.object, parse.Offset(n.address) / stretch * stretch}
	if known := p.files[key]; known != nil {
		return known
	}
	files := new(Files)
	name := logpath.Base(key.object)
	for _, r := range p.regions {
		m := &r.Mapping
		overlaps := holdsOffset(m, key.start) || m.Offset-key.start < stretch
		if overlaps && !IsAnonymous(m.Object) && (key.object == "" || logpath.Base(m.Object) == name) {
			files.mappings = append(files.mappings, m)
		}
	}
	if p.files == nil {
		p.files = map[filesKey]*Files{}
	}
	p.files[key] = files
	return files
}

// Holding returns those that map an offset.
func (f *Files) Holding(offset parse.Offset) (found []*parse.Mapping) {
	for _, m := range f.mappings {
		if holdsOffset(m, offset) {
			found = append(found, m)
		}
	}
	return found
}

func (f *Files) anyHolds(offset parse.Offset) bool {
	return slices.ContainsFunc(f.mappings, func(m *parse.Mapping) bool { return holdsOffset(m, offset) })
}

func holdsOffset(m *parse.Mapping, offset parse.Offset) bool {
	return offset-m.Offset < parse.Offset(m.End-m.Start)
}
