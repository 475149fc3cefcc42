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
//
// Each literal has an anchor: three of its bytes. Nearly every place in a log is
// ruled out by one table, and most of the rest by another, with another hash.
type Hints struct {
	anchors [1 << 16]uint8 // 1 where an anchor hashes to
	fourths [buckets]uint8 // a bit for each byte that follows one, by its low three bits
	// A bucket's hints are chained, each by 1 + an index into all.
	first [buckets]int32
	all   []hint

	setLength int
}

const buckets = 1 << 12

type hint struct {
	literal string
	anchor  int  // where in literal it is
	also    byte // if set, the line must hold it too
	next    int32
	owners  []int
}

// hash and bucketOf ignore a fourth byte, which the multiplication pushes out.
func hash(threeBytes uint32) uint16     { return uint16(threeBytes * 0x3779b100 >> 16) }
func bucketOf(threeBytes uint32) uint32 { return threeBytes * 0xebca6b00 >> 20 }

func threeBytes[Text string | []byte](text Text) uint32 {
	return uint32(text[0]) | uint32(text[1])<<8 | uint32(text[2])<<16
}

// Add says that pattern n is worth trying on lines that hold literal, which is
// at least three bytes long, and somewhere the byte also, unless that is zero.
func (h *Hints) Add(literal string, also byte, n int) {
	h.setLength = max(h.setLength, n/64+1)
	added := h.hintFor(literal, also)
	added.owners = append(added.owners, n)
}

// AddUnowned makes the lines that hold literal count as hinted, though for no pattern.
func (h *Hints) AddUnowned(literal string) { h.hintFor(literal, 0) }

// hintFor adds the hint if it is new.
func (h *Hints) hintFor(literal string, also byte) *hint {
	anchor := rarestPlace(literal)
	three := threeBytes(literal[anchor:])
	bucket := bucketOf(three)
	for i := h.first[bucket]; i != 0; i = h.all[i-1].next {
		if known := &h.all[i-1]; known.literal == literal && known.also == also {
			return known
		}
	}
	h.all = append(h.all, hint{literal: literal, anchor: anchor, also: also, next: h.first[bucket]})
	h.first[bucket] = int32(len(h.all))
	h.anchors[hash(three)] = 1
	if len(literal) > 3 {
		h.fourths[bucket] |= 1 << (literal[anchor+3] % 8)
	} else {
		h.fourths[bucket] = math.MaxUint8
	}
	return &h.all[len(h.all)-1]
}

// SetLength returns the length of a [Set] that has room for every pattern.
func (h *Hints) SetLength() int { return h.setLength }

// rarestPlace guesses where literal has the three bytes that occur least in logs,
// among those that a fourth follows.
func rarestPlace(literal string) (place int) {
	const commonestFirst = " e0t1a2oinsr:3456789dlc-.upmfhgbxk/=vwy"
	var ranks [3]int
	best := -1
	for i := range max(3, len(literal)-1) {
		rank := strings.IndexByte(commonestFirst, literal[i])
		if rank < 0 {
			rank = len(commonestFirst)
		}
		ranks[i%3] = rank
		if score := ranks[0] + ranks[1] + ranks[2]; i >= 2 && score > best {
			place, best = i-2, score
		}
	}
	return place
}

// Find adds to found the patterns whose literal is in line, and reports whether there are any.
func (h *Hints) Find(line []byte, found *Set) bool { return h.FindFrom(line, 0, found) }

// FindFrom is like Find, where [Hints.Next] has found nothing before a place.
func (h *Hints) FindFrom(line []byte, from int, found *Set) (hinted bool) {
	for at := from; at+3 <= len(line); at += 8 {
		var places uint8
		at, places = h.skip(line, at)
		for ; places != 0; places &= places - 1 {
			place := at + bits.TrailingZeros8(places)
			for hint := h.firstAt(line, place); hint != nil; hint = h.after(hint.next) {
				if hint.isAt(line, place) && (hint.also == 0 || bytes.IndexByte(line, hint.also) >= 0) {
					hint.addTo(found)
					hinted = true
				}
			}
		}
	}
	return hinted
}

// Next returns a place inside the first literal from at on, or -1. It is at its
// fastest on text of many lines.
func (h *Hints) Next(text []byte, from int) int {
	for at := from; at+3 <= len(text); at += 8 {
		var places uint8
		at, places = h.skip(text, at)
		for ; places != 0; places &= places - 1 {
			place := at + bits.TrailingZeros8(places)
			for hint := h.firstAt(text, place); hint != nil; hint = h.after(hint.next) {
				if hint.isAt(text, place) {
					return place
				}
			}
		}
	}
	return -1
}

func (h *Hints) firstAt(text []byte, at int) *hint {
	if at+3 > len(text) {
		return nil
	}
	return h.after(h.first[bucketOf(threeBytes(text[at:]))])
}

func (h *Hints) after(link int32) *hint {
	if link == 0 {
		return nil
	}
	return &h.all[link-1]
}

// isAt reports whether the literal is in text with its anchor at a place.
func (h *hint) isAt(text []byte, at int) bool {
	start := at - h.anchor
	return start >= 0 && len(text)-start >= len(h.literal) && text[start] == h.literal[0] &&
		string(text[start:start+len(h.literal)]) == h.literal
}

func (h *hint) addTo(found *Set) {
	for _, owner := range h.owners {
		found.Add(owner)
	}
}

// A window is eight places, and the bytes after them that are read with them.
type window [11]byte

// skip returns the first window from at on that may hold an anchor, and a bit
// for each such place in it. At the end of text there may be none.
func (h *Hints) skip(text []byte, at int) (start int, places uint8) {
	rest := text[at:]
	for ; len(rest) > len(window{}); rest = rest[8:] {
		w := (*window)(rest)
		if h.in(w, 0)|h.in(w, 1)|h.in(w, 2)|h.in(w, 3)|h.in(w, 4)|h.in(w, 5)|h.in(w, 6)|h.in(w, 7) == 0 {
			continue
		}
		places = h.placesIn(w)
		if places != 0 {
			return len(text) - len(rest), places
		}
	}
	var last window
	copy(last[:], rest)
	return len(text) - len(rest), h.placesIn(&last)
}

func (h *Hints) in(w *window, i int) uint8 { return h.anchors[hash(binary.LittleEndian.Uint32(w[i:]))] }

func (h *Hints) placesIn(w *window) (places uint8) {
	hits := h.in(w, 0) | h.in(w, 1)<<1 | h.in(w, 2)<<2 | h.in(w, 3)<<3 | h.in(w, 4)<<4 | h.in(w, 5)<<5 | h.in(w, 6)<<6 | h.in(w, 7)<<7
	for ; hits != 0; hits &= hits - 1 {
		i := bits.TrailingZeros8(hits) % 8
		four := binary.LittleEndian.Uint32(w[i:])
		places |= h.fourths[bucketOf(four)] >> (four >> 24 % 8) & 1 << i
	}
	return places
}
