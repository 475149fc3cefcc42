package flame

import (
	"cmp"
	"container/heap"
	"slices"

	"btfilt/format/internal/stacks"
)

const (
	// A box under one part in this many is left out. That is an eighth of a pixel, before zooming.
	thinnest = 10_000
	// Boxes are taken, widest first, until they fill about this many bytes.
	budget = 2 << 20
	// markupBytes is about what a box takes besides its name and place.
	markupBytes = 200
)

// A box is one function, as reached through the boxes below it.
type box struct {
	// row is 0 for the whole profile, and counts upward.
	row int
	// start is the weight of all that lies to the left.
	start, weight uint64
	towers        []tower
	parent        *box

	// The rest is only set for a box that is drawn.
	site        site
	name, place string // as XML
	// thin is the weight of the boxes on top of this one that are left out.
	thin uint64
}

// layOut returns the boxes to draw, from left to right and each before those on it.
// Nothing above a box that is left out is ever looked at.
func (s *skyline) layOut(total uint64, spell Spelling) (drawn []*box) {
	waiting := widestFirst{{weight: total, towers: s.towers, site: site{role: ofAll, name: "all"}}}
	for spent := 0; len(waiting) > 0; {
		b := heap.Pop(&waiting).(*box)
		if b.parent != nil {
			if spent > budget || b.weight <= (total-1)/thinnest {
				b.parent.thin = stacks.Sum(b.parent.thin, b.weight)
				continue
			}
			b.site = s.heaviest(b.towers, b.row-1)
		}
		b.name, b.place = spell.markup(b.site.name), spell.place(b.site)
		spent += markupBytes + len(b.name) + len(b.place)
		drawn = append(drawn, b)
		for _, child := range s.above(b) {
			heap.Push(&waiting, child)
		}
	}
	slices.SortFunc(drawn, func(a, b *box) int { return cmp.Or(cmp.Compare(a.start, b.start), a.row-b.row) })
	return drawn
}

// above returns the boxes that stand on b. What b weighs by itself is the room to their right.
func (s *skyline) above(b *box) (children []*box) {
	start, rest := b.start, b.towers
	for len(rest) > 0 && len(rest[0].sites) == b.row {
		rest = rest[1:]
	}
	for len(rest) > 0 {
		child := &box{row: b.row + 1, start: start, parent: b}
		rank, count := s.ranks[rest[0].sites[b.row]], 0
		for ; count < len(rest) && s.ranks[rest[count].sites[b.row]] == rank; count++ {
			child.weight = stacks.Sum(child.weight, rest[count].weight)
		}
		child.towers, rest = rest[:count], rest[count:]
		start = stacks.Sum(start, child.weight)
		children = append(children, child)
	}
	return children
}

// widestFirst is a heap. Of equal boxes it gives the lowest, so that a budget
// that runs out trims all towers alike.
type widestFirst []*box

func (h widestFirst) Len() int      { return len(h) }
func (h widestFirst) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *widestFirst) Push(b any)   { *h = append(*h, b.(*box)) }

func (h widestFirst) Less(i, j int) bool {
	a, b := h[i], h[j]
	return cmp.Or(cmp.Compare(b.weight, a.weight), a.row-b.row, cmp.Compare(a.start, b.start)) < 0
}

func (h *widestFirst) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
