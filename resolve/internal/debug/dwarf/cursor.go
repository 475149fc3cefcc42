package dwarf

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"btfilt/resolve/internal/section"
)

var errShort = errors.New("data ends early")

// A cursor decodes bytes in order. Its first error sticks, and after that it
// stands at the end and reads zeros, so decoding needs one check, at its end.
//
// It has only a window of its bytes at hand, and asks the section for the next
// when that runs out. So what it leaps over is never inflated or paged in.
type cursor struct {
	data      []byte // the window
	at        int    // in data
	bigEndian bool
	err       error

	from *section.Section // nil if data is all there is
	// Offsets count from origin, in that section. There are so many bytes before and beyond data.
	origin, before, beyond uint64
}

// cursorIn returns a cursor for size bytes at an offset.
func (s *Sections) cursorIn(sec *section.Section, offset, size uint64) cursor {
	return cursor{from: sec, origin: offset, beyond: size, bigEndian: s.BigEndian}
}

// cursorFrom returns one for the rest of a section.
func (s *Sections) cursorFrom(sec *section.Section, offset uint64) cursor {
	c := s.cursorIn(sec, offset, sec.Size()-offset)
	if offset >= sec.Size() {
		_, err := sec.Read(offset, 0)
		c.fail(cmp.Or(err, errShort))
	}
	return c
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.at, c.beyond = len(c.data), 0
}

func (c *cursor) done() bool { return c.at >= len(c.data) && c.beyond == 0 }

func (c *cursor) offset() uint64 { return c.before + uint64(c.at) }

// size is the offset of the end.
func (c *cursor) size() uint64 { return c.before + uint64(len(c.data)) + c.beyond }

func (c *cursor) seek(offset uint64) {
	switch size := c.size(); {
	case offset > size || c.err != nil:
		c.fail(errShort)
	case offset-c.before <= uint64(len(c.data)):
		c.at = int(offset - c.before)
	default:
		c.data, c.at = nil, 0
		c.before, c.beyond = offset, size-offset
	}
}

func (c *cursor) skip(n uint64) {
	if n <= uint64(len(c.data)-c.at) {
		c.at += int(n)
		return
	}
	c.seek(c.offset() + min(n, c.size()+1))
}

// slide moves the window to the cursor, and reports whether it then has n bytes.
func (c *cursor) slide(n uint64) bool {
	offset := c.offset()
	rest := c.size() - offset
	if n > rest {
		c.fail(errShort)
		return false
	}
	data, err := c.from.From(c.origin+offset, n)
	if err != nil || uint64(len(data)) < n {
		c.fail(cmp.Or(err, errShort))
		return false
	}
	c.data, c.at = data[:min(uint64(len(data)), rest)], 0
	c.before, c.beyond = offset, rest-uint64(len(c.data))
	return true
}

func (c *cursor) byte() byte {
	if c.at >= len(c.data) && !c.slide(1) {
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// uint reads an integer of 0 to 8 bytes.
func (c *cursor) uint(size uint8) uint64 {
	var word uint64
	switch rest := c.data[c.at:]; {
	case len(rest) >= 8:
		word = binary.LittleEndian.Uint64(rest)
	case len(rest) >= int(size) || c.slide(uint64(size)):
		var padded [8]byte
		copy(padded[:], c.data[c.at:])
		word = binary.LittleEndian.Uint64(padded[:])
	default:
		return 0
	}
	c.at += int(size)
	if c.bigEndian {
		return bits.ReverseBytes64(word) >> (64 - 8*size)
	}
	return word & (1<<(8*size) - 1)
}

func (c *cursor) uleb() (value uint64) {
	for shift := uint(0); c.at < len(c.data) || c.slide(1); shift += 7 {
		b := c.data[c.at]
		c.at++
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return value
		}
	}
	return 0
}

func (c *cursor) sleb() int64 {
	start := c.offset()
	value := c.uleb()
	spare := 64 - min(7*(c.offset()-start), 64)
	return int64(value<<spare) >> spare
}

// skipText passes over a NUL-terminated string, and returns its length.
func (c *cursor) skipText() (length int) {
	for c.at < len(c.data) || c.slide(1) {
		if n := bytes.IndexByte(c.data[c.at:], 0); n >= 0 {
			c.at += n + 1
			return length + n
		}
		length += len(c.data) - c.at
		c.at = len(c.data)
	}
	return 0
}

// length reads the field that starts a table, and tells 32- from 64-bit DWARF.
func (c *cursor) length() (length uint64, offsetSize uint8) {
	length = c.uint(4)
	if length == 0xffffffff {
		return c.uint(8), 8
	}
	return length, 4
}

// decode runs read on the data at offset, whose extent only read can tell.
func (s *Sections) decode(sec *section.Section, offset uint64, read func(*cursor)) error {
	c := s.cursorFrom(sec, offset)
	read(&c)
	return damage(sec, offset, c.err)
}

// uintAt returns the integer of the given size at offset.
func (s *Sections) uintAt(sec *section.Section, offset uint64, size uint8) (uint64, error) {
	data, err := sec.Read(offset, uint64(size))
	c := cursor{data: data, bigEndian: s.BigEndian}
	return c.uint(size), err
}

func damage(sec *section.Section, offset uint64, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s at %#x: %w", sec.Name(), offset, err)
}

var errExcessive = errors.New("the same table is referred to an impossible number of times")

// isExcessive reports whether a section has been read too many times over.
// Countless references to one long table would take quadratic time and memory.
func isExcessive(bytesRead, sectionSize uint64) bool { return bytesRead > 16*sectionSize+1<<20 }
