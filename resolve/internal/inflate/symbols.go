package inflate

import (
	"encoding/binary"
	"io"
)

// decodeSymbols decodes the current block until it or the step ends.
//
// Each turn of the loop loads at least 57 bits, which is enough for one whole
// match or for three short literals. Only a bit offset lives between turns, so
// everything stays in registers.
func (d *Decoder) decodeSymbols() error {
	const mainMask = 1<<literalBits - 1
	in, bit, end := d.in, d.bit, uint(d.end)
	for end < Window+Step {
		var input uint64
		if at := bit / 8; at+8 <= uint64(len(in)) {
			input = binary.LittleEndian.Uint64(in[at:at+8]) >> (bit % 8)
		} else if d.bit = bit; d.overran() {
			break
		} else {
			input = d.peek()
		}

		e := d.literals[input&mainMask]
		if e&isLiteral != 0 {
			d.buffer[end] = byte(e.value())
			end, bit, input = end+1, bit+uint64(e.width()), input>>e.width()
			if e = d.literals[input&mainMask]; e&isLiteral == 0 {
				continue
			}
			d.buffer[end] = byte(e.value())
			end, bit, input = end+1, bit+uint64(e.width()), input>>e.width()
			if e = d.literals[input&mainMask]; e&isLiteral == 0 {
				continue
			}
			d.buffer[end] = byte(e.value())
			end, bit = end+1, bit+uint64(e.width())
			continue
		}
		if e&(isSubtable|isEndOfBlock|isInvalid) != 0 {
			if e&isSubtable != 0 {
				rest := uint32(input) % (1 << maxCodeLength) >> literalBits
				e = d.literals[(e.value()+rest)%uint32(len(d.literals))]
			}
			if e&isLiteral != 0 {
				d.buffer[end] = byte(e.value())
				end, bit = end+1, bit+uint64(e.width())
				continue
			}
			if e&(isEndOfBlock|isInvalid) != 0 {
				return d.leave(bit+uint64(e.width()), end, e)
			}
		}

		length := uint(e.withExtraBits(input))
		bit, input = bit+uint64(e.width()), input>>e.width()
		e = d.distances[input%(1<<distanceBits)]
		if e&isSubtable != 0 {
			rest := uint32(input) % (1 << maxCodeLength) >> distanceBits
			e = d.distances[(e.value()+rest)%uint32(len(d.distances))]
		}
		distance := uint(e.withExtraBits(input))
		bit += uint64(e.width())
		if e&isInvalid != 0 || distance > end-uint(d.oldest) {
			return d.leave(bit, end, isInvalid)
		}

		to, from := end, end-distance
		end += length
		if distance < 16 {
			for ; to < end; to, from = to+1, from+1 {
				d.buffer[to] = d.buffer[from]
			}
			continue
		}
		for ; to < end; to, from = to+16, from+16 {
			*(*[16]byte)(d.buffer[to : to+16]) = [16]byte(d.buffer[from : from+16])
		}
	}
	return d.leave(bit, end, 0)
}

// leave stores the state of decodeSymbols, which stopped at the given entry.
func (d *Decoder) leave(bit uint64, end uint, last entry) error {
	d.bit, d.end = bit, int(end)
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
