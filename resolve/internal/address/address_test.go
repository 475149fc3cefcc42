package address

import (
	"testing"

	"btfilt/parse"
	"btfilt/resolve/internal/image/imagetest"
	"btfilt/resolve/internal/source"
)

// As readelf -lS shows them, the library is linked at 0x200000, with its code at
// 0x201690 and file offset 0x690. The debug file's code is 0x420 bytes at 0.
const (
	library   = "dialects/bin/libcart.so"
	debugOnly = "objects/built/debuglink/app.debug"
	thumb     = "objects/built/thumb/app"
)

func TestFromOffset(t *testing.T) {
	for _, test := range []struct {
		name, file string
		kind       parse.Kind
		offset     parse.Offset
		want       source.Address
		known      bool
	}{
		{"link-time", library, parse.ELFAddress, 0x201792, 0x201792, true},
		{"from the base", library, parse.BaseRelative, 0x1792, 0x201792, true},
		{"from the code's first page", library, parse.SegmentRelative, 0x792, 0x201792, true},
		{"from .text", library, parse.TextRelative, 0x102, 0x201792, true},
		{"in the file", library, parse.FileOffset, 0x792, 0x201792, true},
		{"after the last instruction", library, parse.FileOffset, 0x810, 0x201810, true},
		{"in the file's data", library, parse.FileOffset, 0x9c8, Nowhere, true},
		{"in a file that lost its code", debugOnly, parse.FileOffset, 0x100, 0, false},
		{"no .text", "objects/built/no-sections/app", parse.TextRelative, 0x10, 0, false},
		{"no segments", "objects/built/module/app", parse.BaseRelative, 0x10, 0, false},
		{"no offset", library, parse.Absolute, 0x792, 0, false},
	} {
		got, known := FromOffset(&imagetest.Open(t, test.file).Description, test.kind, test.offset)
		if known != test.known || known && got != test.want {
			t.Errorf("%s: got %#x, %v; want %#x, %v", test.name, got, known, test.want, test.known)
		}
	}
}

func TestFromMapping(t *testing.T) {
	const start = 0x7f0000001000
	for _, test := range []struct {
		name, file string
		size, into parse.Address
		want       source.Address
		known      bool
	}{
		{"by file offset", library, 0x1000, 0x792, 0x201792, true},
		{"by the size of the code", debugOnly, 0x1000, 0x357, 0x357, true},
		{"another size", debugOnly, 0x2000, 0x357, 0, false},
	} {
		mapping := parse.Mapping{Start: start, End: start + test.size, Kind: parse.FileOffset}
		got, known := FromMapping(&imagetest.Open(t, test.file).Description, &mapping, start+test.into)
		if got != test.want || known != test.known {
			t.Errorf("%s: got %#x, %v; want %#x, %v", test.name, got, known, test.want, test.known)
		}
	}
}

func TestStepIn(t *testing.T) {
	for _, test := range []struct {
		file     string
		position parse.Position
		a, want  source.Address
	}{
		{library, parse.ReturnAddress, 0x201789, 0x201788},
		{library, parse.ReturnOrAdjusted, 0x201789, 0x201788},
		{library, parse.Exact, 0x201789, 0x201789},
		{library, parse.Adjusted, 0x201789, 0x201789},
		{library, parse.UnknownPosition, 0x201789, 0x201789},
		{thumb, parse.ReturnAddress, 0x11e3, 0x11e1},
		{thumb, parse.Exact, 0x11e3, 0x11e2},
		{thumb, parse.Adjusted, 0x11e1, 0x11e1},
	} {
		step := StepIn(&imagetest.Open(t, test.file).Code, test.a, test.position)
		if got := step.Back(test.a); got != test.want {
			t.Errorf("%s, %#x as %v: got %#x, want %#x", test.file, test.a, test.position, got, test.want)
		}
	}
}

func TestShownBy(t *testing.T) {
	for _, test := range []struct {
		file     string
		linked   source.Address
		runtime  parse.Address
		want     Bias
		possible bool
	}{
		{library, 0x201792, 0x7f0000201792, 0x7f0000000000, true},
		{library, 0x201792, 0x7f0000201892, 0, false},
		{thumb, 0x11e2, 0x4011e3, 0x400000, true},
		{thumb, 0x11e3, 0x4011e2, 0x400000, true},
	} {
		got, possible := ShownBy(&imagetest.Open(t, test.file).Code, test.linked, test.runtime)
		if possible != test.possible || possible && got != test.want {
			t.Errorf("%#x at %#x: got %#x, %v", test.linked, test.runtime, got, possible)
		}
	}
}

// Sanitizers step back by 1 on x86 and by 4 on AArch64, and other producers by 1 on both.
func TestAfterCall(t *testing.T) {
	for _, test := range []struct {
		file     string
		adjusted parse.Address
	}{{library, 0x1237}, {"objects/built/aarch64/app", 0x1234}, {"objects/built/aarch64/app", 0x1237}} {
		if got := AfterCall(&imagetest.Open(t, test.file).Code, test.adjusted); got != 0x1238 {
			t.Errorf("%s, %#x: got %#x", test.file, test.adjusted, got)
		}
	}
}
