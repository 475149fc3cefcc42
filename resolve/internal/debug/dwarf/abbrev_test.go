package dwarf

import (
	"bytes"
	"testing"
)

func readTable(data []byte) (encoding, *abbrevTable, error) {
	e := encoding{version: 5, addressSize: 8, offsetSize: 4}
	c := cursor{data: data}
	table := e.readAbbrevs(&c, maxAbbrevs)
	return e, table, c.err
}

// See 7.5.3.
func TestAbbreviationCodesMayComeInAnyOrder(t *testing.T) {
	var data []byte
	tags := []tag{1: 0x11, 2: 0x2e, 3: 0x1d, 300: 0x39}
	for _, code := range []uint64{1, 300, 3, 2} {
		data = cat(data, uleb(code), uleb(uint64(tags[code])), u8(0, 0, 0))
	}
	nextTable := u8(4, 0x2e, 0, 0, 0, 0)
	_, table, err := readTable(cat(data, u8(0), nextTable))
	checkError(t, err, "")
	for code, want := range tags {
		var got tag
		if a := table.lookup(uint64(code)); a != nil {
			got = a.tag
		}
		if got != want {
			t.Errorf("code %d has tag %#x, want %#x", code, got, want)
		}
	}
}

func TestImplicitConstantLivesInTheAbbreviation(t *testing.T) {
	e, table, err := readTable(u8(1, 0x1d, 0, 0x58, 0x21, 0xc8, 0x01, 0x59, 0x0b, 0, 0, 0))
	checkError(t, err, "")
	var got entry
	got.values[atCallColumn].number = 5 // left from an earlier entry
	e.read(&cursor{data: u8(42)}, table.lookup(1), &got)
	for f, want := range map[field]uint64{atCallFile: 200, atCallLine: 42, atCallColumn: 0} {
		if got := got.get(f).number; got != want {
			t.Errorf("field %d is %d, want %d", f, got, want)
		}
	}
}

func TestDamagedAbbreviations(t *testing.T) {
	for want, data := range map[string][]byte{
		"data ends early":     u8(1, 0x2e, 0, 0x03),
		"too many attributes": cat(u8(1, 0x2e, 0), bytes.Repeat(u8(0x03, 0x0b), 257), u8(0, 0, 0)),
	} {
		_, _, err := readTable(data)
		checkError(t, err, want)
	}
}

func TestLeapFollowsOnlySoundSiblingLinks(t *testing.T) {
	for _, test := range []struct {
		name             string
		attributes, data []byte
		want             int // where the cursor ends; 0 if it does not leap
	}{
		{"ref4 after fixed sizes", u8(0x3b, 0x05, 0x01, 0x13), cat(u16(1), u32(20)), 20},
		{"ref4 after a string", u8(0x03, 0x08, 0x01, 0x13), cat(str("S"), u32(20)), 20},
		{"ref_udata", u8(0x01, 0x15), uleb(20), 20},
		{"no link", u8(0x3b, 0x06), u32(20), 0},
		{"ref_addr, which counts from elsewhere", u8(0x01, 0x10), u32(20), 0},
		{"backwards", u8(0x01, 0x13), u32(2), 0},
		{"past the unit", u8(0x01, 0x13), u32(99), 0},
	} {
		e, table, err := readTable(cat(u8(1, 0x13, 1), test.attributes, u8(0, 0, 0)))
		checkError(t, err, "")
		c := cursor{data: cat(test.data, make([]byte, 30))}
		leapt := e.leap(&c, table.lookup(1))
		if leapt != (test.want != 0) || c.at != test.want || c.err != nil {
			t.Errorf("%s: leapt %v to %d (%v), want %d", test.name, leapt, c.at, c.err, test.want)
		}
	}
}
