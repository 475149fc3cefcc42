package space

import (
	"sort"

	"btfilt/parse"
)

// Reach is how far after a crash's trace its map can come, in bytes.
const Reach = 4 << 20

// Neighbours holds the memory maps of one log. A trace is served by the map
// before it or the one after it, whichever is of the same run.
type Neighbours struct {
	maps []*neighbour
}

type neighbour struct {
	parse.Map
	space    *Space
	trailing bool // it has served a trace that came before it
}

// Add takes maps in the order of the log.
func (n *Neighbours) Add(maps []parse.Map) {
	for _, m := range maps {
		n.maps = append(n.maps, &neighbour{Map: m, space: New(m.Mappings)})
	}
}

func (n *Neighbours) firstAfter(offset int64) int {
	return sort.Search(len(n.maps), func(i int) bool { return n.maps[i].Start > offset })
}

// AnyAfter reports whether a map follows an offset in the log.
func (n *Neighbours) AnyAfter(offset int64) bool { return n.firstAfter(offset) < len(n.maps) }

// Forget drops the maps that no trace after offset can need.
func (n *Neighbours) Forget(offset int64) {
	if done := n.firstAfter(offset) - 1; done > 0 {
		clear(n.maps[:done])
		n.maps = n.maps[done:]
	}
}

// For returns the map that serves a trace, or nil. It takes traces in order.
func (n *Neighbours) For(t *parse.Trace) *Space {
	at := t.Frames[0].Site.Line
	next := n.firstAfter(at)
	var before, after *neighbour
	if next > 0 {
		before = n.maps[next-1]
	}
	if next < len(n.maps) && (t.Profile != nil || n.maps[next].Start-at <= Reach) {
		after = n.maps[next]
	}

	// Without ASLR both can fit. Then a log that puts maps last is expected to go on so.
	byBefore, byAfter := before.held(t), after.held(t)
	switch {
	case byAfter > byBefore, byAfter > 0 && byAfter == byBefore && (t.MapFollows || before.trailing):
		after.trailing = true
		return after.space
	case byBefore > 0:
		return before.space
	}
	return nil
}

// held returns how many of a trace's frames the map holds, or 0 if it is of another run.
func (m *neighbour) held(t *parse.Trace) int {
	if m == nil {
		return 0
	}
	s := m.space.score(t.Frames)
	if !m.Partial && !s.sameRun() {
		return 0
	}
	return s.held
}
