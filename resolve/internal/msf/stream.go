package msf

import (
	"bytes"
	"slices"
)

// A Stream is a stream of a file, or a part of one. The zero value is empty.
type Stream struct {
	file        *File
	blocks      []byte // their numbers
	start, size uint32
}

// Size returns the length in bytes.
func (s Stream) Size() uint32 { return s.size }

// Holds reports whether size bytes from offset lie in the stream.
func (s Stream) Holds(offset, size uint32) bool { return offset <= s.size && size <= s.size-offset }

// Part returns size bytes from offset as a stream, if there are that many.
func (s Stream) Part(offset, size uint32) (Stream, bool) {
	if !s.Holds(offset, size) {
		return Stream{}, false
	}
	s.start += offset
	s.size = size
	return s, true
}

// run returns as many of size bytes from offset as lie together in the file. It
// returns none for a block that the file lacks.
func (s Stream) run(offset, size uint32) []byte {
	shift := s.file.blockShift
	offset += s.start
	index := int(offset >> shift)
	block := uint64(word(s.blocks, 4*index))
	from := block<<shift + uint64(offset&(1<<shift-1))
	to := from + uint64(size)
	for block++; block<<shift < to; block++ {
		index++
		if uint64(word(s.blocks, 4*index)) != block {
			to = block << shift
		}
	}
	if to > uint64(len(s.file.data)) {
		return nil
	}
	return s.file.data[from:to:to]
}

// A Buffer holds what could not be viewed in place, until it is used again.
type Buffer struct{ bytes []byte }

// View returns size bytes from offset, if there are that many. They are copied
// only if their blocks lie apart: into spare, or if that is nil, to new memory.
func (s Stream) View(offset, size uint32, spare *Buffer) ([]byte, bool) {
	if size == 0 || !s.Holds(offset, size) {
		return nil, s.Holds(offset, size)
	}
	first := s.run(offset, size)
	if len(first) == int(size) {
		return first, true
	}
	if spare == nil {
		spare = new(Buffer)
	}
	spare.bytes = slices.Grow(spare.bytes[:0], int(size))
	for size > 0 {
		run := s.run(offset, size)
		if len(run) == 0 {
			return nil, false
		}
		spare.bytes = append(spare.bytes, run...)
		offset += uint32(len(run))
		size -= uint32(len(run))
	}
	return spare.bytes, true
}

// MaxText bounds a string. No record can hold a longer one.
const MaxText = 64 << 10

// Text returns the bytes from offset up to a zero byte, if there is one.
func (s Stream) Text(offset uint32) ([]byte, bool) {
	if offset >= s.size {
		return nil, false
	}
	left := min(s.size-offset, MaxText)
	for size := uint32(256); ; size *= 4 {
		view, ok := s.View(offset, min(size, left), nil)
		end := bytes.IndexByte(view, 0)
		if end >= 0 {
			return view[:end], true
		}
		if !ok || size >= left {
			return nil, false
		}
	}
}
