package dwarf

import (
	"cmp"
	"encoding/binary"
	"slices"

	"btfilt/resolve/internal/source"
)

// A span says that some code is described at an offset: of a unit, an entry
// or a line table.
type span struct {
	source.Range
	offset uint64
}

// An index is a list of spans. If it comes with an error it is incomplete, but
// what it holds is good.
type index []span

func (x *index) add(ranges []source.Range, offset uint64) {
	for _, r := range ranges {
		*x = append(*x, span{r, offset})
	}
}

// addSequences says that all the code of a line table is described at offset.
func (x *index) addSequences(table *lineTable, text Text, offset uint64) error {
	pieces, err := table.pieces(text)
	for _, s := range pieces {
		*x = append(*x, span{s.Range, offset})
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
	return spans, listed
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
	return spans, firstErr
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
	return spans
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
		spans = append(spans, span{source.Range{Start: source.Address(c.uleb()), End: source.Address(c.uleb())}, c.uleb()})
	}
	return spans, ok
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

// A group is the queries that one unit or line table may answer, by address.
type group struct {
	offset    uint64
	queries   []*source.Query
	addresses []source.Address
}

// within returns the part of sorted addresses that r holds.
func within(addresses []source.Address, r source.Range) (from, to int) {
	from, _ = slices.BinarySearch(addresses, r.Start)
	to = from
	for to < len(addresses) && addresses[to] < r.End {
		to++
	}
	return from, to
}

// assign groups queries by the first offset that claims them, passing over
// those up to the one in tried. Several units claim a function that each
// compiled; the linker kept the first one's copy.
func (x index) assign(queries []*source.Query, tried map[*source.Query]uint64) []*group {
	const none = ^uint64(0)
	addresses := make([]source.Address, len(queries))
	chosen := make([]uint64, len(queries))
	for i, q := range queries {
		addresses[i] = q.Address
		chosen[i] = none
	}
	for _, s := range x {
		for i, to := within(addresses, s.Range); i < to; i++ {
			if last, again := tried[queries[i]]; !again || s.offset > last {
				chosen[i] = min(chosen[i], s.offset)
			}
		}
	}

	// Neighbours mostly share a unit, and then a group is a part of the lists as they are.
	var groups []*group
	byOffset := map[uint64]*group{}
	for from, to := 0, 0; from < len(chosen); from = to {
		offset := chosen[from]
		for to < len(chosen) && chosen[to] == offset {
			to++
		}
		if g := byOffset[offset]; g != nil {
			g.queries = append(g.queries, queries[from:to]...)
			g.addresses = append(g.addresses, addresses[from:to]...)
		} else if offset != none {
			g = &group{offset, queries[from:to:to], addresses[from:to:to]}
			byOffset[offset] = g
			groups = append(groups, g)
		}
	}
	// In order, so that a compressed section is read from front to back.
	slices.SortFunc(groups, func(a, b *group) int { return cmp.Compare(a.offset, b.offset) })
	return groups
}
