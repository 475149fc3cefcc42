package xz

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// maxAhead bounds what is decoded of a block before it is wanted. dpkg-deb's blocks have 24 MiB.
const maxAhead = 32 << 20

// A cursor goes forward through one block of a [File]. Another goroutine may
// begin the work, and the reader then takes over wherever that has got to.
type cursor struct {
	block   block
	decoder *blockDecoder
	piece   []byte
	start   int64    // of piece, in the contents
	queued  [][]byte // the pieces after it that are decoded
	err     error    // what follows them

	worker   sync.WaitGroup
	stopping atomic.Bool
	crashed  bool
}

func newCursor(packed io.ReaderAt, b block, decoder *blockDecoder) *cursor {
	c := &cursor{block: b, decoder: decoder, start: b.start}
	in := &source{Reader: bufio.NewReader(io.NewSectionReader(packed, b.packedStart, b.paddedSize()))}
	first, err := in.ReadByte()
	if err == nil {
		err = decoder.start(in.Reader, first, b.check)
	}
	c.err = err
	return c
}

// from returns some contents, from an offset that is in the block and not before c.start.
func (c *cursor) from(offset int64) ([]byte, error) {
	for offset-c.start >= int64(len(c.piece)) {
		c.start += int64(len(c.piece))
		c.piece = nil
		switch {
		case len(c.queued) > 0:
			c.piece, c.queued[0] = c.queued[0], nil
			c.queued = c.queued[1:]
		case c.err != nil:
			return nil, c.err
		default:
			c.piece, c.err = c.decode()
		}
	}
	return c.piece[offset-c.start:], nil
}

// decode returns the next piece. It returns the last only if the block is
// sound, since a reader that has what it came for does not ask again.
func (c *cursor) decode() ([]byte, error) {
	piece, err := c.decoder.next()
	seen := &c.decoder.seen
	if err == nil && seen.size == c.block.size {
		_, err = c.decoder.next()
		if err == nil {
			err = errIndex
		}
	}
	ended := errors.Is(err, io.EOF)
	switch {
	case seen.size > c.block.size, ended && *seen != c.block.record:
		return nil, errIndex
	case err != nil && !ended:
		return nil, err
	}
	return piece, err
}

// workAhead decodes on another goroutine, until stop.
func (c *cursor) workAhead() {
	const pieceOverhead = 64
	c.worker.Go(func() {
		// A mapped file that shrinks faults. The reader, which may be guarded, will meet that again.
		debug.SetPanicOnFault(true)
		defer func() { c.crashed = recover() != nil }()
		for held := 0; held < maxAhead && c.err == nil && !c.stopping.Load(); {
			var piece []byte
			piece, c.err = c.decode()
			c.queued = append(c.queued, bytes.Clone(piece))
			held += len(piece) + pieceOverhead
		}
	})
}

// stop waits for one chunk at most.
func (c *cursor) stop() {
	c.stopping.Store(true)
	c.worker.Wait()
}
