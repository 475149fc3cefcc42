package dwarf

import (
	std "debug/dwarf"
	"errors"
	"fmt"
	"strings"
	"testing"
)

// unitWithList has a base of 0x1000, and the addresses 0x1100, 0x1180 and 0 by index.
func unitWithList(version uint8, list []byte) *unit {
	s := &Sections{Addr: plain("addr", u64(0x1100), u64(0x1180), u64(0))}
	if version < 5 {
		s.Ranges = plain("ranges", list)
	} else {
		s.RngLists = plain("rnglists", list)
	}
	return &unit{Sections: s, encoding: encoding{version, 8, 4}, base: 0x1000}
}

func entryOf(u *unit, attrs ...attr) *entry {
	var shapes, data []byte
	for _, a := range attrs {
		shapes = cat(shapes, uleb(uint64(a.name)), uleb(uint64(a.form)))
		data = cat(data, a.data)
	}
	shape := u.readAbbrev(&cursor{data: cat(u8(0x2e, 0), shapes, u8(0, 0))}, nil)
	e := new(entry)
	u.read(&cursor{data: data}, &shape, e)
	return e
}

func checkRanges(t *testing.T, u *unit, attrs []attr, want, wantErr string) {
	t.Helper()
	reader := rangeReader{text: Text{Ranges: liveCode()}}
	ranges, err := reader.of(u, entryOf(u, attrs...))
	checkError(t, err, wantErr)
	var spelled []string
	for _, r := range ranges {
		spelled = append(spelled, fmt.Sprintf("%x-%x", r.Start, r.End))
	}
	if got := strings.Join(spelled, " "); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// See 2.17.2.
func TestLowAndHighPC(t *testing.T) {
	low := func(a uint64) attr { return address(std.AttrLowpc, a) }
	indexed := func(name std.Attr, i byte) attr { return attr{name: name, form: 0x1b, data: u8(i)} }
	for _, test := range []struct {
		name          string
		low, high     attr
		want, wantErr string
	}{
		{"an address is the end", low(0x1010), address(std.AttrHighpc, 0x1020), "1010-1020", ""},
		{"a constant is the size", low(0x1010), number(std.AttrHighpc, 0x20), "1010-1030", ""},
		{"by index", indexed(std.AttrLowpc, 0), indexed(std.AttrHighpc, 1), "1100-1180", ""},
		{"empty", low(0x1010), number(std.AttrHighpc, 0), "", ""},
		{"discarded, and long enough to cover code", low(0), number(std.AttrHighpc, 0x1800), "", ""},
		{"an index past the table", indexed(std.AttrLowpc, 3), number(std.AttrHighpc, 1), "", "out of range"},
	} {
		t.Run(test.name, func(t *testing.T) {
			checkRanges(t, unitWithList(5, nil), []attr{test.low, test.high}, test.want, test.wantErr)
		})
	}
}

// See 2.17.3 of DWARF 4 and of DWARF 5, and table 7.30.
func TestRangeLists(t *testing.T) {
	pair := func(a, b uint64) []byte { return cat(u64(a), u64(b)) }
	base := func(a uint64) []byte { return pair(1<<64-1, a) }
	end := pair(0, 0)
	for _, test := range []struct {
		name          string
		version       uint8
		list          []byte
		want, wantErr string
	}{
		{"from the unit's base", 4, cat(pair(0, 4), pair(8, 9), end, pair(10, 11)), "1000-1004 1008-1009", ""},
		{"from a new base", 4, cat(base(0x1800), pair(1, 2), end), "1801-1802", ""},
		{"from a base of 0", 4, cat(base(0), pair(0x1001, 0x1002), end), "1001-1002", ""},
		{"from a discarded base", 4, cat(base(1), pair(0x1000, 0x1100), base(0x1800), pair(1, 2), end), "1801-1802", ""},
		{"after a discarded pair", 4, cat(pair(1, 1), pair(8, 9), end), "1008-1009", ""},
		{"with no end", 4, pair(8, 9), "1008-1009", "data ends early"},

		{"base_addressx", 5, u8(1, 1, 4, 1, 2, 0), "1181-1182", ""},
		{"startx_endx", 5, u8(2, 0, 1, 0), "1100-1180", ""},
		{"startx_length", 5, u8(3, 1, 5, 0), "1180-1185", ""},
		{"offset_pair", 5, u8(4, 0, 4, 4, 8, 9, 0, 4, 10, 11), "1000-1004 1008-1009", ""},
		{"base_address", 5, cat(u8(5), u64(0x1800), u8(4, 1, 2, 0)), "1801-1802", ""},
		{"start_end", 5, cat(u8(6), pair(0x1001, 0x1002), u8(0)), "1001-1002", ""},
		{"start_length", 5, cat(u8(7), u64(0x1001), u8(5, 0)), "1001-1006", ""},
		{"discarded base_address", 5, cat(u8(5), u64(0), u8(4), uleb(0x1000), uleb(0x1100), u8(0)), "", ""},
		{"discarded base_addressx", 5, cat(u8(1, 2, 4), uleb(0x1000), uleb(0x1100), u8(0)), "", ""},
		{"an index past the table", 5, u8(3, 9, 5, 0), "", "out of range"},
		{"an unknown kind", 5, u8(8), "", "unknown range list entry 0x8"},
	} {
		t.Run(test.name, func(t *testing.T) {
			checkRanges(t, unitWithList(test.version, test.list), []attr{offset(std.AttrRanges, 0)}, test.want, test.wantErr)
		})
	}
}

// Both the index and the offset that it finds count from DW_AT_rnglists_base (7.28).
func TestRangeListByIndex(t *testing.T) {
	u := unitWithList(5, cat(make([]byte, 12), u32(8), u32(12), u8(4, 1, 2, 0), u8(4, 3, 4, 0)))
	u.rngListsBase = 12
	checkRanges(t, u, []attr{{name: std.AttrRanges, form: 0x23, data: u8(1)}}, "1003-1004", "")
}

func TestOneListIsNotReadWithoutEnd(t *testing.T) {
	u := unitWithList(5, []byte(strings.Repeat("\x04\x01\x01", 10_000)+"\x00"))
	e := entryOf(u, offset(std.AttrRanges, 0))
	reader := rangeReader{text: Text{Ranges: liveCode()}}
	for range 100 {
		if _, err := reader.of(u, e); errors.Is(err, errExcessive) {
			return
		}
	}
	t.Error("the whole section was read 100 times")
}
