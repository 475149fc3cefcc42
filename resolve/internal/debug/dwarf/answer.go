package dwarf

import (
	"cmp"

	"btfilt/resolve/internal/source"
)

// An answerer fills in the chains of a group.
type answerer func(*group, *scratch) error

// scratch is memory that one worker uses for group after group.
type scratch struct {
	walk  walk
	namer namer
	rows  []row
}

// zeroed returns n zero elements, in the memory of old if it is large enough.
func zeroed[T any](old []T, n int) []T { return append(old[:0], make([]T, n)...) }

// answerFromUnit fills in the chains of a group, as far as damage allows.
func (d *Data) answerFromUnit(g *group, s *scratch) error {
	u, err := d.file.unit(g.offset)
	if err != nil {
		return err
	}
	full, splitErr := d.withEntries(u)
	defer d.settle(u, full)
	table, tableErr := u.outline.visit(u, full, d.text)
	if u.outline.visits == 1 {
		// Names lie all over a unit, and a worker that inflates may be on its way past.
		if len(g.addresses) > maxSought || !full.Info.Seekable() {
			full.Info.Expect(full.offset, full.size)
		}
		// Most units are never visited again.
		defer full.Info.Done(full.offset, full.size)
		defer u.Line.Done(table.offset, table.size)
	}
	functions, walkErr := s.walk.findFunctions(full, d.text, &u.outline, g.addresses)
	namer := &s.namer
	namer.start(full)
	for i := range functions.all[1:] {
		f := &functions.all[1+i]
		f.name = namer.of(f.entry)
	}
	s.rows = zeroed(s.rows, len(g.addresses))
	declLine := func(i int) uint32 { return functions.outermost(i).name.declLine }
	finder := rowFinder{table: table, text: d.text, addresses: g.addresses, rows: s.rows, declLine: declLine}
	rowsErr := finder.find(u.outline.lines, g)

	// One allocation holds every chain.
	chains := make([]source.Location, 0, functions.totalDepth())
	for i, q := range g.queries {
		start := len(chains)
		at := s.rows[i].position
		for f := range functions.chain(i) {
			chains = append(chains, table.locate(f.name.text, at))
			at = f.calledFrom
			q.Plain = f.name.plain
		}
		if len(chains) == start && at.line != 0 {
			chains = append(chains, table.locate("", at))
		}
		q.Chain = chains[start:len(chains):len(chains)]
		if q.Details != nil && len(q.Chain) > 0 {
			d.detail(q, full, table, &functions, i, s.rows[i])
		}
	}
	return cmp.Or(splitErr, walkErr, tableErr, rowsErr, namer.err, table.pathErr)
}

// answerFromLineTable gives each query of a group a line and no function.
func (d *Data) answerFromLineTable(g *group, s *scratch) error {
	table, tableErr := d.orphan().lineTableAt(g.offset)
	s.rows = zeroed(s.rows, len(g.addresses))
	finder := rowFinder{table: table, text: d.text, addresses: g.addresses, rows: s.rows, declLine: func(int) uint32 { return 0 }}
	rowsErr := finder.inAll()
	for i, q := range g.queries {
		if s.rows[i].line != 0 {
			q.Chain = []source.Location{table.locate("", s.rows[i].position)}
		}
	}
	return cmp.Or(tableErr, rowsErr)
}
