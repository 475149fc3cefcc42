package dwarf

import "btfilt/resolve/internal/source"

// An outline says where in a unit each function and piece of the line table starts, so
// that a stream of small batches reads only those it hits. Making one costs
// about two visits, so a unit gets it on its third. Its parts are nil until
// then, and stay so if there is damage.
type outline struct {
	visits    int
	functions index
	table     *lineTable
	lines     *pieces
}

// pieces are short runs of a line program, with an index to their numbers.
type pieces struct {
	all   []stretch
	index index
}

// holding returns those that hold any of the sorted addresses, in order.
func (p *pieces) holding(addresses []source.Address) (found []stretch) {
	for _, i := range p.index.holding(addresses) {
		found = append(found, p.all[i])
	}
	return found
}

// visit counts a visit to a unit, whose entries are in full, and returns its line table.
func (o *outline) visit(u, full *unit, text Text) (*lineTable, error) {
	const worthwhile = 3
	o.visits++
	if o.table != nil {
		o.table.pathErr = nil
		return o.table, nil
	}
	table, err := u.lineTable()
	if o.visits == worthwhile {
		o.functions = outlineFunctions(full, text)
		o.lines = table.outline(text)
		if err == nil {
			o.table = table
		}
	}
	return table, err
}

func outlineFunctions(u *unit, text Text) (spans index) {
	reader := rangeReader{text: text}
	var e entry
	c, abbrevs := u.cursorAt(u.rootOffset)
	for abbrevs.skim(&c, false); !c.done(); abbrevs.skim(&c, false) {
		start := c.offset()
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
			spans.add(ranges, start)
		}
	}
	if c.err != nil {
		return nil
	}
	return spans.sorted()
}

func (t *lineTable) outline(text Text) *pieces {
	all, err := t.pieces(text)
	if err != nil {
		return nil
	}
	spans := make(index, len(all))
	for i := range all {
		spans[i] = span{Range: all[i].Range, offset: uint64(i)}
	}
	return &pieces{all, spans.sorted()}
}
