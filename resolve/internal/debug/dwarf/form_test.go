package dwarf

import (
	"testing"

	"btfilt/resolve/internal/source"
)

// The forms are those of table 7.6, and GNU's.
func TestEveryFormIsReadAndSkipped(t *testing.T) {
	usual := encoding{version: 5, addressSize: 8, offsetSize: 4}
	wide := encoding{version: 5, addressSize: 4, offsetSize: 8}
	for _, test := range []struct {
		name string
		encoding
		forms []form
		data  []byte
		want  uint64
	}{
		{"one byte", usual, []form{0x0b, 0x0c, 0x11, 0x25, 0x29}, u8(0x81), 0x81},
		{"two bytes", usual, []form{0x05, 0x12, 0x26, 0x2a}, u16(0x8102), 0x8102},
		{"three bytes", usual, []form{0x27, 0x2b}, u8(3, 2, 0x81), 0x810203},
		{"four bytes", wide, []form{0x06, 0x13, 0x1c, 0x28, 0x2c}, u32(1 << 31), 1 << 31},
		{"eight bytes", usual, []form{0x07, 0x14, 0x20, 0x24}, u64(1 << 63), 1 << 63},
		{"64-bit address", usual, []form{0x01}, u64(1 << 40), 1 << 40},
		{"32-bit address", wide, []form{0x01}, u32(9), 9},
		{"32-bit offset", usual, []form{0x0e, 0x10, 0x17, 0x1d, 0x1f, 0x1f20, 0x1f21}, u32(9), 9},
		{"64-bit offset", wide, []form{0x0e, 0x10, 0x17, 0x1d, 0x1f, 0x1f20, 0x1f21}, u64(1 << 40), 1 << 40},
		{"DWARF 2's ref_addr", encoding{version: 2, addressSize: 8, offsetSize: 4}, []form{0x10}, u64(9), 9},
		{"unsigned", usual, []form{0x0f, 0x15, 0x1a, 0x1b, 0x22, 0x23, 0x1f01, 0x1f02}, u8(0xb9, 0x64), 12857},
		{"signed", usual, []form{0x0d}, u8(0x7e), 1<<64 - 2},
		{"flag_present", usual, []form{0x19}, nil, 0},
		{"string", usual, []form{0x08}, str("abc"), 0},
		{"block and exprloc", usual, []form{0x09, 0x18}, cat(uleb(200), make([]byte, 200)), 0},
		{"block1", usual, []form{0x0a}, cat(u8(200), make([]byte, 200)), 0},
		{"block2", usual, []form{0x03}, cat(u16(2), u8(1, 2)), 0},
		{"block4", usual, []form{0x04}, cat(u32(2), u8(1, 2)), 0},
		{"data16", usual, []form{0x1e}, make([]byte, 16), 0},
		{"indirect to data2", usual, []form{0x16}, cat(u8(0x05), u16(9)), 9},
		{"indirect twice to udata", usual, []form{0x16}, u8(0x16, 0x0f, 9), 9},
	} {
		for _, f := range test.forms {
			shape := test.readAbbrev(&cursor{data: cat(u8(0x2e, 0, 0x03), uleb(uint64(f)), u8(0, 0))}, nil)
			reading := cursor{data: cat(test.data, u64(0xeeeeeeee))}
			skipping := reading
			var e entry
			test.read(&reading, &shape, &e)
			test.skip(&skipping, &shape)
			if got := e.get(atName).number; got != test.want || reading.at != len(test.data) || skipping.at != len(test.data) {
				t.Errorf("%s, form %#x: got %#x, read %d bytes and skipped %d; want %#x and %d",
					test.name, f, got, reading.at, skipping.at, test.want, len(test.data))
			}
		}
	}
}

func TestStringForms(t *testing.T) {
	s := &Sections{
		Info:       plain("info", str("inline")),
		Str:        plain("str", str("zero"), str("five")),
		LineStr:    plain("line_str", str("line")),
		StrOffsets: plain("str_offsets", u64(0), u32(0), u32(5)),
	}
	others := otherFiles{supplement: &Sections{Str: plain("str", str("shared"))}}
	u := &unit{Sections: s, file: open(s, nil, others).file, encoding: encoding{offsetSize: 4}, strOffsetsBase: 8}
	for _, test := range []struct {
		forms         []form
		number        uint64
		want, wantErr string
	}{
		{[]form{0x08}, 2, "line", ""},
		{[]form{0x0e}, 5, "five", ""},
		{[]form{0x1f}, 1, "ine", ""},
		{[]form{0x1a, 0x25, 0x26, 0x27, 0x28, 0x1f02}, 1, "five", ""},
		{[]form{0x1d, 0x1f21}, 0, "shared", ""},
		{[]form{0x0b}, 0, "", ""},
		{[]form{0x0e, 0x1f, 0x1a, 0x1d}, 99, "", "offset out of range"},
	} {
		for _, f := range test.forms {
			got, err := u.text(value{f, test.number})
			checkError(t, err, test.wantErr)
			if got != test.want {
				t.Errorf("form %#x: got %q, want %q", f, got, test.want)
			}
		}
	}
}

func TestAddressForms(t *testing.T) {
	s := &Sections{Addr: plain("addr", u64(0), u32(0x1000), u32(0x1234))}
	u := &unit{Sections: s, encoding: encoding{addressSize: 4}, addrBase: 8}
	for f, want := range map[form]source.Address{
		0x01: 1, 0x1b: 0x1234, 0x29: 0x1234, 0x2a: 0x1234, 0x2b: 0x1234, 0x2c: 0x1234, 0x1f01: 0x1234,
	} {
		if got, err := u.address(value{f, 1}); got != want || err != nil {
			t.Errorf("form %#x: got %#x (%v), want %#x", f, got, err, want)
		}
	}
}
