package pdb

import (
	"iter"
	"math"
	"sort"

	"btfilt/resolve/internal/msf"
)

// publics are the names that the linker saw. They have no sizes.
type publics struct {
	byPlace msf.Stream // offsets into records
	records msf.Stream
}

// readPublics finds none in a damaged index, which costs only names.
func readPublics(index, records msf.Stream) publics {
	const headerSize = 28
	c := view(index, 0, headerSize, nil)
	hashesSize := c.u32()
	byPlace, _ := index.Part(headerSize+hashesSize, c.u32())
	return publics{byPlace, records}
}

func (p *publics) count() int { return int(p.byPlace.Size() / 4) }

// read returns the place of the i'th public, and a cursor at its name.
func (p *publics) read(i int) (place, cursor) {
	entry := view(p.byPlace, 4*uint32(i), 4, nil)
	k, c := record(p.records, entry.u32(), nil)
	if k != symPublic {
		c.fail()
	}
	c.u32() // flags
	start := c.place()
	return start, c
}

// at yields the names of a place.
func (p *publics) at(wanted place) iter.Seq[[]byte] {
	const maxAliases = 1 << 12
	return func(yield func([]byte) bool) {
		first := sort.Search(p.count(), func(i int) bool {
			start, _ := p.read(i)
			return start.order() >= wanted.order()
		})
		for i := first; i < min(p.count(), first+maxAliases); i++ {
			start, c := p.read(i)
			if start != wanted || !yield(c.text()) {
				return
			}
		}
	}
}

// PublicCount returns how many publics there are, of code and of data.
func (f *File) PublicCount() int { return f.publics.count() }

// Publics yields the index of each public of code, and the most that it can cover:
// the rest of the piece that its module contributed.
func (f *File) Publics() iter.Seq2[int, Span] {
	return func(yield func(int, Span) bool) {
		for i := range f.publics.count() {
			start, _ := f.publics.read(i)
			code := f.spanAt(start, math.MaxUint32)
			if code.Size == 0 {
				continue
			}
			if piece, m := f.contributionAt(code.Start); m != nil {
				code.Size = piece.Size - uint32(code.Start-piece.Start)
			}
			if !yield(i, code) {
				return
			}
		}
	}
}

// PublicName returns a view of a public's name.
func (f *File) PublicName(i int) []byte {
	_, c := f.publics.read(i)
	return c.text()
}

// A Function is one that has a record.
type Function struct {
	Code Span
	Name []byte
}

// Functions reads the functions of every module, as far as damage allows.
func (f *File) Functions() (all []Function) {
	seen := map[msf.Number]bool{}
	for i := range f.modules {
		m := &f.modules[i]
		if seen[m.stream] {
			continue
		}
		seen[m.stream] = true
		for s := range f.symbolsOf(m, nil) {
			if !s.kind.isProcedure() {
				continue
			}
			if code, name := f.procedure(&s.body); code.Size > 0 {
				all = append(all, Function{code, name})
			}
		}
	}
	return all
}

// LinkCommand returns the linker's arguments, if it recorded them.
func (f *File) LinkCommand() (arguments string, recorded bool) {
	for i := range f.modules {
		if m := &f.modules[i]; string(m.name) == "* Linker *" {
			return f.setting(m, "cmd")
		}
	}
	return "", false
}

// setting looks in the pairs of strings that tell how a module was made.
func (f *File) setting(m *module, key string) (string, bool) {
	for s := range f.symbolsOf(m, nil) {
		if s.kind != symEnvironment {
			continue
		}
		s.body.u8() // flags
		for s.body.more() {
			name, value := s.body.text(), s.body.text()
			if string(name) == key {
				return string(value), !s.body.failed
			}
		}
	}
	return "", false
}
