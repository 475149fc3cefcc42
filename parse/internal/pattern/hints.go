package pattern

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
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
	// fourths has, for each bucket's value, a bit for each byte that can follow its three.
	fourths [1 << 8]uint64

	setLength int
}

type hint struct {
	literal string
	anchor  int  // where in literal the hashed bytes are
	also    byte // if set, the line must hold it too
	owners  Set
}

// hash ignores a fourth byte, which the multiplication pushes out.
func hash(threeBytes uint32) uint16 { return uint16(threeBytes * 0x3779b100 >> 16) }

func threeBytes[Text string | []byte](text Text) uint32 {
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16
}

// Add says that pattern n is worth trying on lines that hold literal, which is
// at least three bytes long, and somewhere the byte also, unless that is zero.
func (h *Hints) Add(literal string, also byte, n int) {
	anchor := 0
	for at := range len(literal) - 3 {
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
	if len(literal) > 3 {
		h.fourths[*bucket] |= 1 << (literal[anchor+3] % 64)
	} else {
		h.fourths[*bucket] = math.MaxUint64
	}
	h.setLength = max(h.setLength, n/64+1)
	list := &h.lists[*bucket-1]
	for i := range *list {
		if (*list)[i].literal == literal && (*list)[i].also == also {
			(*list)[i].owners.Add(n)
			return
		}
	}
	*list = append(*list, hint{literal: literal, anchor: anchor, also: also})
	(*list)[len(*list)-1].owners.Add(n)
}

// SetLength returns the length of a [Set] that has room for every pattern.
func (h *Hints) SetLength() int { return h.setLength }

// rarity guesses how seldom text occurs in logs.
func rarity(text string) (score int) {
	const commonestFirst = " e0t1a2oinsr:3456789dlc-.upmfhgbxk/=vwy"
	for _, r := range text {
		if rank := strings.IndexRune(commonestFirst, r); rank >= 0 {
			score += rank
		} else {
			score += len(commonestFirst)
		}
	}
	return score
}

// Find adds to found the patterns whose literal is in line, and reports whether
// there are any. [Hints.Next] has found nothing in the first from bytes.
func (h *Hints) Find(line []byte, from int, found *Set) (hinted bool) {
	for at := h.skip(line, from); at+3 <= len(line); at = h.skip(line, at+1) {
		list := h.listAt(line, at)
		for i := range list {
			hint := &list[i]
			if hint.isAt(line, at) && (hint.also == 0 || bytes.IndexByte(line, hint.also) >= 0) {
				found.Merge(hint.owners)
				hinted = true
			}
		}
	}
	return hinted
}

// Next returns a place inside the first literal from at on, or -1. It is at its
// fastest on text of many lines.
func (h *Hints) Next(text []byte, from int) int {
	for at := h.skip(text, from); at+3 <= len(text); at = h.skip(text, at+1) {
		list := h.listAt(text, at)
		for i := range list {
			if list[i].isAt(text, at) {
				return at
			}
		}
	}
	return -1
}

func (h *Hints) listAt(text []byte, at int) []hint {
	return h.lists[h.buckets[hash(threeBytes(text[at:]))]-1]
}

// isAt reports whether the literal is in text with its anchor at a place.
func (h *hint) isAt(text []byte, at int) bool {
	start := at - h.anchor
	return start >= 0 && len(text)-start >= len(h.literal) && text[at] == h.literal[h.anchor] &&
		string(text[start:start+len(h.literal)]) == h.literal
}

// skip returns the first place from at on that can be a literal's anchor.
func (h *Hints) skip(text []byte, at int) int {
	rest, buckets := text[min(at, len(text)):], &h.buckets
	in := func(b *[16]byte, i int) uint8 { return buckets[hash(binary.LittleEndian.Uint32(b[i:]))] }
	for ; len(rest) >= 16; rest = rest[8:] {
		b := (*[16]byte)(rest)
		if in(b, 0)|in(b, 1)|in(b, 2)|in(b, 3)|in(b, 4)|in(b, 5)|in(b, 6)|in(b, 7) == 0 {
			continue
		}
		if places := h.anchorsIn(b); places != 0 {
			return len(text) - len(rest) + bits.TrailingZeros8(places)
		}
	}
	for len(rest) >= 3 && buckets[hash(threeBytes(rest))] == 0 {
		rest = rest[1:]
	}
	return len(text) - len(rest)
}

// anchorsIn has a bit for each of eight places that its fourth byte leaves
// possible too. It has no branch that depends on the text.
func (h *Hints) anchorsIn(b *[16]byte) (places uint8) {
	for i := range 8 {
		bucket := h.buckets[hash(binary.LittleEndian.Uint32(b[i:]))]
		places |= uint8(h.fourths[bucket]>>(b[i+3]%64)&1) << i
	}
	return places
}
