// Package inflate decodes a DEFLATE stream (RFC 1951) that is whole in memory,
// and can start again from any place it has passed.
//
// It stands in for compress/flate, which cannot restart and is slower: inflating
// is nearly the whole cost of compressed debug info. BenchmarkInflate compares
// them, and docs/performance.md has the figures.
package inflate

import (
	"errors"
	"io"
)

const (
	// Step is how much output [Decoder.Next] returns at a time.
	Step = 256 << 10
	// Window is how far back a match can reach.
	Window = 32 << 10

	maxMatch = 258
	// A step's last match may run past its end, and is copied in whole words.
	bufferSize = Window + Step + maxMatch + 32
)

// ErrCorrupt is returned for input that is not DEFLATE.
var ErrCorrupt = errors.New("corrupt deflate stream")

// A Mark is all that is needed to go on decoding from between two steps.
type Mark struct {
	Block   uint64 // bit offset of the current block's header
	Bit     uint64 // bit offset of the next symbol, or Block if the header is unread
	Ahead   uint32 // how many of History's last bytes belong to the next step
	History []byte // the latest output, at most Window bytes
}

type blockState uint8

const (
	atHeader blockState = iota
	inStored
	inCoded
	atEnd
)

// A Decoder holds one step of output. It is large, and worth reusing.
type Decoder struct {
	in    []byte
	bit   uint64 // offset of the next unread bit
	block uint64 // bit offset of the current block's header
	state blockState
	final bool   // the current block is the last
	until uint64 // byte offset at which a stored block ends

	// buffer[oldest:end] is valid output, of which the caller has had
	// everything before fresh.
	oldest, fresh, end int

	literals  literalTable
	distances distanceTable
	buffer    [bufferSize]byte
}

// Reset makes d decode in from the mark. The zero Mark is the beginning.
func (d *Decoder) Reset(in []byte, from Mark) error {
	if len(from.History) > Window || int(from.Ahead) > len(from.History) || from.Ahead > maxMatch {
		return ErrCorrupt
	}
	d.in = in
	d.bit = from.Block
	d.block = from.Block
	d.state = atHeader
	d.fresh = Window
	d.end = Window + int(from.Ahead)
	d.oldest = d.end - len(from.History)
	copy(d.buffer[d.oldest:], from.History)
	if from.Bit == from.Block {
		return nil
	}
	if err := d.readHeader(); err != nil {
		return err
	}
	if from.Bit < d.bit || d.state == inStored && from.Bit > d.until*8 {
		return ErrCorrupt
	}
	d.bit = from.Bit
	return nil
}

// Mark returns the current place. Its History is valid until d is next used.
func (d *Decoder) Mark() Mark {
	return Mark{Block: d.block, Bit: d.bit, Ahead: uint32(d.end - d.fresh), History: d.buffer[max(d.oldest, d.end-Window):d.end]}
}

// Next returns the next [Step] bytes, which are valid until d is next used.
// Fewer come only with an error, which is io.EOF at the end of the stream.
func (d *Decoder) Next() ([]byte, error) {
	if shift := d.fresh - Window; shift > 0 {
		copy(d.buffer[:], d.buffer[shift:d.end])
		d.oldest = max(0, d.oldest-shift)
		d.end -= shift
	}
	var err error
	for err == nil && d.end < Window+Step {
		switch d.state {
		case atHeader:
			err = d.readHeader()
		case inStored:
			d.copyStored()
		case inCoded:
			err = d.decodeSymbols()
		case atEnd:
			err = io.EOF
		}
	}
	d.fresh = min(d.end, Window+Step)
	return d.buffer[Window:d.fresh], err
}

func (d *Decoder) endBlock() {
	if d.final {
		d.state = atEnd
	} else {
		d.state = atHeader
		d.block = d.bit
	}
}

func (d *Decoder) copyStored() {
	// As with coded blocks, a full step leaves the block open, so that a Mark
	// never has to describe a finished stream.
	n := copy(d.buffer[d.end:Window+Step], d.in[d.bit/8:d.until])
	d.end += n
	d.bit += uint64(n) * 8
	if d.end < Window+Step {
		d.endBlock()
	}
}

// word returns the 64 bits at a byte offset, with zeros past the input's end.
// It makes no call, which would cost decodeSymbols its registers.
func word(in []byte, at uint64) (bits uint64) {
	for i := uint64(0); i < 8 && at+i < uint64(len(in)); i++ {
		bits |= uint64(in[at+i]) << (8 * i)
	}
	return bits
}

func (d *Decoder) overran() bool { return d.bit > uint64(len(d.in))*8 }
