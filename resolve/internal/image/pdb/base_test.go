package pdb

import (
	"testing"

	"btfilt/resolve/internal/source"
)

// The defaults are those in the manual of Microsoft's /BASE.
func TestBaseFromTheLinkersArguments(t *testing.T) {
	for _, c := range []struct {
		arguments string
		is32Bit   bool
		want      source.Address // zero if they do not tell
	}{
		{` /OUT:shop.exe /DEBUG`, false, 0x140000000},
		{` /OUT:cart.dll /DLL`, false, 0x180000000},
		{`/out:shop.exe`, true, 0x400000},
		{`-dll`, true, 0x10000000},
		{`"/OUT:D:\my /dll files\shop.exe"`, false, 0x140000000},
		{`/DLL /BASE:"0x1D000000"`, true, 0x1d000000},
		{`-base:65536,0x2000`, false, 0x10000},
		{`/BASE:@bases.txt,cart`, false, 0},
	} {
		if got, told := baseFrom(c.arguments, c.is32Bit); got != c.want || told != (c.want != 0) {
			t.Errorf("%s: got %#x, %v; want %#x", c.arguments, got, told, c.want)
		}
	}
}
