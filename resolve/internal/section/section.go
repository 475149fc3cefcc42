// Package section gives random access to a debug section, however it is
// stored. A compressed one is inflated piece by piece, as it is read.
package section

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"

	"btfilt/resolve/internal/inflate"
	"btfilt/resolve/internal/mapped"
)

const (
	chunkSize = inflate.Step
	// maxSize is the largest section that is inflated.
	maxSize = 16 << 30
	// Debug info shrinks about tenfold at best. A section over smallSize that
	// claims more than maxRatio is a bomb.
	smallSize = 32 << 20
	maxRatio  = 200
)

// ErrBounds is returned for a read past the end of a section.
var ErrBounds = errors.New("offset out of range")

// A stream fills a section's memory from compressed data.
type stream interface {
	// fill makes the chunks from first to last valid.
	fill(first, last int) error
	// prefetch does work that later fills are likely to need.
	prefetch(ctx context.Context)
	// seekable reports whether chunks cost the same in any order.
	seekable() bool
	// keepAll says that nearly every chunk will be filled.
	keepAll()
	// inflated returns the number of valid chunks.
	inflated() int
	close()
}

// A Section is safe for concurrent use. The zero Section is empty.
type Section struct {
	name   string
	data   []byte
	stream stream // nil if all of data is valid
	base   uint64 // offset of data in the stream's output
	inFile bool   // data is a mapping of a file
	err    error  // why the section cannot be read at all
}

// Plain returns a section that is stored as it is.
func Plain(name string, data []byte) Section { return Section{name: name, data: data} }

// Mapped returns a plain section whose data is part of a [mapped.File].
func Mapped(name string, data []byte) Section { return Section{name: name, data: data, inFile: true} }

// Broken returns a section that exists but fails every read.
func Broken(name string, err error) Section {
	return Section{name: name, err: fmt.Errorf("%s: %w", name, err)}
}

// compressed reserves size bytes for the stream that open returns to fill.
func compressed(name string, size uint64, packedSize int, open func(out []byte) stream) Section {
	if size == 0 {
		return Plain(name, nil)
	}
	if limit := min(max(smallSize, maxRatio*uint64(packedSize)), maxSize, math.MaxInt); size > limit {
		return Broken(name, fmt.Errorf("claims to inflate to %d bytes, over the limit of %d for its size", size, limit))
	}
	out, err := mapped.Reserve(int(size))
	if err != nil {
		return Broken(name, fmt.Errorf("no room to inflate %d bytes: %w", size, err))
	}
	return Section{name: name, data: out, stream: open(out)}
}

// Name returns the section's name, for messages.
func (s *Section) Name() string { return s.name }

// Exists reports whether there is anything to read, or to fail at reading.
func (s *Section) Exists() bool { return len(s.data) > 0 || s.err != nil }

// Compressed reports whether reading means inflating.
func (s *Section) Compressed() bool { return s.stream != nil }

// Seekable reports whether reads cost the same in any order. Otherwise, front
// to back is quickest.
func (s *Section) Seekable() bool { return s.stream == nil || s.stream.seekable() }

// Size returns the inflated size.
func (s *Section) Size() uint64 { return uint64(len(s.data)) }

// Part returns a view of size bytes at offset.
func (s *Section) Part(offset, size uint64) Section {
	part := *s
	part.err = s.check(offset, size)
	if part.err != nil {
		part.data = nil
		return part
	}
	part.data = s.data[offset : offset+size]
	part.base = s.base + offset
	return part
}

func (s *Section) check(offset, size uint64) error {
	if s.err == nil && (offset > s.Size() || size > s.Size()-offset) {
		return fmt.Errorf("%s: %w (%#x)", s.name, ErrBounds, offset)
	}
	return s.err
}

// Read returns size bytes at offset.
func (s *Section) Read(offset, size uint64) ([]byte, error) {
	if err := s.check(offset, size); err != nil {
		return nil, err
	}
	if start := s.base + offset; s.stream != nil && size > 0 {
		if err := s.stream.fill(int(start/chunkSize), int((start+size-1)/chunkSize)); err != nil {
			return nil, fmt.Errorf("%s does not inflate: %w", s.name, err)
		}
	}
	return s.data[offset : offset+size], nil
}

// From returns at least size bytes at offset, or all that remain, and as many
// more as cost nothing. It serves readers that do not know where they will stop.
func (s *Section) From(offset, size uint64) ([]byte, error) {
	rest := s.Size() - min(offset, s.Size())
	if s.stream != nil {
		chunkEnd := (s.base + offset + size + chunkSize - 1) / chunkSize * chunkSize
		rest = min(rest, chunkEnd-s.base-offset)
	}
	return s.Read(offset, rest)
}

// MaxString bounds a name or path, and so the cost of each reference to one.
const MaxString = 64 << 10

// String returns a copy of the NUL-terminated string at offset, cut at MaxString.
func (s *Section) String(offset uint64) (string, error) {
	for _, size := range [...]uint64{1, MaxString} {
		data, err := s.From(offset, size)
		if err != nil {
			return "", err
		}
		if text, _, ended := bytes.Cut(data[:min(len(data), MaxString)], []byte{0}); ended || len(text) == MaxString {
			return string(text), nil
		}
	}
	return "", fmt.Errorf("%s: the string at %#x has no end", s.name, offset)
}

// Prefetch prepares for reads anywhere in the section, until it is done or ctx
// is.
func (s *Section) Prefetch(ctx context.Context) {
	if s.stream != nil {
		s.stream.prefetch(ctx)
	}
}

// KeepAll says that nearly everything will be read, so that nothing inflated
// on the way to something else should be dropped.
func (s *Section) KeepAll() {
	if s.stream != nil {
		s.stream.keepAll()
	}
}

// Done says that size bytes at offset will not be read again soon.
func (s *Section) Done(offset, size uint64) {
	const worthwhile = 32 << 10
	if s.inFile && size >= worthwhile && s.check(offset, size) == nil {
		mapped.Evict(s.data[offset : offset+size])
	}
}

// Inflated returns roughly how much memory reading has filled.
func (s *Section) Inflated() int64 {
	if s.stream == nil {
		return 0
	}
	return int64(s.stream.inflated()) * chunkSize
}

// Close saves what is worth caching and invalidates everything read. It must
// not be called on a Part.
func (s *Section) Close() {
	if s.stream != nil {
		s.stream.close()
		mapped.Release(s.data)
	}
}

func chunks(out []byte) int { return (len(out) + chunkSize - 1) / chunkSize }

func chunk(out []byte, i int) []byte { return out[i*chunkSize : min(len(out), (i+1)*chunkSize)] }
