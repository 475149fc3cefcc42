package unpack

import (
	"bufio"
	"errors"
	"io"
)

// Open returns the contents of compressed data, which can be read in any order.
// Seeking costs nothing until the next read, and cannot count from the end.
func Open(packed *io.SectionReader) io.ReadSeekCloser {
	return &replayed{packed: packed}
}

// A replayed stream goes forward by reading, and back by starting again.
type replayed struct {
	packed          *io.SectionReader
	contents        io.Reader
	reached, wanted int64
}

func (r *replayed) Read(p []byte) (n int, err error) {
	const bufferSize = 64 << 10
	if r.contents == nil || r.wanted < r.reached {
		contents, err := Stream(bufio.NewReaderSize(io.NewSectionReader(r.packed, 0, r.packed.Size()), bufferSize))
		if err != nil {
			return 0, err
		}
		r.contents, r.reached = contents, 0
	}
	skipped, err := io.CopyN(io.Discard, r.contents, r.wanted-r.reached)
	r.reached += skipped
	if err != nil {
		return 0, err
	}
	n, err = r.contents.Read(p)
	r.reached += int64(n)
	r.wanted = r.reached
	return n, err
}

func (r *replayed) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekCurrent {
		offset += r.wanted
	}
	if whence == io.SeekEnd || offset < 0 {
		return 0, errors.ErrUnsupported
	}
	r.wanted = offset
	return offset, nil
}

func (r *replayed) Close() error {
	r.contents = nil
	return nil
}
