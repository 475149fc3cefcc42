package dwarf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"

	"btfilt/resolve/internal/section"
)

var errShort = errors.New("data ends early")

// A cursor decodes bytes in order. Its first error sticks, and after that it
// stands at the end and reads zeros, so decoding needs one check, at its end.
type cursor struct {
	data      []byte
	at        int
	bigEndian bool
	err       error
}

func (c *cursor) fail(err error) {
	if c.err == nil {
		c.err = err
	}
	c.at = len(c.data)
}

func (c *cursor) done() bool { return c.at >= len(c.data) }

func (c *cursor) seek(offset uint64) {
	if offset > uint64(len(c.data)) || c.err != nil {
		c.fail(errShort)
		return
	}
	c.at = int(offset)
}

func (c *cursor) skip(n uint64) {
	if n > uint64(len(c.data)-c.at) {
		c.fail(errShort)
		return
	}
	c.at += int(n)
}

func (c *cursor) byte() byte {
	if c.at >= len(c.data) {
		c.fail(errShort)
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// uint reads an integer of 0 to 8 bytes.
func (c *cursor) uint(size uint8) uint64 {
	var word uint64
	if rest := c.data[c.at:]; len(rest) >= 8 {
		word = binary.LittleEndian.Uint64(rest)
	} else if len(rest) >= int(size) {
		var padded [8]byte
		copy(padded[:], rest)
		word = binary.LittleEndian.Uint64(padded[:])
	} else {
		c.fail(errShort)
		return 0
	}
	c.at += int(size)
	if c.bigEndian {
		return bits.ReverseBytes64(word) >> (64 - 8*size)
	}
	return word & (1<<(8*size) - 1)
}

// uleb makes no call, so that it can be inlined.
func (c *cursor) uleb() (value uint64) {
	for shift := uint(0); c.at < len(c.data); shift += 7 {
		b := c.data[c.at]
		c.at++
		value |= uint64(b&0x7f) << (shift & 63)
		if b < 0x80 {
			return value
		}
	}
	if c.err == nil {
		c.err = errShort
	}
	return 0
}

func (c *cursor) sleb() int64 {
	start := c.at
	value := c.uleb()
	spare := 64 - min(7*uint(c.at-start), 64)
	return int64(value<<spare) >> spare
}

// text returns a view of a NUL-terminated string.
func (c *cursor) text() []byte {
	text, _, ended := bytes.Cut(c.data[c.at:], []byte{0})
	if !ended {
		c.fail(errShort)
		return nil
	}
	c.at += len(text) + 1
	return text
}

// length reads the field that starts a table, and tells 32- from 64-bit DWARF.
func (c *cursor) length() (length uint64, offsetSize uint8) {
	length = c.uint(4)
	if length == 0xffffffff {
		return c.uint(8), 8
	}
	return length, 4
}

// decode runs read on the data at offset, whose extent only read can tell. It
// asks for little at first, so that a compressed section stays mostly
// uninflated; read must therefore be safe to run again.
func (s *Sections) decode(sec *section.Section, offset uint64, read func(*cursor)) error {
	for size := uint64(64); ; size *= 64 {
		data, err := sec.From(offset, size)
		if err != nil {
			return err
		}
		c := cursor{data: data, bigEndian: s.BigEndian}
		read(&c)
		if c.err == nil {
			return nil
		}
		if !errors.Is(c.err, errShort) || offset+uint64(len(data)) == sec.Size() {
			return damage(sec, offset, c.err)
		}
	}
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
