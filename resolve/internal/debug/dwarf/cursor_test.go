package dwarf

import (
	"bytes"
	"errors"
	"math"
	"testing"
)

// The first cases of each are tables 7.7 and 7.8 of the standard.
func TestLEB128(t *testing.T) {
	for data, want := range map[string]uint64{
		"\x02": 2, "\x7f": 127, "\x80\x01": 128, "\x81\x01": 129, "\xb9\x64": 12857,
		"\x82\x80\x00": 2,
		"\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01": math.MaxUint64,
	} {
		c := cursor{data: []byte(data)}
		if got := c.uleb(); got != want || !c.done() || c.err != nil {
			t.Errorf("unsigned %x: got %d after %d bytes (%v), want %d", data, got, c.at, c.err, want)
		}
	}
	for data, want := range map[string]int64{
		"\x02": 2, "\x7e": -2, "\xff\x00": 127, "\x81\x7f": -127, "\x80\x01": 128, "\x80\x7f": -128, "\xff\x7e": -129,
		"\x80\x80\x80\x80\x80\x80\x80\x80\x80\x7f": math.MinInt64,
	} {
		c := cursor{data: []byte(data)}
		if got := c.sleb(); got != want || !c.done() || c.err != nil {
			t.Errorf("signed %x: got %d after %d bytes (%v), want %d", data, got, c.at, c.err, want)
		}
	}
}

func TestIntegersOfEverySizeAndOrder(t *testing.T) {
	data := u8(1, 2, 3, 4, 5, 6, 7, 8, 9)
	for _, test := range []struct {
		size        uint8
		little, big uint64
	}{
		{0, 0, 0},
		{1, 0x01, 0x01},
		{2, 0x0201, 0x0102},
		{3, 0x030201, 0x010203},
		{4, 0x04030201, 0x01020304},
		{8, 0x0807060504030201, 0x0102030405060708},
	} {
		// Near the end of the data, a whole word cannot be loaded.
		for _, data := range [][]byte{data, data[:test.size]} {
			for bigEndian, want := range map[bool]uint64{false: test.little, true: test.big} {
				c := cursor{data: data, bigEndian: bigEndian}
				if got := c.uint(test.size); got != want || c.at != int(test.size) || c.err != nil {
					t.Errorf("%d of %d bytes: got %#x at %d (%v), want %#x", test.size, len(data), got, c.at, c.err, want)
				}
			}
		}
	}
}

// See 7.4.
func TestLengthTellsTheOffsetSize(t *testing.T) {
	for want, data := range map[uint8][]byte{4: u32(77), 8: cat(u32(0xffffffff), u64(77))} {
		c := cursor{data: data}
		if length, size := c.length(); length != 77 || size != want || !c.done() {
			t.Errorf("%x: got length %d and offsets of %d bytes", data, length, size)
		}
	}
}

func TestFirstErrorSticks(t *testing.T) {
	for name, overrun := range map[string]func(*cursor){
		"uint":      func(c *cursor) { c.uint(4) },
		"uleb":      func(c *cursor) { c.uleb() },
		"text":      func(c *cursor) { c.skipText() },
		"skip":      func(c *cursor) { c.skip(4) },
		"huge skip": func(c *cursor) { c.skip(math.MaxUint64) },
		"seek":      func(c *cursor) { c.seek(4) },
		"byte":      func(c *cursor) { c.skip(3); c.byte() },
	} {
		c := cursor{data: u8(0x81, 0x82, 0x83)}
		overrun(&c)
		c.fail(errors.New("a later error"))
		c.seek(0)
		if !errors.Is(c.err, errShort) || !c.done() || c.byte() != 0 {
			t.Errorf("%s: the cursor is at %d with error %v", name, c.at, c.err)
		}
	}
}

func TestDecodeNamesThePlaceOfDamage(t *testing.T) {
	s := &Sections{Str: plain(".debug_str", str("ended"), bytes.Repeat(u8('x'), 100))}
	for offset, want := range map[uint64]string{0: "", 6: ".debug_str at 0x6: data ends early", 107: "offset out of range"} {
		checkError(t, s.decode(&s.Str, offset, func(c *cursor) { c.skipText() }), want)
	}
}
