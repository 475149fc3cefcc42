package wasm

import (
	"encoding/binary"
	"errors"
	"math"
)

var (
	errCutShort  = errors.New("cut short")
	errBadNumber = errors.New("a number is too long")
)

// A cursor reads a part of a module. Its first error sticks, and it then yields zeros.
type cursor struct {
	data []byte // from the start of the file to the end of the part
	at   int
	err  error
}

func (c *cursor) more() bool { return c.err == nil && c.at < len(c.data) }

func (c *cursor) rest() []byte { return c.data[c.at:] }

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.at = len(c.data)
}

func (c *cursor) byte() byte {
	if !c.more() {
		c.fail(errCutShort)
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// number reads a LEB128, and takes a signed one for its bits.
func (c *cursor) number() uint64 {
	n, size := binary.Uvarint(c.rest())
	switch {
	case size == 0:
		c.fail(errCutShort)
	case size < 0:
		c.fail(errBadNumber)
	default:
		c.at += size
	}
	return n
}

func (c *cursor) uint32() uint32 {
	n := c.number()
	if n > math.MaxUint32 {
		c.fail(errBadNumber)
		return 0
	}
	return uint32(n)
}

// part reads a length, and returns a cursor for that many bytes.
func (c *cursor) part() cursor {
	size := c.number()
	if size > uint64(len(c.rest())) {
		c.fail(errCutShort)
	}
	if c.err != nil {
		return cursor{err: c.err}
	}
	start := c.at
	c.at += int(size)
	return cursor{data: c.data[:c.at], at: start}
}

// bytes reads a length, and returns a view of that many bytes, or of the first 64 KiB.
func (c *cursor) bytes() []byte {
	const maxLength = 64 << 10
	part := c.part()
	all := part.rest()
	return all[:min(len(all), maxLength)]
}
