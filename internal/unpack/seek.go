package unpack

import (
	"bufio"
	"errors"
	"io"

	"btfilt/internal/unpack/internal/xz"
)

// Open returns the contents of compressed data, which can be read in any order.
// Seeking costs nothing until the next read, and cannot count from the end.
// Until Close, other goroutines may read packed.
func Open(packed *io.SectionReader) io.ReadSeekCloser {
	cost := &meter{ReaderAt: packed}
	return &seeker{packed: io.NewSectionReader(cost, 0, packed.Size()), cost: cost}
}

// contents can be read at any offset, though not always as much as is asked.
type contents interface {
	ReadSome(p []byte, offset int64) (int, error)
	io.Closer
}

func openContents(packed *io.SectionReader) (contents, error) {
	if Peek(Buffer(io.NewSectionReader(packed, 0, packed.Size()))).Name == "xz" {
		return xz.Open(packed, xzLimits())
	}
	return &replayed{packed: packed}, nil
}

type seeker struct {
	packed   *io.SectionReader
	contents contents // nil until the first read
	offset   int64
	cost     *meter // nil once the contents are spooled
}

func (s *seeker) Read(p []byte) (int, error) {
	if s.contents == nil {
		opened, err := openContents(s.packed)
		if err != nil {
			return 0, err
		}
		s.contents = opened
	}
	n, err := s.contents.ReadSome(p, s.offset)
	s.offset += int64(n)
	return n, err
}

func (s *seeker) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekCurrent {
		offset += s.offset
	}
	if whence == io.SeekEnd || offset < 0 {
		return 0, errors.ErrUnsupported
	}
	const freeBytes, maxPasses, maxRatio = 1 << 20, 2, 100
	if offset < s.offset && s.contents != nil && s.cost != nil && s.cost.total.Load() > freeBytes+maxPasses*s.packed.Size() {
		s.contents, s.cost = spool(s.contents, maxRatio*s.packed.Size()), nil
	}
	s.offset = offset
	return offset, nil
}

func (s *seeker) Close() error {
	if s.contents == nil {
		return nil
	}
	return s.contents.Close()
}

// A replayed stream goes forward by reading, and back by starting again.
type replayed struct {
	packed  *io.SectionReader
	stream  io.Reader
	reached int64
}

func (r *replayed) ReadSome(p []byte, offset int64) (int, error) {
	const bufferSize = 64 << 10
	if r.stream == nil || offset < r.reached {
		stream, err := Stream(bufio.NewReaderSize(io.NewSectionReader(r.packed, 0, r.packed.Size()), bufferSize))
		if err != nil {
			return 0, err
		}
		r.stream, r.reached = stream, 0
	}
	skipped, err := io.CopyN(io.Discard, r.stream, offset-r.reached)
	r.reached += skipped
	if err != nil {
		return 0, err
	}
	n, err := r.stream.Read(p)
	r.reached += int64(n)
	return n, err
}

func (r *replayed) Close() error {
	r.stream = nil
	return nil
}
