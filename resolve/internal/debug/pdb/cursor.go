package pdb

import (
	"bytes"
	"encoding/binary"
	"errors"

	"btfilt/resolve/internal/msf"
)

// damaged returns the error for a part of the file that cannot be read.
func damaged(part string) error { return errors.New("the PDB has damage in its " + part) }

// A cursor reads little-endian fields. Past the end it reads zeros, and has failed for good.
type cursor struct {
	rest   []byte
	failed bool
}

// view returns a cursor over size bytes of a stream, which has failed if they are not there.
func view(s msf.Stream, offset, size uint32, spare *msf.Buffer) cursor {
	data, ok := s.View(offset, size, spare)
	return cursor{rest: data, failed: !ok}
}

func (c *cursor) fail() { c.rest, c.failed = nil, true }

func (c *cursor) more() bool { return len(c.rest) > 0 }

// take returns the next count items of a size.
func (c *cursor) take(count, size uint32) []byte {
	length := uint64(count) * uint64(size)
	if length > uint64(len(c.rest)) {
		c.fail()
		return nil
	}
	taken := c.rest[:length]
	c.rest = c.rest[length:]
	return taken
}

func (c *cursor) skip(size uint32) { c.take(1, size) }

func (c *cursor) u8() uint8 {
	if len(c.rest) < 1 {
		c.fail()
		return 0
	}
	n := c.rest[0]
	c.rest = c.rest[1:]
	return n
}

func (c *cursor) u16() uint16 {
	if len(c.rest) < 2 {
		c.fail()
		return 0
	}
	n := binary.LittleEndian.Uint16(c.rest)
	c.rest = c.rest[2:]
	return n
}

func (c *cursor) u32() uint32 {
	if len(c.rest) < 4 {
		c.fail()
		return 0
	}
	n := binary.LittleEndian.Uint32(c.rest)
	c.rest = c.rest[4:]
	return n
}

func (c *cursor) stream() msf.Number { return msf.Number(c.u16()) }

// text reads up to a zero byte.
func (c *cursor) text() []byte {
	end := bytes.IndexByte(c.rest, 0)
	if end < 0 {
		c.fail()
		return nil
	}
	text := c.rest[:end]
	c.rest = c.rest[end+1:]
	return text
}

// A kind says what a symbol record or a type record is.
type kind uint16

// recordHead is the length and the kind that start each such record.
const recordHead = 4

// head reads them, and returns the size of what follows.
func (c *cursor) head() (kind, uint32) {
	const kindSize = 2
	length := uint32(c.u16())
	k := kind(c.u16())
	if length < kindSize {
		c.fail()
		return 0, 0
	}
	return k, length - kindSize
}

// record returns the kind and the body of the record at an offset in a stream.
func record(s msf.Stream, offset uint32, spare *msf.Buffer) (kind, cursor) {
	c := view(s, offset, recordHead, spare)
	k, size := c.head()
	if c.failed {
		return 0, c
	}
	return k, view(s, offset+recordHead, size, spare)
}

// padding returns how many bytes follow size bytes, up to a multiple of four.
func padding(size uint32) uint32 { return -size % 4 }
