package pdb

import (
	"slices"

	"btfilt/resolve/internal/msf"
)

// tables are the subsections of a module that its records refer to.
type tables struct {
	files, imports msf.Stream
	inlineeLists   []msf.Stream
	// inlinees is read from those lists when the first is wanted.
	inlinees map[itemID]inlinee
}

// A row of a line table holds from its address up to the next row's.
type row struct {
	position
	start RVA
	found bool
}

// readSubsections finds the tables, and each address's line in its outermost function.
func (w *walk) readSubsections(m *module) {
	clear(w.tables.inlinees)
	w.tables = tables{inlineeLists: w.tables.inlineeLists[:0], inlinees: w.tables.inlinees}
	err := w.eachSubsection(m, func(kind uint32, contents msf.Stream) {
		switch kind {
		case subLines:
			w.readLines(contents)
		case subFiles:
			w.tables.files = contents
		case subInlinees:
			w.tables.inlineeLists = append(w.tables.inlineeLists, contents)
		case subImports:
			w.tables.imports = contents
		}
	})
	w.note(err)
}

// readLines reads the table of one piece of code, if that holds any address.
func (w *walk) readLines(table msf.Stream) {
	const headerSize, hasColumns = 12, 1
	header := view(table, 0, headerSize, &w.inner)
	start := header.place()
	flags := header.u16()
	code := w.spanAt(start, header.u32())
	from, to := w.within(code)
	if from == to || w.findings[from].listed {
		return
	}
	addresses, findings := w.addresses[from:to], w.findings[from:to]
	c := view(table, headerSize, table.Size()-headerSize, &w.inner)
	for c.more() {
		readBlock(&c, code, flags&hasColumns != 0, addresses, findings)
	}
	var latest row
	for i := range findings {
		if findings[i].row.found && !c.failed {
			latest = findings[i].row
		}
		findings[i].row, findings[i].listed = latest, true
	}
	if c.failed {
		w.note(damaged("line tables"))
	}
}

// readBlock offers each row of one file to the first address at or after it. Blocks
// interleave, so an address keeps the nearest row, and of equals the last.
func readBlock(c *cursor, code Span, hasColumns bool, addresses []RVA, findings []finding) {
	const rowSize, columnsSize, lineBits = 8, 4, 1<<24 - 1
	file, count := c.u32(), c.u32()
	c.u32() // size
	rows := cursor{rest: c.take(count, rowSize)}
	var columns cursor
	if hasColumns {
		columns.rest = c.take(count, columnsSize)
	}
	for rows.more() {
		offset := rows.u32()
		at := position{file: file, line: rows.u32() & lineBits, column: uint16(columns.u32())}
		start := code.Start + RVA(offset)
		i, _ := slices.BinarySearch(addresses, start)
		if offset < code.Size && i < len(findings) && start >= findings[i].row.start {
			findings[i].row = row{at, start, true}
		}
	}
}

// pathOf returns a source file's path, as it was recorded.
func (w *walk) pathOf(file uint32) (string, bool) {
	c := view(w.tables.files, file, 4, nil)
	offset := c.u32()
	path, known := w.paths[offset]
	if known || c.failed {
		return path, !c.failed
	}
	text, ok := w.names.Text(offset)
	if ok {
		path = string(text)
		w.paths[offset] = path
	}
	return path, ok
}
