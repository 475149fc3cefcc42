package pattern

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"strings"
)

// A Set holds small numbers, which stand for patterns.
type Set [4]uint64

// Add puts n in the set.
func (s *Set) Add(n int) { s[n/64] |= 1 << (n % 64) }

// Merge adds everything in other.
func (s *Set) Merge(other *Set) {
	for i := range s {
		s[i] |= other[i]
	}
}

// Empty reports whether the set holds nothing.
func (s *Set) Empty() bool { return s[0]|s[1]|s[2]|s[3] == 0 }

// All yields the numbers in ascending order.
func (s *Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(i*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// Hints is the cheap test before any pattern runs: it finds which of many
// literals a line holds, in one pass that hashes each three bytes.
type Hints struct {
	buckets [1 << 16]uint8 // 1 + an index into lists, or 0
	lists   [][]hint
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
		h.lists = append(h.lists, nil)
		*bucket = uint8(len(h.lists))
	}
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

// Find adds to found the patterns whose literal is in line. The first from
// bytes are known to be of no interest to [Hints.Skip].
func (h *Hints) Find(line []byte, from int, found *Set) {
	for at := h.Skip(line, from); at+3 <= len(line); at = h.Skip(line, at+1) {
		bucket := h.buckets[hash(threeBytes(line[at:]))]
		if bucket == 0 {
			continue
		}
		for i := range h.lists[bucket-1] {
			hint := &h.lists[bucket-1][i]
			if start := at - hint.anchor; start >= 0 && len(line)-start >= len(hint.literal) &&
				string(line[start:start+len(hint.literal)]) == hint.literal {
				found.Merge(&hint.owners)
			}
		}
	}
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
