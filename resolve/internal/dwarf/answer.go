package dwarf

import (
	"cmp"

	"btfilt/resolve/internal/source"
)

// answerFromUnit fills in the chains of a group, as far as damage allows.
func (d *Data) answerFromUnit(g *group) error {
	u, err := d.file.unit(g.offset)
	if err != nil {
		return err
	}
	full, splitErr := d.withEntries(u)
	defer full.Info.Done(full.offset, full.size)
	functions, walkErr := findFunctions(full, d.text, g.addresses)
	namer := newNamer(full)
	for i := range functions.all[1:] {
		f := &functions.all[1+i]
		f.name = namer.of(f.entry)
	}
	table, tableErr := u.lineTable()
	rows, rowsErr := table.find(d.text, g.addresses, func(i int) uint32 { return functions.outermost(i).name.declLine })

	// One allocation holds every chain.
	chains := make([]source.Location, 0, functions.totalDepth())
	for i, q := range g.queries {
		start, at := len(chains), rows[i].position
		for f := range functions.chain(i) {
			chains = append(chains, table.locate(f.name.text, at))
			at, q.Plain = f.calledFrom, f.name.plain
		}
		if len(chains) == start && at.line != 0 {
			chains = append(chains, table.locate("", at))
		}
		q.Chain = chains[start:len(chains):len(chains)]
	}
	return cmp.Or(splitErr, walkErr, tableErr, rowsErr, namer.err, table.pathErr)
}

// answerFromLineTable gives each query of a group a line and no function.
func (d *Data) answerFromLineTable(g *group) error {
	table, tableErr := d.orphan().lineTableAt(g.offset)
	rows, rowsErr := table.find(d.text, g.addresses, func(int) uint32 { return 0 })
	for i, q := range g.queries {
		if rows[i].line != 0 {
			q.Chain = []source.Location{table.locate("", rows[i].position)}
		}
	}
	return cmp.Or(tableErr, rowsErr)
}
