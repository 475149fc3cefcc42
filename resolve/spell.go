package resolve

import (
	"runtime"
	"sync"
	"sync/atomic"

	"btfilt/resolve/internal/names"
)

// A Style is a way to spell the names of functions and types.
type Style uint8

const (
	// Readable names have their parameters, and abbreviations such as std::ostream.
	Readable Style = iota
	// Verbose names are as c++filt spells them.
	Verbose
	// Short names have no parameters or template arguments.
	Short
	// Mangled names are as the object has them.
	Mangled
)

func (s Style) internal() names.Style {
	return [...]names.Style{Readable: names.Readable, Verbose: names.Verbose, Short: names.Short, Mangled: names.Mangled}[s]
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

// maxSpelled bounds the text that is kept from one batch to the next.
const maxSpelled = 256 << 20

func (s *speller) use(style Style) (changed bool) {
	if changed = s.known == nil || style != s.style || s.size > maxSpelled; changed {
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
		s.known[name], s.size = spelled, s.size+len(name)+len(spelled)
	}
	return spelled
}

// spellAll replaces each name by its spelling. With long C++ names this is the
// larger part of the work, so it runs on all cores.
func (s *speller) spellAll(places []*string) {
	var fresh []string
	index := map[string]int{}
	which := make([]int, len(places))
	for i, place := range places {
		n, seen := index[*place]
		if !seen {
			n, index[*place], fresh = len(fresh), len(fresh), append(fresh, *place)
		}
		which[i] = n
	}

	spelled := make([]string, len(fresh))
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(fresh)) {
		workers.Go(func() {
			for n := int(next.Add(1)) - 1; n < len(fresh); n = int(next.Add(1)) - 1 {
				if spelled[n] = s.known[fresh[n]]; spelled[n] == "" {
					spelled[n] = s.style.Spell(fresh[n])
				}
			}
		})
	}
	workers.Wait()

	for n, name := range fresh {
		if _, ok := s.known[name]; !ok {
			s.known[name], s.size = spelled[n], s.size+len(name)+len(spelled[n])
		}
	}
	for i, place := range places {
		*place = spelled[which[i]]
	}
}
