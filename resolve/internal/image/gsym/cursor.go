package gsym

import (
	"encoding/binary"
	"errors"
)

var errCutShort = errors.New("it is cut short or damaged")

// A cursor reads fields in turn. After a failure it yields only zeros.
type cursor struct {
	rest  []byte
	order binary.ByteOrder
	err   error
}

func (f *file) cursorOver(data []byte) cursor { return cursor{rest: data, order: f.order} }

func (f *file) cursorAt(offset uint32) cursor {
	c := f.cursorOver(f.data)
	c.take(uint64(offset))
	return c
}

func (c *cursor) fail() { c.rest, c.err = nil, errCutShort }

func (c *cursor) take(size uint64) []byte {
	if size > uint64(len(c.rest)) {
		c.fail()
		return nil
	}
	taken := c.rest[:size]
	c.rest = c.rest[size:]
	return taken
}

func (c *cursor) uint8() uint8 {
	field := c.take(1)
	if field == nil {
		return 0
	}
	return field[0]
}

func (c *cursor) uint32() uint32 {
	field := c.take(4)
	if field == nil {
		return 0
	}
	return c.order.Uint32(field)
}

func (c *cursor) uleb() uint64 {
	value, size := binary.Uvarint(c.rest)
	if size <= 0 {
		c.fail()
		return 0
	}
	c.rest = c.rest[size:]
	return value
}

// sleb takes the top bit of the last group of seven for the sign.
func (c *cursor) sleb() int64 {
	before := len(c.rest)
	value := c.uleb()
	unused := max(0, 64-7*(before-len(c.rest)))
	return int64(value<<unused) >> unused
}
