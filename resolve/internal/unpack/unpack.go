// Package unpack decompresses whole files of gzip, xz and zstd, within limits
// that a hostile one cannot raise.
package unpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// maxWindow bounds the memory that a decoder takes for itself.
const maxWindow = 128 << 20

// ErrPlain is returned for data that is not compressed.
var ErrPlain = errors.New("not gzip, xz or zstd")

func open(packed []byte) (io.ReadCloser, error) {
	switch {
	case bytes.HasPrefix(packed, []byte("\x1f\x8b")):
		return gzip.NewReader(bytes.NewReader(packed))
	case bytes.HasPrefix(packed, []byte("\xfd7zXZ\x00")):
		return openXZ(packed)
	case bytes.HasPrefix(packed, []byte("\x28\xb5\x2f\xfd")):
		return openZstd(packed)
	}
	return nil, ErrPlain
}

func openZstd(packed []byte) (io.ReadCloser, error) {
	// One goroutine, since only the caller's is guarded against a mapped file that shrinks.
	decoder, err := zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	if err != nil {
		return nil, err
	}
	return decoder.IOReadCloser(), nil
}

// Head returns the first size bytes of the contents, or all if there are fewer.
func Head(packed []byte, size int64) ([]byte, error) {
	r, err := open(packed)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, size))
}

// All returns the contents, unless they are over most bytes or out of all
// proportion: code and symbols shrink about tenfold.
func All(packed []byte, most int64) ([]byte, error) {
	const smallSize, maxRatio = 8 << 20, 100
	limit := min(max(smallSize, maxRatio*int64(len(packed))), most)
	contents, err := Head(packed, limit+1)
	if int64(len(contents)) > limit {
		return nil, fmt.Errorf("it is over the limit of %d bytes for its size", limit)
	}
	return contents, err
}
