package section

import (
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/klauspost/compress/zstd"
)

const maxZstdWindow = 128 << 20

// Zstd returns a section that inflates in to size bytes.
func Zstd(name string, in []byte, size uint64) Section {
	return compressed(name, size, len(in), func(out []byte) stream {
		return &zstdStream{in: in, out: out}
	})
}

// A zstdStream only moves forward, and keeps all it passes.
type zstdStream struct {
	in, out []byte
	filled  atomic.Int64 // number of valid chunks

	mu      sync.Mutex
	decoder *zstd.Decoder
	err     error
}

func (z *zstdStream) fill(_, last int) error {
	for int(z.filled.Load()) <= last {
		if err := z.advanceToward(last); err != nil {
			return err
		}
	}
	return nil
}

func (z *zstdStream) advanceToward(i int) error {
	z.mu.Lock()
	defer z.mu.Unlock()
	next := int(z.filled.Load())
	if next > i {
		return nil
	}
	if z.err == nil && z.decoder == nil {
		z.decoder, z.err = zstd.NewReader(bytes.NewReader(z.in), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
	}
	if z.err == nil {
		_, z.err = io.ReadFull(z.decoder, chunk(z.out, next))
	}
	if z.err == nil {
		z.filled.Add(1)
	}
	if z.err != nil || next == chunks(z.out)-1 {
		z.close() // the decoder is larger than most sections
	}
	return z.err
}

func (z *zstdStream) prefetch(ctx context.Context) {
	for i := range chunks(z.out) {
		if ctx.Err() != nil {
			return
		}
		if err := z.fill(i, i); err != nil {
			return
		}
	}
}

func (z *zstdStream) seekable() bool { return false }

func (z *zstdStream) keepAll() {}

func (z *zstdStream) inflated() int { return int(z.filled.Load()) }

func (z *zstdStream) close() {
	if z.decoder != nil {
		z.decoder.Close()
		z.decoder = nil
	}
}
