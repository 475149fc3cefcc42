package flame

import (
	"cmp"
	"slices"
	"strings"

	"btfilt/format/internal/stacks"
)

// A stack that is deeper than maxDepth keeps its two ends: how it began, and what it was doing.
const (
	maxDepth = 256
	innerEnd = 64
	gapName  = "[calls left out]"
)

// A role says what a box stands for.
type role uint8

const (
	ofFunction role = iota
	ofTypes         // Thrift's
	ofGap           // the middle of a very deep stack
	ofAll           // the whole profile
)

// A site is a line of a function, or whatever else can be a storey of a tower.
type site struct {
	role            role
	name            string
	file, object    string
	line            int
	inlined, system bool
}

type siteID uint32

// A tower is a stack as it is drawn: outermost first, with a site for each inlined call.
type tower struct {
	sites  []siteID
	weight uint64
}

// A skyline is all the towers of a profile.
type skyline struct {
	towers []tower
	sites  []site
	ids    map[site]siteID
	// ranks order the sites by name. Those that merge into one box have the same.
	ranks []int
	// deep is the weight of the towers that have a gap.
	deep uint64
}

func newSkyline(profile *stacks.Profile) *skyline {
	s := &skyline{ids: map[site]siteID{}}
	frames := make([][]siteID, len(profile.Frames))
	for i, frame := range profile.Frames {
		for j, at := range slices.Backward(frame.Calls) {
			frames[i] = append(frames[i], s.idOf(site{
				name: at.Function, file: at.File, line: at.Line, object: frame.Object,
				inlined: j < len(frame.Calls)-1, system: frame.System,
			}))
		}
	}
	var sites []siteID
	for _, stack := range profile.Stacks {
		if stack.Weight == 0 {
			continue
		}
		sites = sites[:0]
		for _, id := range slices.Backward(stack.Frames) {
			sites = append(sites, frames[id]...)
		}
		if stack.Types != "" {
			sites = append(sites, s.idOf(site{role: ofTypes, name: stack.Types}))
		}
		if len(sites) > maxDepth {
			sites = slices.Replace(sites, maxDepth-innerEnd-1, len(sites)-innerEnd, s.idOf(site{role: ofGap, name: gapName}))
			s.deep = stacks.Sum(s.deep, stack.Weight)
		}
		s.towers = append(s.towers, tower{slices.Clone(sites), stack.Weight})
	}
	s.rank()
	// Now the towers that share a box are neighbours, and those that end in it come first.
	slices.SortFunc(s.towers, func(a, b tower) int {
		return slices.CompareFunc(a.sites, b.sites, func(a, b siteID) int { return s.ranks[a] - s.ranks[b] })
	})
	return s
}

func (s *skyline) idOf(at site) siteID {
	id, known := s.ids[at]
	if !known {
		id = siteID(len(s.sites))
		s.ids[at] = id
		s.sites = append(s.sites, at)
	}
	return id
}

func (s *skyline) rank() {
	byName := func(a, b siteID) int {
		return cmp.Or(cmp.Compare(s.sites[a].role, s.sites[b].role), strings.Compare(s.sites[a].name, s.sites[b].name))
	}
	order := make([]siteID, len(s.sites))
	for i := range order {
		order[i] = siteID(i)
	}
	slices.SortFunc(order, byName)
	s.ranks = make([]int, len(order))
	for i := 1; i < len(order); i++ {
		s.ranks[order[i]] = s.ranks[order[i-1]]
		if byName(order[i-1], order[i]) != 0 {
			s.ranks[order[i]]++
		}
	}
}

// heaviest returns the site that weighs most in one storey of some towers. Of equals it is the first seen.
func (s *skyline) heaviest(towers []tower, storey int) site {
	weights := map[siteID]uint64{}
	best := towers[0].sites[storey]
	for _, t := range towers {
		id := t.sites[storey]
		weights[id] = stacks.Sum(weights[id], t.weight)
		if weights[id] > weights[best] || weights[id] == weights[best] && id < best {
			best = id
		}
	}
	return s.sites[best]
}
