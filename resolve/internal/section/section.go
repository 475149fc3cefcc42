// Package section gives random access to a debug section, however it is
// stored. A compressed one is inflated chunk by chunk, as it is read, and a
// [Pool] bounds the chunks that are kept.
package section

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"btfilt/resolve/internal/mapped"
)

// ErrBounds is returned for a read past the end of a section.
var ErrBounds = errors.New("offset out of range")

// A Section is safe for concurrent use. The zero Section is empty.
type Section struct {
	name string
	// base is the offset of a Part in data or chunks.
	base, size uint64
	err        error // why the section cannot be read at all

	data     []byte
	resident *mapped.WorkingSet // of data
	chunks   *chunks            // in the place of data, if it is compressed
}

// Plain returns a section that is stored as it is.
func Plain(name string, data []byte) Section {
	return Section{name: name, data: data, size: uint64(len(data))}
}

// Mapped returns a plain section whose data is part of a [mapped.File] on disk.
func Mapped(name string, data []byte) Section {
	s := Plain(name, data)
	s.resident = mapped.NewWorkingSet(data)
	return s
}

// Broken returns a section that exists but fails every read.
func Broken(name string, err error) Section {
	return Section{name: name, err: fmt.Errorf("%s: %w", name, err)}
}

// compressed returns a section of size bytes, which the stream that open returns inflates from packed.
func compressed(packed Section, size uint64, pool *Pool, open func(*chunks) stream) Section {
	// Debug info shrinks about tenfold at best. A section over smallSize that
	// claims more than maxRatio is a bomb.
	const smallSize, maxRatio, maxSize = 32 << 20, 200, 16 << 30
	if size == 0 {
		return Plain(packed.name, nil)
	}
	if limit := min(max(smallSize, maxRatio*packed.size), maxSize); size > limit {
		return Broken(packed.name, fmt.Errorf("claims to inflate to %d bytes, over the limit of %d for its size", size, limit))
	}
	// Reading a large program takes some memory, however few chunks are kept.
	const leastBudget = 3 << 20
	if size > smallSize && pool != nil && pool.budget < leastBudget {
		return Broken(packed.name, fmt.Errorf("%w to inflate its %d MiB", mapped.ErrNoMemory, size>>20))
	}
	c := newChunks(size, pool)
	c.stream = open(c)
	return Section{name: packed.name, size: size, chunks: c}
}

// Name returns the section's name, for messages.
func (s *Section) Name() string { return s.name }

// Exists reports whether there is anything to read, or to fail at reading.
func (s *Section) Exists() bool { return s.size > 0 || s.err != nil }

// Compressed reports whether reading means inflating.
func (s *Section) Compressed() bool { return s.chunks != nil }

// Seekable reports whether reads cost the same in any order. Otherwise, front
// to back is quickest.
func (s *Section) Seekable() bool { return s.chunks == nil || s.chunks.seekable() }

// Size returns the inflated size.
func (s *Section) Size() uint64 { return s.size }

// Part returns a view of size bytes at offset.
func (s *Section) Part(offset, size uint64) Section {
	if err := s.check(offset, size); err != nil {
		return Section{name: s.name, err: err}
	}
	part := *s
	part.base, part.size = s.base+offset, size
	return part
}

func (s *Section) check(offset, size uint64) error {
	if s.err == nil && (offset > s.size || size > s.size-offset) {
		return fmt.Errorf("%s: %w (%#x)", s.name, ErrBounds, offset)
	}
	return s.err
}

// Read returns size bytes at offset.
func (s *Section) Read(offset, size uint64) ([]byte, error) {
	if err := s.check(offset, size); err != nil {
		return nil, err
	}
	data, err := s.From(offset, size)
	if err != nil {
		return nil, err
	}
	return data[:size], nil
}

// From returns at least size bytes at offset, or all that remain, and as many
// more as cost nothing. It serves readers that do not know where they will stop.
func (s *Section) From(offset, size uint64) ([]byte, error) {
	if s.err != nil || offset >= s.size {
		return nil, s.check(offset, 0)
	}
	start, rest := s.base+offset, s.size-offset
	if s.chunks == nil {
		return s.data[start:][:min(rest, max(size, s.resident.Visit(start)))], nil
	}
	data, err := s.chunks.from(start, min(size, rest))
	if err != nil {
		return nil, fmt.Errorf("%s does not inflate: %w", s.name, err)
	}
	return data[:min(rest, uint64(len(data)))], nil
}

// MaxString bounds a name or path, and so the cost of each reference to one.
const MaxString = 64 << 10

// String returns a copy of the NUL-terminated string at offset, cut at MaxString.
func (s *Section) String(offset uint64) (string, error) {
	for _, size := range [...]uint64{1, 4 << 10, MaxString} {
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

// Prefetch prepares for reads anywhere in the section, until it is done or ctx is.
func (s *Section) Prefetch(ctx context.Context) {
	if s.chunks != nil {
		s.chunks.prefetch(ctx)
	}
}

// Scout lends a core to a reader that is on its way to an offset and needs little
// of what lies before, until it is done or ctx is. Several can scout at once.
func (s *Section) Scout(ctx context.Context, offset uint64) {
	if s.chunks != nil {
		s.chunks.scout(ctx, s.base+min(offset, s.size))
	}
}

// Expect says that much of size bytes at offset will be read, in any order, so
// that they should be kept once they are paged in, or inflated on the way to something else.
func (s *Section) Expect(offset, size uint64) {
	s.resident.Widen(size)
	if s.chunks != nil && s.check(offset, size) == nil {
		s.chunks.expect(s.base+offset, size)
	}
}

// Linger says that reads will keep coming, so that what is paged in should stay.
func (s *Section) Linger() { s.resident.Widen(s.size) }

// Done says that size bytes at offset will not be read again soon.
func (s *Section) Done(offset, size uint64) {
	if s.chunks != nil && s.check(offset, size) == nil && !s.chunks.irreplaceable {
		s.chunks.drop(s.base+offset, size)
	}
}

// Close saves what is worth caching and lets go of all memory. It must not be called on a Part.
func (s *Section) Close() {
	if s.chunks != nil {
		defer s.chunks.drop(0, s.size)
		s.chunks.close()
	}
}
