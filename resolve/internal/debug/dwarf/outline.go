package dwarf

import (
	"slices"

	"btfilt/resolve/internal/source"
)

// An outline says where in a unit each function and piece of the line table starts, so
// that a stream of small batches reads only those it hits. Making one costs
// about two visits, so a unit gets it on its third. Either part is nil until
// then, and stays so if there is damage.
type outline struct {
	visits    int
	functions index
	lines     []stretch
}

// visit counts a visit to the unit, whose entries are in full.
func (o *outline) visit(full *unit, table *lineTable, text Text) {
	const worthwhile = 3
	o.visits++
	if o.visits == worthwhile {
		o.functions = outlineFunctions(full, text)
		o.lines = table.outline(text)
	}
}

// holding returns the offsets of the spans that hold any of the sorted addresses.
func (x index) holding(addresses []source.Address) (offsets []uint64) {
	for _, s := range x {
		if from, to := within(addresses, s.Range); from < to {
			offsets = append(offsets, s.offset)
		}
	}
	return slices.Compact(offsets)
}

func outlineFunctions(u *unit, text Text) (spans index) {
	reader := rangeReader{text: text}
	var e entry
	c, abbrevs := u.cursorAt(u.rootOffset)
	for !c.done() {
		start := c.at
		a := abbrevs.next(&c)
		switch {
		case a == nil:
		case a.tag != tagSubprogram || !a.hasCode():
			u.skip(&c, a)
		default:
			u.read(&c, a, &e)
			ranges, err := reader.of(u, &e)
			if err != nil {
				return nil
			}
			spans.add(ranges, uint64(start))
		}
	}
	if c.err != nil {
		return nil
	}
	return spans
}

func (t *lineTable) outline(text Text) []stretch {
	pieces, err := t.pieces(text)
	if err != nil {
		return nil
	}
	return pieces
}
