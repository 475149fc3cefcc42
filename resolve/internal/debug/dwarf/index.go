package dwarf

import (
	"cmp"
	"encoding/binary"
	"slices"

	"btfilt/resolve/internal/source"
)

// addSequences says that all the code of a line table is described at offset.
func (x *index) addSequences(table *lineTable, text Text, offset uint64) error {
	pieces, err := table.pieces(text)
	for _, s := range pieces {
		*x = append(*x, span{Range: s.Range, offset: offset})
	}
	return err
}

// readAranges indexes the units that .debug_aranges lists. It also returns
// their offsets, sorted.
func (d *Data) readAranges() (spans index, listed []uint64) {
	// Any damage here only leaves more units to be indexed the slow way.
	data, _ := d.Aranges.Read(0, d.Aranges.Size())
	live := rangeReader{text: d.text}
	for len(data) > 0 {
		c := cursor{data: data, bigEndian: d.BigEndian}
		size, offsetSize := tableSize(&c, uint64(len(data)))
		version := c.uint(2)
		offset := c.uint(offsetSize)
		addressSize := c.byte()
		segmentSize := c.byte()
		if c.err != nil || uint64(c.at) > size || version != 2 || addressSize == 0 || addressSize > 8 || segmentSize != 0 {
			break
		}
		c.data, data = data[:size], data[size:]
		pair := 2 * int(addressSize)
		c.skip(uint64((pair - c.at%pair) % pair))
		live.ranges = live.ranges[:0]
		// A discarded function can leave a pair of zeros before the real end.
		for len(c.data)-c.at >= pair {
			start := source.Address(c.uint(addressSize))
			live.add(start, start+source.Address(c.uint(addressSize)))
		}
		spans.add(live.ranges, offset)
		listed = append(listed, offset)
	}
	slices.Sort(listed)
	return spans.sorted(), listed
}

// indexUnlisted indexes the units that .debug_aranges leaves out.
func (d *Data) indexUnlisted(listed []uint64) (index, error) {
	if spans, ok := d.cachedIndex(); ok {
		return spans, nil
	}
	var spans index
	starts, firstErr := d.file.starts()
	reader := rangeReader{text: d.text}
	for _, offset := range starts {
		if _, found := slices.BinarySearch(listed, offset); !found {
			firstErr = cmp.Or(firstErr, d.indexUnit(&spans, &reader, offset))
		}
	}
	if firstErr == nil {
		d.cacheIndex(spans)
	}
	return spans.sorted(), firstErr
}

func (d *Data) indexUnit(spans *index, reader *rangeReader, offset uint64) error {
	u, err := d.file.readUnit(offset)
	if err != nil || u.kind != unitCompile && u.kind != unitSkeleton {
		return err
	}
	// Strict DWARF 2 has no range lists, so a unit cannot state all its code.
	if u.version == 2 && !u.root.fields.has(atRanges) && u.root.fields.has(atStmtList) {
		if reader.exhausted(u) {
			return u.damage(errExcessive)
		}
		table, err := u.lineTable()
		reader.bytesRead += table.size
		if err != nil {
			return err
		}
		return spans.addSequences(table, d.text, offset)
	}
	ranges, err := reader.of(u, &u.root)
	spans.add(ranges, offset)
	return err
}

// indexLineTables indexes .debug_line by itself, for when units are unreadable.
func (d *Data) indexLineTables() (spans index) {
	for offset := uint64(0); offset < d.Line.Size(); {
		table, err := d.orphan().lineTableAt(offset)
		if err == nil {
			// Keep the sequences before any damage, which was reported when the units were read.
			_ = spans.addSequences(table, d.text, offset)
		}
		if table.size == 0 {
			break
		}
		offset += table.size
	}
	return spans.sorted()
}

// orphan stands in for the unreadable unit of a line table.
func (d *Data) orphan() *unit {
	return &unit{Sections: d.Sections, file: d.file, root: entry{abbrev: new(abbrev)}, encoding: encoding{offsetSize: 4}}
}

// Finding the units of a compressed section means inflating all of it, so in a
// large one the result is worth keeping.
const minCachedInfoSize = 8 << 20

func (d *Data) cachedIndex() (index, bool) {
	saved := d.slot.Load()
	defer saved.Close()
	record, ok := saved.Record(0)
	var spans index
	for c := (cursor{data: record}); !c.done(); {
		extent := source.Range{Start: source.Address(c.uleb()), End: source.Address(c.uleb())}
		spans = append(spans, span{Range: extent, offset: c.uleb()})
	}
	return spans.sorted(), ok
}

func (d *Data) cacheIndex(spans index) {
	var record []byte
	for _, s := range spans {
		for _, n := range [...]uint64{uint64(s.Start), uint64(s.End), s.offset} {
			record = binary.AppendUvarint(record, n)
		}
	}
	d.slot.Save([][]byte{record})
}
