package inflate

import (
	"encoding/binary"
	"io"
)

// decodeSymbols decodes the current block until it or the step ends.
//
// Each turn of the loop starts with at least 56 bits in hand, which is enough
// for one whole match or for three short literals, and with the next entry
// looked up already, so that the look-up overlaps the previous copy.
func (d *Decoder) decodeSymbols() error {
	const mainMask = 1<<literalBits - 1
	in := d.in
	end := uint(d.end)
	next := uint(d.bit/8) + 7 // of the first byte not wholly in input
	input := d.peek()
	have := uint32(56 - d.bit%8) // how many of its low bits count
	e := d.literals[input&mainMask]
	for end < full {
		if next+8 <= uint(len(in)) {
			input |= binary.LittleEndian.Uint64(in[next:next+8]) << (have & 63)
		} else {
			if next*8-uint(have) > uint(len(in))*8 {
				break
			}
			input |= word(in, uint64(next)) << (have & 63)
		}
		next += uint(7 - have/8&7)
		have |= 56

		if e&isLiteral != 0 {
			d.buffer[uint16(end)] = byte(e.value())
			end++
			input, have = input>>e.width(), have-e.width()
			e = d.literals[input&mainMask]
			if e&isLiteral == 0 {
				continue
			}
			d.buffer[uint16(end)] = byte(e.value())
			end++
			input, have = input>>e.width(), have-e.width()
			e = d.literals[input&mainMask]
			if e&isLiteral == 0 {
				continue
			}
			d.buffer[uint16(end)] = byte(e.value())
			end++
			input, have = input>>e.width(), have-e.width()
			e = d.literals[input&mainMask]
			continue
		}
		if e&(isSubtable|isEndOfBlock|isInvalid) != 0 {
			if e&isSubtable != 0 {
				rest := uint32(input) % (1 << maxCodeLength) >> literalBits
				e = d.literals[(e.value()+rest)%uint32(len(d.literals))]
				if e&isLiteral != 0 {
					continue
				}
			}
			if e&(isEndOfBlock|isInvalid) != 0 {
				return d.leave(next, have-e.width(), end, e)
			}
		}

		length := e.withExtraBits(input)
		input, have = input>>e.width(), have-e.width()
		e = d.distances[input%(1<<distanceBits)]
		if e&(isSubtable|isInvalid) != 0 {
			if e&isInvalid != 0 {
				return d.leave(next, have, end, e)
			}
			rest := uint32(input) % (1 << maxCodeLength) >> distanceBits
			e = d.distances[(e.value()+rest)%uint32(len(d.distances))]
			if e&isInvalid != 0 {
				return d.leave(next, have, end, e)
			}
		}
		distance := e.withExtraBits(input)
		input, have = input>>e.width(), have-e.width()
		// A match takes at most 48 bits, and input holds 64 that are right.
		e = d.literals[input&mainMask]
		if distance > end {
			return d.leave(next, have, end, isInvalid)
		}

		to, from := end, end-distance
		end += length
		if distance < min(16, length) {
			for ; to < end; to, from = to+1, from+1 {
				d.buffer[uint16(to)] = d.buffer[uint16(from)]
			}
			continue
		}
		for {
			*d.wordsAt(to) = *d.wordsAt(from)
			to, from = to+16, from+16
			if to >= end {
				break
			}
		}
	}
	return d.leave(next, have, end, 0)
}

// leave stores the state of decodeSymbols, which stopped at the given entry.
func (d *Decoder) leave(next uint, have uint32, end uint, last entry) error {
	d.bit = uint64(next)*8 - uint64(have)
	d.end = int(end)
	switch {
	case d.overran():
		return io.ErrUnexpectedEOF
	case last&isInvalid != 0:
		return ErrCorrupt
	case last&isEndOfBlock != 0:
		d.endBlock()
	}
	return nil
}

func (d *Decoder) wordsAt(index uint) *[16]byte {
	index %= 1 << 16
	return (*[16]byte)(d.buffer[index : index+16])
}
