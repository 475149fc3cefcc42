// Package unpack tells a file's kind by its first bytes, and decompresses gzip,
// zstd, xz and bzip2 within limits that a hostile file cannot raise.
package unpack

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"

	"btfilt/internal/memory"
	"btfilt/internal/unpack/internal/xz"
)

// maxWindow bounds the memory that a decoder takes for itself.
const maxWindow = 128 << 20

// affordableWindow is the largest that leaves half of the heap for other work.
func affordableWindow() int { return int(max(1<<20, min(maxWindow, memory.HeapLimit()/2))) }

func xzLimits() xz.Limits {
	// A worker has a dictionary, and what it has decoded ahead.
	const perWorker = 128 << 20
	workers := min(memory.Size(runtime.GOMAXPROCS(0)-1), memory.HeapLimit()/perWorker)
	return xz.Limits{Dictionary: maxWindow, Held: affordableWindow(), Workers: int(workers)}
}

// ErrPlain is returned for data that is not compressed.
var ErrPlain = errors.New("not gzip, zstd, xz or bzip2")

// Head returns the first size bytes of the contents, or all if there are fewer.
func Head(packed []byte, size int64) ([]byte, error) {
	if Sniff(packed).Class != Compressed {
		return nil, ErrPlain
	}
	r, err := Stream(Buffer(bytes.NewReader(packed)))
	if err != nil {
		return nil, err
	}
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
