package gotable

import (
	"bytes"
	"encoding/binary"
	"iter"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// memory reads a file by address, as if loaded where it was linked.
type memory struct{ *image.GoProgram }

func (m memory) word(data []byte) uint64 {
	if m.WordSize == 4 {
		return uint64(m.Order.Uint32(data))
	}
	return m.Order.Uint64(data)
}

func (m memory) decodeWords(data []byte, n int) []uint64 {
	words := make([]uint64, n)
	for i := range words {
		words[i] = m.word(data[i*m.WordSize:])
	}
	return words
}

// tail returns data from offset on, which is nothing if offset is past its end.
func tail(data []byte, offset uint64) []byte { return data[min(offset, uint64(len(data))):] }

// slice returns as much of a range of the file as exists.
func (m memory) slice(offset, size uint64) []byte {
	data := tail(m.Data, offset)
	return data[:min(size, uint64(len(data)))]
}

// from returns the bytes from address to the end of its segment.
func (m memory) from(address source.Address) []byte {
	for _, segment := range m.Segments {
		if offset := uint64(address - segment.Start); offset < segment.FileSize {
			return tail(m.slice(segment.FileOffset, segment.FileSize), offset)
		}
	}
	return nil
}

// words returns the n words at address after relocation, or nil if the file
// does not hold them.
func (m memory) words(address source.Address, n int) []uint64 {
	data := m.from(address)
	if len(data)/m.WordSize < n {
		return nil
	}
	words := m.decodeWords(data, n)
	for place, target := range m.Pointers {
		if i := uint64(place-address) / uint64(m.WordSize); i < uint64(n) {
			words[i] = uint64(target)
		}
	}
	return words
}

func readable(segment image.Segment) bool { return segment.Readable }

func writable(segment image.Segment) bool { return segment.Writable }

// search yields each word-aligned address at which pattern occurs in the
// segments that have the given permission.
func (m memory) search(pattern []byte, permitted func(image.Segment) bool) iter.Seq[source.Address] {
	return func(yield func(source.Address) bool) {
		unread := uint64(len(m.Data)) // so that overlapping segments cost no more
		for _, segment := range m.Segments {
			if !permitted(segment) {
				continue
			}
			data := m.slice(segment.FileOffset, min(segment.FileSize, unread))
			unread -= uint64(len(data))
			for offset := 0; ; offset++ {
				skip := bytes.Index(data[offset:], pattern)
				if skip < 0 {
					break
				}
				offset += skip
				address := uint64(segment.Start) + uint64(offset)
				if address%uint64(m.WordSize) == 0 && !yield(source.Address(address)) {
					return
				}
			}
		}
	}
}

// encode returns the low size bytes of value in the file's byte order.
func (m memory) encode(value uint64, size int) []byte {
	data := make([]byte, 8)
	m.Order.PutUint64(data, value)
	if m.Order == binary.BigEndian {
		return data[len(data)-size:]
	}
	return data[:size]
}
