package section

import (
	"context"
	"errors"
	"math"

	"btfilt/resolve/internal/mapped"
)

const (
	chunkSize = 64 << 10
	// Up to this size a section is one chunk, so that its checksum can be
	// verified. In a larger one that would undo the gain of stopping early.
	wholeSize = 1 << 20
)

var errWrongSize = errors.New("its size is not the stated one")

// A stream inflates the chunks of a section.
type stream interface {
	// inflate returns chunk i. It keeps that, and those on the way that are expected.
	inflate(i int) ([]byte, error)
	// seekable reports whether chunks cost the same in any order.
	seekable() bool
	prefetch(ctx context.Context)
	scout(ctx context.Context, offset uint64)
	close()
}

// chunks are the contents of a compressed section, as far as they are at hand.
type chunks struct {
	stream
	pool       *Pool
	size, each uint64
	all        []chunk
	// irreplaceable is set if inflating a chunk again takes so long that none should be dropped unasked.
	irreplaceable bool
}

func newChunks(size uint64, pool *Pool) *chunks {
	if pool == nil {
		pool = NewPool(math.MaxUint64)
	}
	c := &chunks{pool: pool, size: size, each: chunkSize}
	if size <= wholeSize {
		c.each = size
	}
	c.all = make([]chunk, (size+c.each-1)/c.each)
	return c
}

// extent returns the offsets at which chunk i starts and ends.
func (c *chunks) extent(i int) (start, end uint64) {
	start = uint64(i) * c.each
	return start, min(start+c.each, c.size)
}

// held returns chunk i, or nil if it has to be inflated.
func (c *chunks) held(i int) []byte {
	data := c.all[i].data.Load()
	if data == nil {
		return nil
	}
	if read := &c.all[i].read; !read.Load() {
		read.Store(true)
	}
	return *data
}

// wanted reports whether chunk i is worth keeping, though it was not asked for.
func (c *chunks) wanted(i int) bool {
	return (c.irreplaceable || c.all[i].expected.Load()) && c.all[i].data.Load() == nil
}

func (c *chunks) keep(i int, data []byte) {
	c.all[i].expected.Store(false)
	c.pool.add(&c.all[i], data)
}

// from returns at least size bytes at offset. They are a copy if they lie in several chunks.
func (c *chunks) from(offset, size uint64) ([]byte, error) {
	piece, err := c.restOfChunk(offset)
	if err != nil || uint64(len(piece)) >= size {
		return piece, err
	}
	if size > wholeSize && !c.pool.Fits(size) {
		return nil, mapped.ErrNoMemory
	}
	joined := make([]byte, size)
	for done := copy(joined, piece); done < len(joined); done += copy(joined[done:], piece) {
		piece, err = c.restOfChunk(offset + uint64(done))
		if err != nil {
			return nil, err
		}
	}
	return joined, nil
}

func (c *chunks) restOfChunk(offset uint64) (data []byte, err error) {
	i := int(offset / c.each)
	data = c.held(i)
	if data == nil {
		data, err = c.inflate(i)
	}
	if err != nil {
		return nil, err
	}
	return data[offset%c.each:], nil
}

func (c *chunks) expect(offset, size uint64) {
	if !c.pool.Fits(size) {
		return // they would only push each other out
	}
	for i := offset / c.each; i*c.each < offset+size; i++ {
		c.all[i].expected.Store(true)
	}
}

// drop lets go of the chunks that lie wholly in size bytes at offset.
func (c *chunks) drop(offset, size uint64) {
	for i := int((offset + c.each - 1) / c.each); i < len(c.all); i++ {
		if _, end := c.extent(i); end > offset+size {
			return
		}
		c.all[i].expected.Store(false)
		c.pool.remove(&c.all[i])
	}
}
