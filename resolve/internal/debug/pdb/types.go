package pdb

import (
	"sort"

	"btfilt/resolve/internal/msf"
)

// An itemID numbers a record in the stream of types, or in that of IDs.
type itemID uint32

// typeRecords is one of those streams. Records vary in size, so marks say where some start.
type typeRecords struct {
	records msf.Stream
	marks   []mark
}

type mark struct {
	id     itemID
	offset uint32
}

// Linkers set a mark every 8 KiB, and a record has at least four bytes.
const recordsPerMark, maxRecordsPerMark = 64, 16 << 10

func (f *File) readTypes(number msf.Number) (*typeRecords, error) {
	const headerSize = 56
	stream := f.streams.Stream(number)
	c := view(stream, 0, headerSize, nil)
	c.u32() // version
	start := c.u32()
	first := itemID(c.u32())
	c.u32() // the last ID
	records, ok := stream.Part(start, c.u32())
	hashes := f.streams.Stream(c.stream())
	c.skip(18) // about the hashes themselves
	listed := view(hashes, c.u32(), c.u32(), nil)
	if !ok || c.failed {
		return nil, damaged("types")
	}
	t := &typeRecords{records: records, marks: []mark{{first, 0}}}
	if !listed.more() {
		t.setMarks()
	}
	for listed.more() {
		t.marks = append(t.marks, mark{itemID(listed.u32()), listed.u32()})
	}
	return t, nil
}

// setMarks reads the whole stream, for a file that has no marks of its own.
func (t *typeRecords) setMarks() {
	for m, ok := t.after(t.marks[0]); ok; m, ok = t.after(m) {
		if m.id%recordsPerMark == 0 {
			t.marks = append(t.marks, m)
		}
	}
}

// after returns the mark of the next record.
func (t *typeRecords) after(m mark) (mark, bool) {
	c := view(t.records, m.offset, recordHead, nil)
	_, size := c.head()
	return mark{m.id + 1, m.offset + recordHead + size}, !c.failed && t.records.Holds(m.offset, recordHead+size)
}

// find returns a record, whose body has failed if there is none.
func (t *typeRecords) find(id itemID) (kind, cursor) {
	i := sort.Search(len(t.marks), func(i int) bool { return t.marks[i].id > id })
	m := t.marks[max(0, i-1)]
	ok := id-m.id <= maxRecordsPerMark
	for ok && m.id != id {
		m, ok = t.after(m)
	}
	if !ok {
		return 0, cursor{failed: true}
	}
	return record(t.records, m.offset, nil)
}

// The kinds of type record.
const (
	typeClass      kind = 0x1504
	typeStruct     kind = 0x1505
	typeUnion      kind = 0x1506
	typeEnum       kind = 0x1507
	typeInterface  kind = 0x1519
	idFunction     kind = 0x1601
	idMethod       kind = 0x1602
	idStringList   kind = 0x1604
	idString       kind = 0x1605
	typeClass2     kind = 0x1608
	typeStruct2    kind = 0x1609
	typeUnion2     kind = 0x160a
	typeInterface2 kind = 0x160b
)

// className returns the qualified name of a type that can have methods, or "" for any other.
func (t *typeRecords) className(id itemID) string {
	k, c := t.find(id)
	var fixed, numbers uint32 // the fields before the name
	switch k {
	case typeClass, typeStruct, typeInterface:
		fixed, numbers = 16, 1
	case typeUnion:
		fixed, numbers = 8, 1
	case typeEnum:
		fixed, numbers = 12, 0
	case typeClass2, typeStruct2, typeInterface2:
		fixed, numbers = 16, 2
	case typeUnion2:
		fixed, numbers = 8, 2
	default:
		return ""
	}
	c.skip(fixed)
	for range numbers {
		c.skipNumber()
	}
	return string(c.text())
}

// skipNumber passes a small number, or a tag and the number that it announces.
func (c *cursor) skipNumber() {
	const char, short, ushort, long, ulong, quad, uquad = 0x8000, 0x8001, 0x8002, 0x8003, 0x8004, 0x8009, 0x800a
	switch tag := c.u16(); tag {
	case char:
		c.skip(1)
	case short, ushort:
		c.skip(2)
	case long, ulong:
		c.skip(4)
	case quad, uquad:
		c.skip(8)
	default:
		if tag > char {
			c.fail()
		}
	}
}

// text returns a string of the stream of IDs. A long one has a list of the pieces before its end.
func (t *typeRecords) text(id itemID) string {
	const maxPieces = 64
	piece := func(id itemID) (list itemID, text []byte) {
		k, c := t.find(id)
		if k != idString {
			return 0, nil
		}
		return itemID(c.u32()), c.text()
	}
	list, end := piece(id)
	var whole []byte
	if k, c := t.find(list); k == idStringList {
		for range min(c.u32(), maxPieces) {
			_, text := piece(itemID(c.u32()))
			whole = append(whole, text[:min(len(text), msf.MaxText-len(whole))]...)
		}
	}
	return string(append(whole, end...))
}
