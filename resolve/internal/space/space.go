// Package space knows which mapping held an address when a trace was taken:
// from the memory maps around it in a log, or from a recording's events.
package space

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/parse"
	"btfilt/resolve/internal/address"
)

// A Space is the mappings of one process. A nil one has none.
type Space struct {
	// IsCore is set if it is a core file's, which need not be of the run that wrote a log.
	IsCore bool

	mappings []parse.Mapping
	byName   map[string][]*parse.Mapping // the executable ones by nameKey, once a name is asked for
}

// New takes mappings in ascending order.
func New(mappings []parse.Mapping) *Space { return &Space{mappings: mappings} }

// Parse returns in ascending order every mapping that text lists, in any layout that a log can have.
func Parse(text []byte) (mappings []parse.Mapping) {
	parser := parse.NewParser(parse.Options{})
	for _, batch := range [...]*parse.Batch{parser.Feed(text), parser.Close()} {
		for i := 0; batch != nil && i < len(batch.Maps); i++ {
			mappings = append(mappings, batch.Maps[i].Mappings...)
		}
	}
	slices.SortStableFunc(mappings, func(a, b parse.Mapping) int { return cmp.Compare(a.Start, b.Start) })
	return mappings
}

// Find returns the mapping that holds a, or nil.
func (s *Space) Find(a parse.Address) *parse.Mapping {
	if s == nil {
		return nil
	}
	i := sort.Search(len(s.mappings), func(i int) bool { return s.mappings[i].Start > a })
	if i == 0 || !s.mappings[i-1].Contains(a) {
		return nil
	}
	return &s.mappings[i-1]
}

// findTagged is like Find, for an address that may have a tag.
func (s *Space) findTagged(a parse.Address) *parse.Mapping {
	if !address.IsTagged(a) {
		return s.Find(a)
	}
	return cmp.Or(s.Find(address.Wide.Strip(a)), s.Find(address.Narrow.Strip(a)))
}

// Named returns the executable mapping of the file with a base name, or nil.
func (s *Space) Named(base string) *parse.Mapping {
	if s == nil {
		return nil
	}
	if s.byName == nil {
		s.indexNames()
	}
	for _, m := range s.byName[nameKey(base)] {
		if fileName(m.Object) == base || logpath.SameModule(m.Object, base) {
			return m
		}
	}
	return nil
}

func (s *Space) indexNames() {
	s.byName = map[string][]*parse.Mapping{}
	for i := range s.mappings {
		if m := &s.mappings[i]; m.Executable {
			key := nameKey(m.Object)
			s.byName[key] = append(s.byName[key], m)
		}
	}
}

func fileName(object string) string { return logpath.Base(strings.TrimSuffix(object, " (deleted)")) }

// nameKey is the same for any two names that can mean one file.
func nameKey(object string) string { return logpath.Module(fileName(object)) }

// IsAnonymous reports whether a mapping's name stands for memory that no object
// was loaded into, which is where generated code lives.
func IsAnonymous(name string) bool {
	for _, prefix := range [...]string{"//anon", "[anon", "[heap", "[stack", "/dev/zero", "/anon_hugepage", "/SYSV"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return name == "" || strings.HasPrefix(name, "/tmp/perf-") && strings.HasSuffix(name, ".map")
}

// Plausible reports whether user code could lie at a, unlike the junk that ends many stacks.
func Plausible(a parse.Address) bool { return a >= 0x1000 && a < 1<<56 }

// InKernel reports whether a lies where a 64-bit kernel keeps its code.
func InKernel(a parse.Address) bool { return a>>48 == 0xffff }

// A score says how well a space explains a trace.
type score struct {
	held    int // frames in executable mappings
	telling int // of those, the ones that another run would have elsewhere
	foreign int // frames in no mapping at all
}

func (s *Space) score(frames []parse.Frame) (total score) {
	for i := range frames {
		f := &frames[i]
		if !f.HasAddress {
			if f.Object != "" && s.Named(f.Object) != nil {
				total.held++
			}
			continue
		}
		m := s.findTagged(f.Address)
		switch {
		case m == nil && Plausible(f.Address):
			total.foreign++
		case m != nil && m.Executable:
			total.held++
			if f.Address >= 1<<32 {
				total.telling++
			}
		}
	}
	return total
}

// sameRun allows for a junk frame, and for libraries loaded since the map was made.
func (s score) sameRun() bool {
	return s.held > 0 && (s.foreign == 0 || s.foreign == 1 && s.held >= 3 || s.telling > s.foreign)
}

// Best returns the space that holds the most frames, if any holds one.
func Best(spaces []*Space, frames []parse.Frame) (best *Space) {
	most := 0
	for _, s := range spaces {
		if held := s.score(frames).held; held > most {
			best, most = s, held
		}
	}
	return best
}
