package dwarf

import (
	"cmp"

	"btfilt/resolve/internal/source"
)

// detail fills in what a query wants besides its chain. Damage shows in the chain,
// and here only leaves a part empty.
func (d *Data) detail(q *source.Query, u *unit, table *lineTable, fs *functions, i int, innermost row) {
	details := q.Details
	details.Folder = table.directory(0)
	details.Calls = details.Calls[:0]
	reader := rangeReader{text: d.text}
	at, path := innermost.position, ""
	if innermost.distance != 0 {
		path = table.pathOf(at.file)
	}
	for f := range fs.chain(i) {
		call := source.Detail{Path: path, Column: int(at.column), Discriminator: int(at.discriminator), Plain: f.name.plain}
		declared, _ := declare(ref{u, f.entry}, false)
		call.Name, call.DeclLine = declared.name, int(declared.line)
		call.DeclPath = declared.path(u, table)

		var e entry
		if err := (ref{u, f.entry}).read(&e); err == nil && (f.caller == none || e.fields.has(atLowPC)) {
			ranges, _ := reader.of(u, &e)
			for _, r := range ranges {
				if r.Contains(q.Address) {
					call.Start, call.HasStart = r.Start, true
				}
			}
		}
		details.Calls = append(details.Calls, call)
		at, path = f.calledFrom, table.pathOf(f.calledFrom.file)
	}
	if len(details.Calls) == 0 {
		details.Calls = append(details.Calls, source.Detail{Path: path, Column: int(at.column), Discriminator: int(at.discriminator)})
	}
}

// path returns the file of a declaration that was reached from u, whose line table is at hand.
func (d *declaration) path(u *unit, table *lineTable) string {
	if d.fileIn == nil {
		return ""
	}
	if d.fileIn != u {
		table, _ = d.fileIn.lineTable()
	}
	return table.pathOf(d.file)
}

// A global is the entry of a variable that has a fixed address.
type global struct {
	entry ref
	// lines is the unit with its line table: another than the entry's, if that is split off.
	lines *unit
}

// Declaration returns where the variable that starts at an address is declared, if
// any does. The first call reads every unit, since no index lists variables.
func (d *Data) Declaration(start source.Address) (path string, line int) {
	found, known := d.globals()[start]
	if !known {
		return "", 0
	}
	declared, err := declare(found.entry, false)
	table, tableErr := found.lines.lineTable()
	if cmp.Or(err, tableErr) != nil {
		return "", 0
	}
	return declared.path(found.entry.unit, table), int(declared.line)
}

func (d *Data) findGlobals() map[source.Address]global {
	globals := map[source.Address]global{}
	starts, _ := d.file.starts() // the units before any damage still serve
	for _, offset := range starts {
		u, err := d.file.unit(offset)
		if err != nil {
			continue
		}
		full, _ := d.withEntries(u)
		full.addGlobals(globals, u)
		full.Info.Done(full.offset, full.size)
	}
	return globals
}

func (u *unit) addGlobals(globals map[source.Address]global, lines *unit) {
	var e entry
	c, abbrevs := u.cursorAt(u.rootOffset)
	for !c.done() {
		start := c.offset()
		a := abbrevs.next(&c)
		switch {
		case a == nil:
		case a.tag != tagVariable || !a.fields.has(atLocation):
			u.skip(&c, a)
		default:
			u.read(&c, a, &e)
			if address, isFixed := u.fixedAddress(e.get(atLocation)); isFixed && globals[address].lines == nil {
				globals[address] = global{ref{u, start}, lines}
			}
		}
	}
}

// fixedAddress takes an expression that is nothing but an address (DWARF 5, 2.5.1.1).
func (u *unit) fixedAddress(location value) (source.Address, bool) {
	const opAddr, opAddrx, opGNUAddrIndex = 0x03, 0xa1, 0xfb
	if location.form != formExprloc && location.form != formBlock1 {
		return 0, false
	}
	c, _ := u.cursorAt(location.number)
	length := uint64(c.byte())
	end := c.offset() + length
	var address source.Address
	var err error
	switch c.byte() {
	case opAddr:
		address = source.Address(c.uint(u.addressSize))
	case opAddrx, opGNUAddrIndex:
		address, err = u.indexedAddress(c.uleb())
	default:
		return 0, false
	}
	return address, cmp.Or(c.err, err) == nil && c.offset() == end
}
