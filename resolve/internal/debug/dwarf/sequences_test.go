package dwarf

import (
	"bytes"
	"testing"

	"btfilt/resolve/internal/source"
)

// The unit's code is from 0x1000 to 0x2000. Each program
// follows a long sequence of other code, which makes searching worthwhile.
func TestASequenceIsSearchedFor(t *testing.T) {
	long := cat(setAddress(0x9000), bytes.Repeat(copyRow(), 64<<10), endSequence())
	// An extended opcode that is unknown can hold any bytes.
	disguise := func(bytes []byte) []byte { return cat(u8(0, byte(len(bytes)+1), 0x80), bytes) }
	for name, test := range map[string]struct {
		program []byte
		want    answers
		// isFound is set if the answer does not need the long sequence to be run.
		isFound bool
	}{
		"it starts with its address": {sequence(0x1000, 0x1010, 5), answers{0x1004: "a.c:5"}, true},
		"clang sets the file first":  {cat(u8(4, 2, 5, 9, 10), sequence(0x1000, 0x1010, 5)), answers{0x1004: "b.h:5:9"}, true},
		"gas sets the address again": {
			cat(setAddress(0x1000), copyRow(), setAddress(0x1000), advanceLine(3), copyRow(), advancePC(16), endSequence()), answers{0x1004: "a.c:4"}, true},
		"the address is set in the middle of another": {
			cat(setAddress(0x9000), endSequence(), advanceLine(40), sequence(0x1000, 0x1010, 5)), answers{0x1004: "a.c:45"}, false},
		"the code lies in a later sequence": {cat(sequence(0x1000, 0x1010, 5), sequence(0x1800, 0x1810, 6)), answers{0x1804: "a.c:6"}, true},
		"an operand looks like the opcode": {
			cat(setAddress(0x9000), disguise(setAddress(0x1000)), endSequence(), sequence(0x1000, 0x1010, 5)), answers{0x1004: "a.c:5"}, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := withLines("", plainHeader().table(long, test.program))
			check(t, d, test.want, "")

			u, _ := d.file.unit(0)
			table, _ := u.lineTable()
			for address := range test.want {
				finder := rowFinder{table: table, text: d.text, addresses: []source.Address{address}, rows: make([]row, 1), declLine: func(int) uint32 { return 0 }}
				err := finder.inPieces(table.sequencesOf(liveCode()))
				if isFound := finder.rows[0].line != 0; isFound != test.isFound || err != nil {
					t.Errorf("the search alone gave %+v, %v", finder.rows[0], err)
				}
			}
		})
	}
}
