package dwarf

import (
	"bytes"
	std "debug/dwarf"
	"testing"
)

// withLines returns a unit that has no functions, and was compiled in dir.
func withLines(dir string, table []byte) *Data {
	s := sectionsWith(root(languageC).with(attr{name: std.AttrCompDir, form: 0x08, data: str(dir)}))
	s.Line = plain(".debug_line", table)
	s.LineStr = plain(".debug_line_str", str("/zero"), str("strp.c"))
	return open(s, liveCode(), otherFiles{})
}

// See 6.2.5. Each program starts at 0x1000, and ends 16 operations after its last row.
func TestLinePrograms(t *testing.T) {
	special := func(address, line int) []byte { return u8(byte(line + 3 + 12*address + 14)) }
	for _, test := range []struct {
		name           string
		minInstruction byte
		program        []byte
		want           answers
	}{
		{"a row lasts until the next", 1, cat(copyRow(), special(4, 2), special(3, -1)),
			answers{0x1000: "a.c:1", 0x1003: "a.c:1", 0x1004: "a.c:3", 0x1007: "a.c:2", 0x1016: "a.c:2", 0x1017: ""}},
		{"the first special opcode", 1, cat(advanceLine(9), special(0, -3)), answers{0x1000: "a.c:7"}},
		{"the last row at an address wins", 1, cat(copyRow(), special(0, 5)), answers{0x1000: "a.c:6"}},
		{"advance_line is signed", 1, cat(advanceLine(50), advanceLine(-20), copyRow()), answers{0x1000: "a.c:31"}},
		{"line 0 is no line", 1, cat(special(0, -1), special(2, 4)), answers{0x1001: "", 0x1002: "a.c:4"}},
		{"set_file and set_column", 1, cat(copyRow(), u8(4, 2, 5, 9), special(1, 0)), answers{0x1000: "a.c:1", 0x1001: "b.h:1:9"}},
		{"const_add_pc", 1, cat(copyRow(), u8(8), special(0, 1)), answers{0x1013: "a.c:1", 0x1014: "a.c:2"}},
		{"advances count instructions", 4, cat(copyRow(), special(1, 1), advancePC(2), special(0, 1)),
			answers{0x1003: "a.c:1", 0x1004: "a.c:2", 0x100b: "a.c:2", 0x100c: "a.c:3"}},
		{"fixed_advance_pc counts bytes", 4, cat(copyRow(), u8(9), u16(0x102), special(0, 1)), answers{0x1101: "a.c:1", 0x1102: "a.c:2"}},
		{"a row need not be a statement", 1, cat(copyRow(), u8(6), special(1, 1)), answers{0x1001: "a.c:2"}},
		{"other standard opcodes are skipped", 1, cat(u8(7, 10, 11, 12, 99, 13, 0x81, 1, 99), copyRow()), answers{0x1000: "a.c:1"}},
		{"other extended opcodes are skipped", 1, cat(u8(0, 2, 4, 99, 0, 3, 0x80, 99, 99), copyRow()), answers{0x1000: "a.c:1"}},
		{"a four-byte address", 1, cat(u8(0, 5, 2), u32(0x1800), copyRow()), answers{0x1000: "", 0x1800: "a.c:1"}},
		{"a sequence starts afresh", 1, cat(u8(4, 2, 5, 9), sequence(0x1800, 0x1810, 30), setAddress(0x1000), copyRow()),
			answers{0x1000: "a.c:1", 0x1400: "", 0x1800: "b.h:30:9"}},
		{"a discarded sequence covers nothing", 1, cat(sequence(0, 0x1800, 30), setAddress(0x1000), copyRow()),
			answers{0x1000: "a.c:1", 0x1400: ""}},
		{"an outline of several pieces", 1, cat(copyRow(), bytes.Repeat(special(1, 1), 3000)),
			answers{0x1000: "a.c:1", 0x1000 + 1023: "a.c:1024", 0x1000 + 1024: "a.c:1025", 0x1000 + 2900: "a.c:2901"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			header := plainHeader()
			header.minInstruction = test.minInstruction
			table := header.table(setAddress(0x1000), test.program, advancePC(16), endSequence())
			check(t, withLines("", table), test.want, "")
		})
	}
}

// See 6.2.4. Files count from 1 before DWARF 5, and from 0 in it.
func TestFileTables(t *testing.T) {
	old := cat(
		str("sub"), str("/usr/include"), u8(0),
		str("a.c"), u8(0, 0x81, 1, 5), str("b.h"), u8(1, 0, 0), str("c.h"), u8(2, 0, 0), str("/abs/d.h"), u8(1, 0, 0),
		str("../x/./e.h"), u8(1, 0, 0), str(`C:\f.h`), u8(1, 0, 0), str("g.h"), u8(9, 0, 0), u8(0))
	oldPaths := []string{"", "/build/a.c", "/build/sub/b.h", "/usr/include/c.h", "/abs/d.h", "/build/x/e.h", `C:\f.h`, "g.h", ""}
	md5 := make([]byte, 16)
	for _, test := range []struct {
		name   string
		header lineHeader
		want   []string // by file number
	}{
		{"DWARF 2", lineHeader{2, 1, old}, oldPaths},
		{"DWARF 3", lineHeader{3, 1, old}, oldPaths},
		{"DWARF 4", lineHeader{4, 1, old}, oldPaths},
		{"DWARF 5 with strings and checksums", lineHeader{5, 1, cat(
			u8(1, 1, 0x08), u8(2), str("/zero"), str("sub"),
			u8(3, 1, 0x08, 2, 0x0f, 5, 0x1e), u8(2), str("a.c"), u8(0), md5, str("b.h"), u8(1), md5,
		)}, []string{"/zero/a.c", "/zero/sub/b.h", ""}},
		{"DWARF 5 with line_strp, and the directory first", lineHeader{5, 1, cat(
			u8(1, 1, 0x1f), u8(1), u32(0),
			u8(2, 2, 0x0b, 1, 0x1f), u8(1), u8(0), u32(6),
		)}, []string{"/zero/strp.c", ""}},
	} {
		t.Run(test.name, func(t *testing.T) {
			for file, path := range test.want {
				want := answers{0x1000: ""}
				if path != "" {
					want[0x1000] = path + ":7"
				}
				table := test.header.table(u8(4, byte(file)), sequence(0x1000, 0x1010, 7))
				check(t, withLines("/build", table), want, "")
			}
		})
	}
}

// Where a linker has folded two functions into one, both sequences cover it.
func TestFoldedFunctionGetsItsOwnLines(t *testing.T) {
	for declared, want := range map[uint64]string{0: "f a.c:10", 9: "f a.c:10", 29: "f a.c:30", 50: "f a.c:50"} {
		s := sectionsWith(root(languageC, subprogram(named("f"), number(std.AttrDeclLine, declared)).covering(0x1000, 0x1010)))
		s.Line = plain("line", plainHeader().table(sequence(0x1000, 0x1010, 10), sequence(0x1000, 0x1010, 30), sequence(0x1000, 0x1010, 50)))
		check(t, open(s, liveCode(), otherFiles{}), answers{0x1000: want}, "")
	}
}
