package dwarf

import "btfilt/resolve/internal/source"

// An outline says where in a unit each function and piece of the line table starts, so
// that a stream of small batches reads only those it hits. Making one costs little
// more than a visit, so a unit gets it on its second. Its parts are nil until
// then, and stay so if there is damage.
type outline struct {
	visits    int
	functions index
	// isWhole is set once functions has those that lie inside types and other functions too.
	isWhole bool
	table   *lineTable
	lines   *pieces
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
	const worthwhile = 2
	o.visits++
	if o.table != nil {
		o.table.pathErr = nil
		return o.table, nil
	}
	table, err := u.lineTable()
	if o.visits == worthwhile {
		o.listFunctions(full, text, true)
		o.lines = table.outline(text)
		if err == nil {
			o.table = table
		}
	}
	return table, err
}

// holding returns the offsets of the functions that hold any of the sorted addresses.
func (o *outline) holding(addresses []source.Address, u *unit, text Text) (offsets []uint64, known bool) {
	if o.functions != nil && !o.isWhole && !o.functions.holdsAll(addresses) {
		o.listFunctions(u, text, false)
	}
	return o.functions.holding(addresses), o.functions != nil
}

func (o *outline) listFunctions(u *unit, text Text, mayLeap bool) {
	o.functions, o.isWhole = nil, true
	spans := index{}
	reader := rangeReader{text: text}
	var e entry
	c, abbrevs := u.cursorAt(u.rootOffset)
	for {
		_, leapt := abbrevs.skim(&c, mayLeap)
		o.isWhole = o.isWhole && !leapt
		if c.done() {
			break
		}
		start := c.offset()
		a := abbrevs.next(&c)
		switch {
		case a == nil:
		case a.tag == tagSubprogram && a.hasCode():
			u.read(&c, a, &e)
			ranges, err := reader.of(u, &e)
			if err != nil {
				return
			}
			spans.add(ranges, start)
			if next := e.sibling(); mayLeap && next >= c.offset() {
				c.seek(next)
				o.isWhole = false
			}
		case mayLeap && start > u.rootOffset && u.leap(&c, a):
			o.isWhole = false
		default:
			u.skip(&c, a)
		}
	}
	if c.err == nil {
		o.functions = spans.sorted()
	}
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
