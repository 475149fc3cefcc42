package resolve

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"btfilt/parse"
	"btfilt/resolve/internal/names"
)

// A Style is a way to spell the names of functions and types.
type Style uint8

const (
	// Readable names have their parameters, and abbreviations such as std::ostream.
	Readable Style = iota
	// Verbose names are as c++filt or llvm-undname spells them.
	Verbose
	// Short names have no parameters or template arguments.
	Short
	// Mangled names are as the object has them.
	Mangled
	// LLVM names are as llvm-cxxfilt spells those of C++.
	LLVM
)

func (s Style) internal() names.Style {
	return [...]names.Style{Readable: names.Readable, Verbose: names.Verbose, Short: names.Short, Mangled: names.Mangled, LLVM: names.LLVM}[s]
}

// Spell returns a function's name in the style. Short also works on a name that
// is demangled already.
func (s Style) Spell(name string) string { return names.Function(name, s.internal()) }

// A speller demangles each name once.
type speller struct {
	style Style
	known map[string]string
	size  int // of known's text
}

// use starts afresh if the style is new, or over maxSize bytes are kept.
func (s *speller) use(style Style, maxSize int) (changed bool) {
	changed = s.known == nil || style != s.style || s.size > maxSize
	if changed {
		*s = speller{style: style, known: map[string]string{}}
	}
	return changed
}

func (s *speller) changes(name string) bool {
	return s.style == Short || s.style != Mangled && names.IsMangled(name)
}

func (s *speller) spell(name string) string {
	if !s.changes(name) {
		return name
	}
	spelled, ok := s.known[name]
	if !ok {
		spelled = s.style.Spell(name)
		s.remember(name, spelled)
	}
	return spelled
}

func (s *speller) remember(name, spelled string) {
	s.known[name] = spelled
	s.size += len(name) + len(spelled)
}

// respell returns a logged frame with its names in the style of all others. The
// frame is the caller's, so it is copied if any of them changes.
func (s *speller) respell(logged *parse.Frame) *parse.Frame {
	symbol := s.spell(logged.Symbol)
	differs := func(at parse.Location) bool { return s.spell(at.Function) != at.Function }
	if symbol == logged.Symbol && !slices.ContainsFunc(logged.Locations, differs) {
		return logged
	}
	spelled := *logged
	spelled.Symbol = symbol
	spelled.Locations = slices.Clone(logged.Locations)
	s.spellChain(spelled.Locations)
	return &spelled
}

func (s *speller) spellChain(chain []parse.Location) {
	for i := range chain {
		chain[i].Function = s.spell(chain[i].Function)
	}
}

// spellAll replaces each name by its spelling. With long C++ names this is the
// larger part of the work, so it runs on all cores.
func (s *speller) spellAll(uses []*string) {
	var fresh []string
	index := map[string]int{}
	which := make([]int, len(uses))
	for i, use := range uses {
		n, seen := index[*use]
		if !seen {
			n = len(fresh)
			index[*use] = n
			fresh = append(fresh, *use)
		}
		which[i] = n
	}

	spelled := make([]string, len(fresh))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(fresh)) {
		workers.Go(func() {
			for {
				n := int(next.Add(1)) - 1
				if n >= len(fresh) {
					return
				}
				spelled[n] = s.known[fresh[n]]
				if spelled[n] == "" {
					spelled[n] = s.style.Spell(fresh[n])
				}
			}
		})
	}
	workers.Wait()

	for n, name := range fresh {
		if _, ok := s.known[name]; !ok {
			s.remember(name, spelled[n])
		}
	}
	for i, use := range uses {
		*use = spelled[which[i]]
	}
}
