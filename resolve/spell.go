package resolve

import (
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

// A speller demangles each name once. It can spell on all cores at a time.
type speller struct {
	style  Style
	shards [32]spellings // by the length of a name
	size   atomic.Int64  // of their text
}

type spellings struct {
	mu    sync.Mutex
	known map[string]string
}

// use starts afresh if the style is new, or over maxSize bytes are kept.
func (s *speller) use(style Style, maxSize int) (changed bool) {
	changed = style != s.style || s.size.Load() > int64(maxSize)
	if changed {
		*s = speller{style: style}
	}
	return changed
}

func (s *speller) spell(name string) string {
	if s.style != Short && (s.style == Mangled || !names.IsMangled(name)) {
		return name
	}
	shard := &s.shards[len(name)%len(s.shards)]
	spelled, known := shard.get(name)
	if !known {
		spelled = s.style.Spell(name)
		shard.put(name, spelled)
		s.size.Add(int64(len(name) + len(spelled)))
	}
	return spelled
}

func (s *spellings) get(name string) (spelled string, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	spelled, known = s.known[name]
	return spelled, known
}

func (s *spellings) put(name, spelled string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]string{}
	}
	s.known[name] = spelled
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
