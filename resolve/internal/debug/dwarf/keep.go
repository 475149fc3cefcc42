package dwarf

// What is learnt of a unit makes the next visit quick, and can add up to a tenth of
// the debug info. Past [Data.MaxKept] a unit is forgotten after each visit. The units
// that came first stay, since dropping the oldest would keep none in a sweep over all.

// settle keeps or forgets a unit that has been visited, and whose entries are in full.
func (d *Data) settle(u, full *unit) {
	weight := u.outline.weight() + full.weight()
	kept := d.kept.Add(weight - u.charged)
	u.charged = weight
	if d.MaxKept == 0 || uint64(kept) <= d.MaxKept {
		return
	}
	d.kept.Add(-weight)
	d.splits.forget(u)
	d.file.units.forget(u.offset)
	if table, err := u.abbrevs(); err == nil && u.owns(table) {
		d.file.abbrevs.forget(u.abbrevKey())
	}
}

// weight estimates the bytes of a unit's abbreviations and scopes.
func (u *unit) weight() int64 {
	const unitSize, abbrevSize, scopeSize = 1024, 128, 20
	weight := unitSize + scopeSize*u.scopeCount.Load()
	if table, err := u.abbrevs(); err == nil && u.owns(table) {
		weight += abbrevSize * int64(len(table.dense)+len(table.sparse))
	}
	return weight
}

func (o *outline) weight() int64 {
	const spanSize, pieceSize, fileSize = 32, 96, 96
	weight := spanSize * cap(o.functions)
	if o.lines != nil {
		weight += pieceSize * len(o.lines.all)
	}
	if o.table != nil {
		weight += fileSize * len(o.table.files)
	}
	return int64(weight)
}
