package xz

import (
	"encoding/binary"
	"io"
	"math/bits"
)

const (
	// A state sums up the last few symbols. Below firstMatchState, the last was a literal.
	states          = 12
	firstMatchState = 7
	// phases is the most that a position's low bits can tell apart.
	phases        = 16
	shortestMatch = 2
	// copyStep is how many bytes of a match are copied at once, even past its end.
	copyStep = 16
)

// An lzma decodes symbols: literal bytes, and matches that copy earlier output.
type lzma struct {
	// A literal's tree is chosen by high bits of the byte before it, and low bits of its position.
	contextBits, literalPhaseMask uint
	phaseMask                     uint

	state  uint
	recent [4]uint32 // the last distances, less one

	isMatch, isLongRepeat                [states][phases]probability
	isRepeat, isOlder, isThird, isFourth [states]probability
	matchLength, repeatLength            lengthModel
	slots                                [4][64]probability
	nearBits                             [firstFarSlot][32]probability
	farBits                              [16]probability
	literals                             [16]literalTree
}

// firstFarSlot is the first class of distances whose middle bits are not modeled.
const firstFarSlot = 14

type lengthModel struct {
	beyond        [2]probability
	short, medium [phases][8]probability
	long          [256]probability
}

func (z *lzma) setProperties(packed byte) error {
	contextBits, literalPhaseBits, phaseBits := uint(packed%9), uint(packed/9%5), uint(packed/45)
	if contextBits+literalPhaseBits > 4 || phaseBits > 4 {
		return errData
	}
	z.contextBits, z.literalPhaseMask, z.phaseMask = contextBits, 1<<literalPhaseBits-1, 1<<phaseBits-1
	return nil
}

func (z *lzma) reset() {
	z.state, z.recent = 0, [4]uint32{}
	forget(z.isRepeat[:], z.isOlder[:], z.isThird[:], z.isFourth[:], z.farBits[:])
	for i := range states {
		forget(z.isMatch[i][:], z.isLongRepeat[i][:])
	}
	for _, m := range []*lengthModel{&z.matchLength, &z.repeatLength} {
		forget(m.beyond[:], m.long[:])
		for i := range phases {
			forget(m.short[i][:], m.medium[i][:])
		}
	}
	for i := range z.slots {
		forget(z.slots[i][:])
	}
	for i := range z.nearBits {
		forget(z.nearBits[i][:])
	}
	forget(z.literals[0][:])
	for i := range (z.literalPhaseMask + 1) << z.contextBits {
		z.literals[i] = z.literals[0]
	}
}

func forget(tables ...[]probability) {
	for _, table := range tables {
		for i := range table {
			table[i] = evenChance
		}
	}
}

// decode fills out[at:] from in[:size], and returns how far it got. Matches reach
// back by dictionary bytes at most. out needs copyStep bytes of spare capacity.
// If the symbols need more input, the error is [io.ErrUnexpectedEOF].
func (z *lzma) decode(out []byte, at int, in *packedChunk, size, dictionary int) (int, error) {
	r := rangeDecoder{width: 1<<32 - 1, code: binary.BigEndian.Uint32(in[1:]), used: 5}
	if size < r.used {
		return at, io.ErrUnexpectedEOF
	}
	for at < len(out) {
		var isMatch bool
		phase := uint(at) & z.phaseMask % phases
		r, isMatch = r.fill(in).flag(&z.isMatch[z.state][phase])
		if !isMatch {
			var literal uint32
			if z.state < firstMatchState {
				r, literal = r.literal(in, z.literalTreeAt(out, at))
			} else {
				r, literal = r.literalAfterMatch(in, z.literalTreeAt(out, at), uint32(out[at-1-int(z.recent[0])]))
			}
			if r.used > size {
				return at, io.ErrUnexpectedEOF
			}
			const stateAfterLiteral = "\x00\x00\x00\x00\x01\x02\x03\x04\x05\x06\x04\x05"
			z.state = uint(stateAfterLiteral[z.state])
			out[at] = byte(literal)
			at++
			continue
		}
		var length int
		r, length = z.match(r, in, phase)
		if r.used > size {
			return at, io.ErrUnexpectedEOF
		}
		if z.recent[0] >= uint32(min(at, dictionary)) || length > len(out)-at {
			return at, errData
		}
		from, end := at-1-int(z.recent[0]), at+length
		if length <= copyStep && from+length <= at {
			*(*[copyStep]byte)(out[at : at+copyStep]) = [copyStep]byte(out[from : from+copyStep])
			at = end
		}
		for at < end {
			at += copy(out[at:end], out[from:at])
		}
	}
	r = r.fill(in)
	if in[0] != 0 || r.used != size || r.code != 0 {
		return at, errData
	}
	return at, nil
}

func (z *lzma) literalTreeAt(out []byte, at int) *literalTree {
	var previous uint
	if at > 0 {
		previous = uint(out[at-1])
	}
	context := (uint(at)&z.literalPhaseMask<<8 | previous) << (z.contextBits % 8) >> 8
	return &z.literals[context%uint(len(z.literals))]
}

// match returns the length of a match, and puts its distance first in z.recent.
func (z *lzma) match(r rangeDecoder, in *packedChunk, phase uint) (_ rangeDecoder, length int) {
	var yes bool
	state := z.state
	r, yes = r.fill(in).flag(&z.isRepeat[state])
	if !yes {
		z.enter(7, 10)
		z.recent[1], z.recent[2], z.recent[3] = z.recent[0], z.recent[1], z.recent[2]
		r, length = z.matchLength.decode(r, in, phase)
		r, z.recent[0] = z.distance(r, in, length)
		return r, length
	}
	r, yes = r.fill(in).flag(&z.isOlder[state])
	if yes {
		r = z.promoteOlder(r, in)
	} else {
		r, yes = r.fill(in).flag(&z.isLongRepeat[state][phase])
		if !yes {
			z.enter(9, 11)
			return r, 1
		}
	}
	z.enter(8, 11)
	return z.repeatLength.decode(r, in, phase)
}

func (z *lzma) enter(afterLiteral, afterMatch uint) {
	next := afterMatch
	if z.state < firstMatchState {
		next = afterLiteral
	}
	z.state = next
}

// promoteOlder moves the second, third or fourth recent distance to the front.
func (z *lzma) promoteOlder(r rangeDecoder, in *packedChunk) rangeDecoder {
	var yes bool
	d := &z.recent
	r, yes = r.fill(in).flag(&z.isThird[z.state])
	if !yes {
		d[0], d[1] = d[1], d[0]
		return r
	}
	r, yes = r.fill(in).flag(&z.isFourth[z.state])
	if yes {
		d[2], d[3] = d[3], d[2]
	}
	d[0], d[1], d[2] = d[2], d[0], d[1]
	return r
}

func (m *lengthModel) decode(r rangeDecoder, in *packedChunk, phase uint) (rangeDecoder, int) {
	var beyond bool
	nodes, least := m.short[phase%phases][:], shortestMatch
	r, beyond = r.fill(in).flag(&m.beyond[0])
	if beyond {
		nodes, least = m.medium[phase%phases][:], shortestMatch+8
		r, beyond = r.fill(in).flag(&m.beyond[1])
		if beyond {
			nodes, least = m.long[:], shortestMatch+16
		}
	}
	r, more := r.tree(in, nodes)
	return r, least + int(more)
}

// distance decodes a slot, which gives the number of bits and the top two, and then the rest.
func (z *lzma) distance(r rangeDecoder, in *packedChunk, length int) (rangeDecoder, uint32) {
	r, slot := r.tree(in, z.slots[min(length-shortestMatch, len(z.slots)-1)][:])
	if slot < 4 {
		return r, slot
	}
	count := slot/2 - 1
	distance := (2 | slot&1) << count
	nodes := z.farBits[:]
	if slot < firstFarSlot {
		nodes = z.nearBits[slot][:1<<count]
	} else {
		var middle uint32
		r, middle = r.evenBits(in, count-4)
		distance += middle << 4
		count = 4
	}
	r, reversed := r.tree(in, nodes)
	return r, distance + uint32(bits.Reverse8(uint8(reversed))>>(8-count))
}
