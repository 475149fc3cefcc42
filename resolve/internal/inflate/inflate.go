// Package inflate decodes a DEFLATE stream (RFC 1951) that is whole in memory,
// and can start again from any place it has passed, or guess at one that it has not.
//
// It stands in for compress/flate, which cannot restart and is slower: inflating
// is nearly the whole cost of compressed debug info. BenchmarkInflate compares
// them, and docs/performance.md has the figures.
package inflate

import (
	"bytes"
	"errors"
	"io"
)

const (
	// Window is how far back a match can reach.
	Window = 32 << 10

	maxMatch = 258
	// A step ends at full, though its last match may run on. That leaves every index
	// in 16 bits, which spares the bounds checks.
	full = 1<<16 - 512
	// Copies go in whole words.
	bufferSize = 1<<16 + 32
)

// ErrCorrupt is returned for input that is not DEFLATE.
var ErrCorrupt = errors.New("corrupt deflate stream")

// A Mark is all that is needed to go on decoding from between two steps.
type Mark struct {
	Block   uint64 // bit offset of the current block's header
	Bit     uint64 // bit offset of the next symbol, or Block if the header is unread
	History []byte // the latest output, at most Window bytes
}

// BetweenBlocks reports whether every decoder that passes the mark stops there.
func (m Mark) BetweenBlocks() bool { return m.Bit == m.Block }

// Equal reports whether the same output follows both marks.
func (m Mark) Equal(other Mark) bool {
	return m.Block == other.Block && m.Bit == other.Bit && bytes.Equal(m.History, other.History)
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

	end int // buffer[:end] is valid output

	literals  literalTable
	distances distanceTable
	buffer    [bufferSize]byte
}

// Reset makes d decode in from the mark. The zero Mark is the beginning.
func (d *Decoder) Reset(in []byte, from Mark) error {
	if len(from.History) > Window {
		return ErrCorrupt
	}
	d.in = in
	d.bit = from.Block
	d.block = from.Block
	d.state = atHeader
	d.end = copy(d.buffer[:], from.History)
	if from.BetweenBlocks() {
		return nil
	}
	if err := d.readHeader(); err != nil {
		return err
	}
	if from.Bit < d.bit || from.Bit > uint64(len(in))*8 || d.state == inStored && from.Bit > d.until*8 {
		return ErrCorrupt
	}
	d.bit = from.Bit
	return nil
}

// Guess makes d decode from the first block that starts in in[from:to], and reports
// whether it found one. It takes what came before for zeros, so its output is wrong
// until nothing in its window has been copied from there. Only a decoder that knows
// better can tell when that is, by arriving at an [Mark.Equal] mark.
func (d *Decoder) Guess(in []byte, from, to int) bool {
	d.in = in
	zeros := make([]byte, Window)
	for bit := uint64(from) * 8; bit < uint64(to)*8; bit++ {
		d.bit = bit
		if !d.mayBeAtHeader() || d.readHeader() != nil {
			continue
		}
		// The codes of a few evenly used symbols, such as hex digits, can spell a sound header.
		start := Mark{Block: bit, Bit: bit, History: zeros}
		if d.Reset(in, start) != nil {
			continue
		}
		if _, err := d.Next(); err == nil {
			return d.Reset(in, start) == nil
		}
	}
	return false
}

// Mark returns the current place. Its History is valid until d is next used.
func (d *Decoder) Mark() Mark {
	return Mark{Block: d.block, Bit: d.bit, History: d.buffer[max(0, d.end-Window):d.end]}
}

// Next returns the next step of output, which is valid until d is next used. A step
// is up to 64 KiB of one block, and can be empty. The last comes with io.EOF.
func (d *Decoder) Next() (step []byte, err error) {
	if d.end >= full {
		d.end = copy(d.buffer[:], d.Mark().History)
	}
	start := d.end
	if d.state == atHeader {
		err = d.readHeader()
	}
	switch {
	case err != nil:
	case d.state == inStored:
		d.copyStored()
	case d.state == inCoded:
		err = d.decodeSymbols()
	}
	if d.state == atEnd {
		err = io.EOF
	}
	return d.buffer[start:d.end], err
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
	n := copy(d.buffer[d.end:full], d.in[d.bit/8:d.until])
	d.end += n
	d.bit += uint64(n) * 8
	if d.bit/8 == d.until {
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
