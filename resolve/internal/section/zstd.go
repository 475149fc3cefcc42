package section

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/zstd"

	"btfilt/resolve/internal/mapped"
)

const (
	maxZstdWindow = 128 << 20
	// maxRewinds bounds, for each prefetch, how often a section is inflated from its start again.
	maxRewinds = 200
)

// Zstd returns a section that inflates a plain one to size bytes.
func Zstd(packed Section, size uint64, pool *Pool) Section {
	return compressed(packed, size, pool, func(c *chunks) stream {
		c.irreplaceable = c.pool.Fits(size)
		return &zstdStream{packed: packed, chunks: c}
	})
}

// A zstdStream only moves forward, and so keeps all that it passes if there is room.
type zstdStream struct {
	packed Section
	chunks *chunks

	mu       sync.Mutex
	decoder  *zstd.Decoder
	input    bytes.Reader
	next     int // the chunk at which the decoder stands
	furthest int // that a reader has waited for since it last started
	rewinds  int
	err      error // at that chunk
}

func (z *zstdStream) inflate(i int) (data []byte, err error) {
	for data == nil && err == nil {
		data, err = z.stepToward(i)
	}
	return data, err
}

// stepToward inflates one chunk, so that no reader waits for long. It returns chunk i once that is at hand.
func (z *zstdStream) stepToward(i int) ([]byte, error) {
	z.mu.Lock()
	defer z.mu.Unlock()
	if data := z.chunks.held(i); data != nil {
		return data, nil
	}
	z.furthest = max(z.furthest, i)
	z.chunks.all[i].expected.Store(true)
	// Like a lift, it takes the readers that it has to their chunks before it turns back.
	if z.next > i && (z.next > z.furthest || z.err != nil) {
		if z.rewinds == maxRewinds {
			return nil, fmt.Errorf("%w to keep its %d MiB, and zstd can only be read from its start", mapped.ErrNoMemory, z.chunks.size>>20)
		}
		z.rewinds++
		z.close()
		z.next, z.furthest, z.err = 0, i, nil
	}
	at := z.next
	data, err := z.step()
	if err == nil && z.chunks.wanted(at) {
		z.chunks.keep(at, data)
	}
	switch {
	case err != nil && at <= i:
		return nil, err
	case at == i:
		return data, nil
	}
	return nil, nil
}

func (z *zstdStream) step() ([]byte, error) {
	if z.err == nil && z.decoder == nil {
		z.input.Reset(z.packed.data)
		window := max(zstd.MinWindowSize, min(maxZstdWindow, z.chunks.pool.budget))
		z.decoder, z.err = zstd.NewReader(&z.input, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(window))
	}
	if z.err != nil {
		return nil, z.err
	}
	start, end := z.chunks.extent(z.next)
	data := make([]byte, end-start)
	z.packed.resident.Visit(z.packed.size - uint64(z.input.Len()))
	z.err = mapped.ErrChanged // stays if reading the file faults
	_, z.err = io.ReadFull(z.decoder, data)
	if z.err == nil {
		z.next++
	}
	if z.err != nil || end == z.chunks.size {
		z.close() // the decoder is larger than most sections
	}
	return data, z.err
}

func (z *zstdStream) prefetch(ctx context.Context) {
	z.mu.Lock()
	z.rewinds = 0
	next := z.next
	z.mu.Unlock()
	for ; z.chunks.irreplaceable && next < len(z.chunks.all) && ctx.Err() == nil; next++ {
		if _, err := z.inflate(next); err != nil {
			return
		}
	}
}

func (z *zstdStream) seekable() bool { return false }

func (z *zstdStream) scout(context.Context, uint64) {}

func (z *zstdStream) close() {
	if z.decoder != nil {
		z.decoder.Close()
		z.decoder = nil
	}
}
