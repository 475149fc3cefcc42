package dwarf

import (
	std "debug/dwarf"
	"testing"

	"btfilt/resolve/internal/section"
)

// unitOf is a unit with one function, which it does not say that it covers.
func unitOf(name string, start, end uint64) node {
	return die(std.TagCompileUnit, offset(std.AttrStmtList, 0)).holding(subprogram(named(name)).covering(start, end))
}

func TestUnitsAreFound(t *testing.T) {
	// See 6.1.2. Four bytes of padding align the pairs.
	aranges := func(version uint16, pairs ...[]byte) []byte {
		return sized(u16(version), u32(0), u8(8, 0), u32(0), cat(pairs...), u64(0), u64(0))
	}
	listed := cat(u64(0x1000), u64(0x100))
	silent := unitOf("f", 0x1000, 0x1100)
	stated := silent.covering(0x1000, 0x1100)
	second := unitOf("g", 0x1100, 0x1200).covering(0x1100, 0x1200)
	both := answers{0x10ff: "f a.c:7", 0x1100: "g a.c:7", 0x1200: ""}
	for _, test := range []struct {
		name    string
		aranges []byte
		units   []node
		want    answers
	}{
		{"by their own ranges", nil, []node{stated, second}, both},
		{"though aranges lists only some", aranges(2, listed), []node{silent, second}, both},
		{"after a discarded function's zeros", aranges(2, u64(0), u64(0), listed), []node{silent, second}, both},
		{"though aranges is unreadable", aranges(9, u64(0x1800), u64(1)), []node{stated, second}, both},
		{"the first of two that claim an address", nil, []node{stated, unitOf("copy", 0x1000, 0x1100).covering(0x1000, 0x1100)},
			answers{0x1000: "f a.c:7"}},
		{"the second, if the first has nothing", nil, []node{die(std.TagCompileUnit).covering(0x1000, 0x2000), stated, second}, both},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := sectionsWith(test.units...)
			s.Aranges = plain("aranges", test.aranges)
			check(t, open(s, liveCode(), otherFiles{}), test.want, "")
		})
	}
}

func TestLineTablesServeWithoutUnits(t *testing.T) {
	header := plainHeader()
	s := &Sections{Line: plain("line", header.table(sequence(0x1000, 0x1010, 7)), header.table(sequence(0x1010, 0x1020, 9)))}
	check(t, open(s, liveCode(), otherFiles{}), answers{0x1000: "a.c:7", 0x1010: "a.c:9", 0x1020: ""}, "")
}

// A damaged entry costs neither the functions before it nor the other units.
func TestDamagedEntries(t *testing.T) {
	f := subprogram(named("f")).covering(0x1100, 0x1200)
	nameless := subprogram().covering(0x1100, 0x1200)
	unknown := node{raw: uleb(9999)}
	nest := func(depth int, level node) node {
		nested := level
		for range depth - 1 {
			nested = level.holding(nested)
		}
		return nested
	}
	for _, test := range []struct {
		name    string
		entries []node
		wantErr string
	}{
		{"an unknown abbreviation", []node{unknown, f}, "unknown abbreviation 9999"},
		{"an unknown form", []node{f.with(attr{name: std.AttrType, form: 0x7f})}, "unknown form 0x7f"},
		{"a function whose calls are unreadable", []node{f.holding(unknown)}, "unknown abbreviation 9999"},
		{"a missing range list", []node{subprogram(named("f"), offset(std.AttrRanges, 8))}, "out of range"},
		{"a missing string", []node{nameless.with(attr{name: std.AttrName, form: 0x0e, data: u32(8)})}, "out of range"},
		{"a cycle of references", []node{nameless.with(refer(std.AttrSpecification, "self")).as("self")}, "cycle"},
		{"a reference past the unit", []node{nameless.with(attr{name: std.AttrSpecification, form: 0x13, data: u32(9999)})}, "data ends early"},
		{"too long a chain", []node{f.holding(nest(256, call("before", 1).covering(0x1100, 0x1200)))}, "nested too deeply"},
		{"too deep a tree", []node{f.holding(nest(4097, die(std.TagLexDwarfBlock)))}, "nested too deeply"},
	} {
		t.Run(test.name, func(t *testing.T) {
			before := subprogram(named("before")).covering(0x1000, 0x1100).as("before")
			damaged := die(std.TagCompileUnit, offset(std.AttrStmtList, 0)).covering(0x1000, 0x1200)
			s := sectionsWith(damaged.holding(append([]node{before}, test.entries...)...), unitOf("g", 0x1200, 0x1300).covering(0x1200, 0x1300))
			want := answers{0x1000: "before a.c:7 (damaged)", 0x1100: "a.c:7 (damaged)", 0x1200: "g a.c:7"}
			check(t, open(s, liveCode(), otherFiles{}), want, test.wantErr)
		})
	}
}

// Damaged units leave the lines, and a damaged line table leaves the names.
func TestDamagedHeaders(t *testing.T) {
	info := func(s *Sections) *section.Section { return &s.Info }
	line := func(s *Sections) *section.Section { return &s.Line }
	for _, test := range []struct {
		name          string
		in            func(*Sections) *section.Section
		at            int
		bytes         []byte
		want, wantErr string
	}{
		{"unit length", info, 0, u32(9999), "a.c:7", "runs past the end"},
		{"unit version", info, 4, u16(1), "a.c:7", "unknown DWARF version 1"},
		{"abbreviation offset", info, 6, u32(9999), "a.c:7", "out of range"},
		{"address size", info, 10, u8(9), "a.c:7", "impossible address size 9"},
		{"root", info, 11, u8(99), "a.c:7", "unknown abbreviation 99"},
		{"line table length", line, 0, u32(9999), "f", "runs past the end"},
		{"line table version", line, 4, u16(6), "f", "unknown DWARF version 6"},
		{"header length", line, 6, u32(9999), "f", "impossible line table header"},
		{"line range", line, 14, u8(0), "f", "impossible line table header"},
		{"opcode base", line, 15, u8(0), "f", "impossible line table header"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := sectionsWith(root(languageC, subprogram(named("f")).covering(0x1000, 0x1100)))
			damaged := test.in(s)
			data, err := damaged.Read(0, damaged.Size())
			checkError(t, err, "")
			copy(data[test.at:], test.bytes)
			check(t, open(s, liveCode(), otherFiles{}), answers{0x1000: test.want + " (damaged)"}, test.wantErr)
		})
	}
}
