package inflate

import (
	"encoding/binary"
	"io"
)

func (d *Decoder) peek() uint64 { return d.peekAt(d.bit) }

// peekAt returns at least 57 bits.
func (d *Decoder) peekAt(bit uint64) uint64 {
	if at := bit / 8; at+8 <= uint64(len(d.in)) {
		return binary.LittleEndian.Uint64(d.in[at:]) >> (bit % 8)
	}
	return word(d.in, bit/8) >> (bit % 8)
}

func (d *Decoder) bits(n uint8) int {
	value := d.peek() & (1<<n - 1)
	d.bit += uint64(n)
	return int(value)
}

func (d *Decoder) readHeader() error {
	d.final = d.bits(1) == 1
	err := ErrCorrupt
	blockType := d.bits(2)
	switch blockType {
	case 0:
		d.state = inStored
		err = d.readStoredHeader()
	case 1:
		d.state = inCoded
		err = d.useFixedCodes()
	case 2:
		d.state = inCoded
		err = d.readCodes()
	}
	if d.overran() {
		return io.ErrUnexpectedEOF
	}
	return err
}

// mayBeAtHeader is a quick test for a dynamic block that is not the last. Other
// headers are too easily met by chance.
func (d *Decoder) mayBeAtHeader() bool {
	const dynamicAndNotFinal, countsWidth = 0b100, 17
	counts := d.peek()
	if counts&0b111 != dynamicAndNotFinal {
		return false
	}
	// The code in which the code lengths are written must be complete.
	lengths := d.peekAt(d.bit + countsWidth)
	space := 0
	for range counts>>13&15 + 4 {
		space += 1 << 7 >> (lengths & 7) % (1 << 7)
		lengths >>= 3
	}
	return space == 1<<7
}

func (d *Decoder) readStoredHeader() error {
	d.bit = (d.bit + 7) &^ 7
	size := d.bits(16)
	check := d.bits(16)
	if size != check^0xffff {
		return ErrCorrupt
	}
	d.until = d.bit/8 + uint64(size)
	if d.until > uint64(len(d.in)) {
		return io.ErrUnexpectedEOF
	}
	return nil
}

func (d *Decoder) useFixedCodes() error {
	var lengths [literalSymbols + distanceSymbols]uint8
	for symbol := range lengths {
		switch {
		case symbol >= literalSymbols:
			lengths[symbol] = 5
		case symbol >= 144 && symbol < 256:
			lengths[symbol] = 9
		case symbol >= 256 && symbol < 280:
			lengths[symbol] = 7
		default:
			lengths[symbol] = 8
		}
	}
	return d.useCodes(lengths[:literalSymbols], lengths[literalSymbols:])
}

// readCodes reads a dynamic block's code lengths, which are Huffman-coded too.
func (d *Decoder) readCodes() error {
	literals := d.bits(5) + 257
	distances := d.bits(5) + 1
	given := d.bits(4) + 4
	if literals > 286 || distances > 30 {
		return ErrCorrupt
	}
	order := [...]uint8{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}
	var lengthLengths [len(order)]uint8
	for _, symbol := range order[:given] {
		lengthLengths[symbol] = uint8(d.bits(3))
	}
	var table [1 << 7]entry
	if !build(table[:], 7, lengthLengths[:], literalEntry) {
		return ErrCorrupt
	}

	lengths := make([]uint8, 0, literalSymbols+distanceSymbols)
	for len(lengths) < literals+distances {
		e := table[d.peek()%(1<<7)]
		d.bit += uint64(e.width())
		length := uint8(e.value())
		times := 1
		switch {
		case e&isLiteral == 0, length == 16 && len(lengths) == 0:
			return ErrCorrupt
		case length == 16:
			length = lengths[len(lengths)-1]
			times = 3 + d.bits(2)
		case length == 17:
			length = 0
			times = 3 + d.bits(3)
		case length == 18:
			length = 0
			times = 11 + d.bits(7)
		}
		if len(lengths)+times > literals+distances {
			return ErrCorrupt
		}
		for range times {
			lengths = append(lengths, length)
		}
	}
	return d.useCodes(lengths[:literals], lengths[literals:])
}

func (d *Decoder) useCodes(literals, distances []uint8) error {
	if !build(d.literals[:], literalBits, literals, literalEntry) || !build(d.distances[:], distanceBits, distances, distanceEntry) {
		return ErrCorrupt
	}
	return nil
}
