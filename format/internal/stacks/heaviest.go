package stacks

import (
	"cmp"
	"slices"

	"btfilt/parse"
)

// A Place is what some stacks have in common, and their weight.
type Place struct {
	Key
	Weight uint64
}

// A Key is what stacks are grouped by. Any part can be empty.
type Key struct {
	Types string
	At    parse.Location
	// Via is the generated code that At has called.
	Via string
}

// An Author says whose code a call is in.
type Author uint8

// The authors.
const (
	User Author = iota
	Generator
	Library
)

// heaviest adds each stack to the places that keysOf gives for it, and sorts those.
func (p *Profile) heaviest(keysOf func(keys []Key, s *Stack) []Key) (places []Place) {
	weights := map[Key]uint64{}
	// A recursive function is in a stack more than once, and counts once.
	lastStack := map[Key]*Stack{}
	var keys []Key
	for i := range p.Stacks {
		s := &p.Stacks[i]
		if s.Weight == 0 {
			continue
		}
		keys = keysOf(keys[:0], s)
		for _, key := range keys {
			if lastStack[key] != s {
				lastStack[key] = s
				weights[key] = Sum(weights[key], s.Weight)
			}
		}
	}
	for key, weight := range weights {
		places = append(places, Place{key, weight})
	}
	slices.SortFunc(places, func(a, b Place) int {
		return cmp.Or(cmp.Compare(b.Weight, a.Weight), cmp.Compare(a.Types, b.Types), cmp.Compare(a.At.Function, b.At.Function),
			cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Line, b.At.Line), cmp.Compare(a.Via, b.Via))
	})
	return places
}

// ByTypes weighs Thrift's types.
func (p *Profile) ByTypes() []Place {
	return p.heaviest(func(keys []Key, s *Stack) []Key { return append(keys, Key{Types: s.Types}) })
}

// ByInnermost weighs each function without those that it calls.
func (p *Profile) ByInnermost() []Place {
	return p.heaviest(func(keys []Key, s *Stack) []Key {
		if len(s.Frames) == 0 {
			return keys
		}
		return append(keys, Key{At: parse.Location{Function: p.Frames[s.Frames[0]].Calls[0].Function}})
	})
}

// Authors tells whose each call of each frame is.
type Authors [][]Author

// AuthorsBy asks about each call once.
func (p *Profile) AuthorsBy(authorOf func(*Frame, *parse.Location) Author) Authors {
	authors := make(Authors, len(p.Frames))
	for i := range p.Frames {
		frame := &p.Frames[i]
		for j := range frame.Calls {
			authors[i] = append(authors[i], authorOf(frame, &frame.Calls[j]))
		}
	}
	return authors
}

// ByFunction weighs each function of the user's with all that it calls.
func (p *Profile) ByFunction(authors Authors) []Place {
	return p.heaviest(func(keys []Key, s *Stack) []Key {
		for _, id := range s.Frames {
			for i, at := range p.Frames[id].Calls {
				if authors[id][i] != Library {
					keys = append(keys, Key{At: parse.Location{Function: at.Function}})
				}
			}
		}
		return keys
	})
}

// ByOwnLine gives each stack to the innermost line that the user wrote. A stack
// with none goes to its innermost generated line, or else to its innermost.
func (p *Profile) ByOwnLine(authors Authors) []Place {
	return p.heaviest(func(keys []Key, s *Stack) []Key {
		key, best := Key{Types: s.Types}, Library+1
		for _, id := range s.Frames {
			for i, at := range p.Frames[id].Calls {
				author := authors[id][i]
				if author == User && best == Generator {
					key.Via = key.At.Function
				}
				if author < best {
					key.At, best = parse.Location{Function: at.Function, File: at.File, Line: at.Line}, author
				}
			}
		}
		return append(keys, key)
	})
}
