// Package binprofile reads the profiles that are no text: gperftools' layout,
// which Thrift writes too, and pprof's protobuf. It sums equal stacks as it reads.
package binprofile

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"btfilt/parse/internal/model"
)

// A Profile is all of one file.
type Profile struct {
	Dialect string
	// Measures are what each stack has a value for, and Default the index of the one that weighs it unasked.
	Measures []Measure
	Default  int
	Stacks   []Stack
	Places   []Place
	// Leaf is the position of a stack's first address, and Callers that of the others.
	Leaf, Callers model.Position
	// MapText is the process's memory map, if the places have no mappings of their own.
	MapText []byte
	Notices []string
	// Start counts nanoseconds from 1970. It and Duration can be zero.
	Start    int64
	Duration time.Duration
}

// A Measure is a name and a unit in pprof's words, such as "cpu" in "nanoseconds".
type Measure struct{ Name, Unit string }

// A Stack stands for all the samples that have its places and labels.
type Stack struct {
	// Places are innermost first.
	Places []PlaceID
	Values []uint64
	Labels []Label
}

// A Label is a named text, which can spell a number.
type Label struct {
	Key, Value string
	IsNumber   bool
	Number     int64
	Unit       string
}

// A PlaceID is an index into a profile's Places.
type PlaceID uint32

// A Place is an address, with what the profile says of it.
type Place struct {
	Address model.Address
	// Mapping can be nil. Places share it.
	Mapping *model.Mapping
	// Calls are innermost first. There are none if the profile has no name for the address.
	Calls []model.Location
}

const (
	maxDepth = 100_000
	// maxSize bounds the time that a small compressed file can take.
	maxSize = 4 << 30
)

var (
	errCutShort = errors.New("the profile is cut short")
	errTooDeep  = fmt.Errorf("a stack has over %d frames", maxDepth)
)

func damaged(cause error) error { return fmt.Errorf("the profile is damaged: %w", cause) }

// Read takes all of a stream that [Sniff] has accepted, and keeps up to maxHeld bytes of
// what is distinct in it. Its errors are worded to follow a file's name.
func Read(in *bufio.Reader, maxHeld uint64) (*Profile, error) {
	if words, ok := sniffWords(in); ok {
		return readGperftools(&cursor{in: in, maxHeld: maxHeld}, words)
	}
	if sniffProtobuf(in) {
		return readProtobuf(&cursor{in: in, maxHeld: maxHeld})
	}
	return nil, errors.New("it is no binary profile")
}

// Sniff reports whether a stream is a binary profile, and takes nothing from it.
// It waits for more than the first read only if that has brought no text.
func Sniff(in *bufio.Reader) bool {
	_, hasWords := sniffWords(in)
	return hasWords || sniffProtobuf(in)
}

// A cursor reads a stream within the limits. Its first error sticks.
type cursor struct {
	in         *bufio.Reader
	read, held uint64
	maxHeld    uint64
	buffer     []byte
	err        error
}

func (c *cursor) fail(err error) {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errCutShort
	}
	if c.err == nil {
		c.err = err
	}
}

// take returns bytes that are valid until the next call. The caller bounds their count.
func (c *cursor) take(count int) []byte {
	if count > cap(c.buffer) {
		c.buffer = make([]byte, count)
	}
	c.read += uint64(count)
	if c.read > maxSize {
		c.fail(fmt.Errorf("the profile is over the limit of %d GiB", maxSize>>30))
	}
	if c.err == nil {
		_, err := io.ReadFull(c.in, c.buffer[:count])
		c.fail(err)
	}
	return c.buffer[:count]
}

// hold accounts for memory that is about to be taken.
func (c *cursor) hold(size int) {
	c.held += uint64(size)
	if c.held > c.maxHeld {
		c.fail(fmt.Errorf("the profile's distinct stacks need more than the limit of %d MiB of memory", c.maxHeld>>20))
	}
}

// sum sticks at the ends of pprof's signed numbers.
func sum(a, b int64) int64 {
	switch {
	case b > 0 && a > math.MaxInt64-b:
		return math.MaxInt64
	case b < 0 && a < math.MinInt64-b:
		return math.MinInt64
	}
	return a + b
}
