package pattern

import (
	"encoding/binary"
	"math"
	"strings"
)

// Hints is the cheap test before any pattern runs: it finds which of many
// literals a line holds, in one pass that hashes each three bytes.
type Hints struct {
	// A bucket holds 1 + an index into lists, or 0. It is a byte so that the
	// table stays in the processor's cache; buckets past the 255th share lists.
	buckets [1 << 16]uint8
	lists   [][]hint
	used    int // buckets

	setLength int
}

// ShortestHint is the least length of a literal.
const ShortestHint = 3

type hint struct {
	literal string
	anchor  int // where in literal the hashed bytes are
	owners  Set
}

// hash ignores a fourth byte, which the multiplication pushes out.
func hash(threeBytes uint32) uint16 { return uint16(threeBytes * 0x3779b100 >> 16) }

func threeBytes[Text string | []byte](text Text) uint32 {
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16
}

// Add says that pattern n is worth trying on lines that hold literal, which is
// at least [ShortestHint] long.
func (h *Hints) Add(literal string, n int) {
	anchor := 0
	for at := range len(literal) - 2 {
		if rarity(literal[at:at+3]) > rarity(literal[anchor:anchor+3]) {
			anchor = at
		}
	}
	bucket := &h.buckets[hash(threeBytes(literal[anchor:]))]
	if *bucket == 0 {
		if h.used < math.MaxUint8 {
			h.lists = append(h.lists, nil)
		}
		*bucket = uint8(1 + h.used%math.MaxUint8)
		h.used++
	}
	h.setLength = max(h.setLength, n/64+1)
	list := &h.lists[*bucket-1]
	for i := range *list {
		if (*list)[i].literal == literal {
			(*list)[i].owners.Add(n)
			return
		}
	}
	*list = append(*list, hint{literal: literal, anchor: anchor})
	(*list)[len(*list)-1].owners.Add(n)
}

// SetLength returns the length of a [Set] that has room for every pattern.
func (h *Hints) SetLength() int { return h.setLength }

// rarity guesses how seldom text occurs in logs.
func rarity(text string) (score int) {
	const commonestFirst = " e0t1a2oinsr:3456789dlc-.upmfhgb/="
	for _, r := range text {
		if rank := strings.IndexRune(commonestFirst, r); rank >= 0 {
			score += rank
		} else {
			score += len(commonestFirst)
		}
	}
	return score
}

// Any reports whether line holds a literal.
func (h *Hints) Any(line []byte) bool { return h.Find(line, 0, new(Set)) }

// Find adds to found the patterns whose literal is in line, and reports whether
// there are any. The first from bytes are known to be of no interest to [Hints.Skip].
func (h *Hints) Find(line []byte, from int, found *Set) (hinted bool) {
	for at := h.Skip(line, from); at+3 <= len(line); at = h.Skip(line, at+1) {
		bucket := h.buckets[hash(threeBytes(line[at:]))]
		if bucket == 0 {
			continue
		}
		for i := range h.lists[bucket-1] {
			hint := &h.lists[bucket-1][i]
			if start := at - hint.anchor; start >= 0 && len(line)-start >= len(hint.literal) &&
				string(line[start:start+len(hint.literal)]) == hint.literal {
				found.Merge(hint.owners)
				hinted = true
			}
		}
	}
	return hinted
}

// Skip returns the first place from at on that can be inside a literal. It is at
// its fastest on text of many lines.
func (h *Hints) Skip(text []byte, at int) int {
	rest, buckets := text[min(at, len(text)):], &h.buckets
	in := func(b *[16]byte, i int) uint8 { return buckets[hash(binary.LittleEndian.Uint32(b[i:]))] }
	for ; len(rest) >= 16; rest = rest[8:] {
		if b := (*[16]byte)(rest); in(b, 0)|in(b, 1)|in(b, 2)|in(b, 3)|in(b, 4)|in(b, 5)|in(b, 6)|in(b, 7) != 0 {
			break
		}
	}
	for len(rest) >= 3 && buckets[hash(threeBytes(rest))] == 0 {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}
