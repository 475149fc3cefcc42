package dwarf

import (
	"cmp"
	"slices"
	"sort"

	"btfilt/resolve/internal/source"
)

// A span says that some code is described at an offset: of a unit, an entry
// or a line table.
type span struct {
	source.Range
	offset uint64
	reach  source.Address // the furthest end of this span and those before it
}

// An index is a list of spans, which is sorted before it is asked. If it comes
// with an error it is incomplete, but what it holds is good.
type index []span

func (x *index) add(ranges []source.Range, offset uint64) {
	for _, r := range ranges {
		*x = append(*x, span{Range: r, offset: offset})
	}
}

func (x index) sorted() index {
	source.Sort(x, func(s *span) source.Address { return s.Start })
	var reach source.Address
	for i := range x {
		reach = max(reach, x[i].End)
		x[i].reach = reach
	}
	return x
}

// near leaves out spans that lie before or after all of some sorted addresses.
func (x index) near(addresses []source.Address) index {
	x = x[sort.Search(len(x), func(i int) bool { return x[i].reach > addresses[0] }):]
	return x[:sort.Search(len(x), func(i int) bool { return x[i].Start > addresses[len(addresses)-1] })]
}

// holding returns the offsets of the spans that hold any of the sorted addresses, in order.
func (x index) holding(addresses []source.Address) (offsets []uint64) {
	for _, s := range x.near(addresses) {
		if from, to := within(addresses, s.Range); from < to {
			offsets = append(offsets, s.offset)
		}
	}
	slices.Sort(offsets)
	return slices.Compact(offsets)
}

func (x index) holdsAll(addresses []source.Address) bool {
	for _, a := range addresses {
		after := sort.Search(len(x), func(i int) bool { return x[i].Start > a })
		if after == 0 || x[after-1].reach <= a {
			return false
		}
	}
	return true
}

// A group is the queries that one unit or line table may answer, by address.
type group struct {
	offset    uint64
	queries   []*source.Query
	addresses []source.Address
	index     index // that it was made by
}

// ranges returns those of the group's spans that hold its addresses.
func (g *group) ranges() (ranges []source.Range) {
	for i := range g.addresses {
		for _, s := range g.index.near(g.addresses[i : i+1]) {
			if s.offset == g.offset && s.Contains(g.addresses[i]) {
				ranges = append(ranges, s.Range)
			}
		}
	}
	return ranges
}

// within returns the part of sorted addresses that r holds.
func within(addresses []source.Address, r source.Range) (from, to int) {
	from, _ = slices.BinarySearch(addresses, r.Start)
	to = from
	for to < len(addresses) && addresses[to] < r.End {
		to++
	}
	return from, to
}

// assign groups queries by the first offset that claims them, passing over
// those up to the one in tried. Several units claim a function that each
// compiled; the linker kept the first one's copy.
func (x index) assign(queries []*source.Query, tried map[*source.Query]uint64) []*group {
	const none = ^uint64(0)
	addresses := make([]source.Address, len(queries))
	chosen := make([]uint64, len(queries))
	for i, q := range queries {
		addresses[i] = q.Address
		chosen[i] = none
	}
	for _, s := range x.near(addresses) {
		for i, to := within(addresses, s.Range); i < to; i++ {
			if last, again := tried[queries[i]]; !again || s.offset > last {
				chosen[i] = min(chosen[i], s.offset)
			}
		}
	}

	// Neighbours mostly share a unit, and then a group is a part of the lists as they are.
	var groups []*group
	byOffset := map[uint64]*group{}
	for from, to := 0, 0; from < len(chosen); from = to {
		offset := chosen[from]
		for to < len(chosen) && chosen[to] == offset {
			to++
		}
		if g := byOffset[offset]; g != nil {
			g.queries = append(g.queries, queries[from:to]...)
			g.addresses = append(g.addresses, addresses[from:to]...)
		} else if offset != none {
			g = &group{offset, queries[from:to:to], addresses[from:to:to], x}
			byOffset[offset] = g
			groups = append(groups, g)
		}
	}
	// In order, so that a compressed section is read from front to back.
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Compare(a.offset, b.offset) })
	return groups
}
