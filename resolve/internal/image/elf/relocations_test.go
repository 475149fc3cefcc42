package elf

import (
	"slices"
	"testing"
)

func collectCompact(table []byte) (all []relocation, err error) {
	for r, err := range compactRelocations(table, true) {
		if err != nil {
			return all, err
		}
		all = append(all, r)
	}
	return all, nil
}

// Two entries with addends, in units of 4 bytes. The second's distance takes two bytes.
const compactSample = "\x16" + "\x17\x05\x0a\x20" + "\x85\x01\x7f\x78"

func TestCompactRelocations(t *testing.T) {
	want := []relocation{
		{offset: 8, symbol: 5, kind: 10, addend: 32, hasAddend: true},
		{offset: 72, symbol: 4, kind: 10, addend: 24, hasAddend: true},
	}
	got, err := collectCompact([]byte(compactSample))
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	for length := range len(compactSample) {
		_, err := collectCompact([]byte(compactSample[:length]))
		if err == nil {
			t.Errorf("the first %d bytes passed for a table", length)
		}
	}
}

func FuzzCompactRelocations(f *testing.F) {
	f.Add([]byte(compactSample))
	f.Add([]byte("\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"))
	f.Fuzz(func(t *testing.T, table []byte) {
		all, _ := collectCompact(table)
		if len(all) > len(table) {
			t.Errorf("%d bytes gave %d relocations", len(table), len(all))
		}
	})
}
