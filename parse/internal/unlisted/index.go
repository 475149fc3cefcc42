package unlisted

import (
	"bytes"
	"slices"
)

// noIndex stands for a frame's number where a line has none.
const noIndex = -1

// Indexes are the first and last small numbers ahead of a frame. Either could number it.
type Indexes [2]int

// NoIndexes returns those of a line that has no such number.
func NoIndexes() Indexes { return Indexes{noIndex, noIndex} }

// Any reports whether there is such a number.
func (x Indexes) Any() bool { return x[0] != noIndex }

// StepTo returns 1 or -1 if a later line has the next number, and otherwise 0.
func (x Indexes) StepTo(later Indexes) int {
	if !x.Any() || !later.Any() {
		return 0
	}
	for i := range x {
		if step := later[i] - x[i]; step == 1 || step == -1 {
			return step
		}
	}
	return 0
}

// IndexesIn takes the text ahead of a frame.
func (r *Reader) IndexesIn(lead []byte) Indexes {
	r.tokens = split(lead, r.tokens[:0])
	return r.indexesBefore(len(lead))
}

// hexIndex allows for a program that counts "#9", "#a", and so on to "#10".
func hexIndex(t *token) (int, bool) {
	const longest = 2
	if !bytes.HasSuffix(t.gap, []byte("#")) || t.prefixed || len(t.text) > longest || slices.ContainsFunc(t.text, func(b byte) bool { return !isHexDigit(b) }) {
		return 0, false
	}
	n, _ := parseHex(t.text)
	return int(n), true
}

func (r *Reader) indexesBefore(end int) Indexes {
	const longest = 4
	found := NoIndexes()
	for i := 0; i < len(r.tokens) && r.tokens[i].start < end; i++ {
		t := &r.tokens[i]
		if n, ok := hexIndex(t); ok && !found.Any() {
			found = Indexes{n, n}
			if decimal, ok := parseDecimal(t.text); ok {
				found[0] = int(decimal)
			}
			continue
		}
		if t.kind != number || t.prefixed || len(t.text) > longest || t.follows('+') || !isDecimal(t.text) {
			continue
		}
		n, _ := parseDecimal(t.text)
		found[1] = int(n)
		if !found.Any() {
			found[0] = int(n)
		}
	}
	return found
}
