package xz

import (
	"encoding/binary"
	"errors"
	"io"
)

// The first byte of a chunk. Each kind of LZMA chunk resets all that the one before it does.
const (
	endOfChunks       = 0x00
	storedAfresh      = 0x01 // with an empty window
	stored            = 0x02
	lzmaChunk         = 0x80
	lzmaNewState      = 0xa0
	lzmaNewProperties = 0xc0
	lzmaAfresh        = 0xe0
)

// An lzma2 decodes the chunks of a block. Each has at most 64 KiB, for 2 MiB of output.
type lzma2 struct {
	// window is the latest output. It is no ring, so that a match never wraps.
	window                 []byte
	dictionary             int
	started, hasProperties bool
	lzma                   lzma
	packed                 packedChunk
}

func (z *lzma2) start(dictionary int) {
	z.dictionary, z.started = dictionary, false
}

// next returns the output of a chunk, which is good until the next chunk, or
// [io.EOF]. With another error, it returns what came before the damage.
func (z *lzma2) next(in *source) ([]byte, error) {
	kind, err := in.ReadByte()
	switch {
	case err != nil:
		return nil, err
	case kind == endOfChunks:
		return nil, io.EOF
	case kind == storedAfresh || kind >= lzmaAfresh:
		z.window, z.started, z.hasProperties = z.window[:0], true, false
	}
	switch {
	case z.started && kind <= stored:
		return z.storedChunk(in)
	case z.started && (kind >= lzmaNewProperties || kind >= lzmaChunk && z.hasProperties):
		return z.lzmaChunk(in, kind)
	}
	return nil, errData
}

func (z *lzma2) storedChunk(in *source) ([]byte, error) {
	header, err := in.take(2)
	if err != nil {
		return nil, err
	}
	start := z.extend(int(binary.BigEndian.Uint16(header)) + 1)
	n, err := in.fill(z.window[start:])
	return z.window[start : start+n], err
}

func (z *lzma2) lzmaChunk(in *source, kind byte) ([]byte, error) {
	header, err := in.take(4)
	if err != nil {
		return nil, err
	}
	size := int(kind&0x1f)<<16 + int(binary.BigEndian.Uint16(header)) + 1
	packedSize := int(binary.BigEndian.Uint16(header[2:])) + 1
	if kind >= lzmaNewProperties {
		properties, err := in.ReadByte()
		if err != nil {
			return nil, err
		}
		if err := z.lzma.setProperties(properties); err != nil {
			return nil, err
		}
		z.hasProperties = true
	}
	if kind >= lzmaNewState {
		z.lzma.reset()
	}
	n, readErr := in.fill(z.packed[:packedSize])
	start := z.extend(size)
	end, err := z.lzma.decode(z.window, start, &z.packed, n, z.dictionary)
	if readErr != nil {
		err = readErr
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errData // the chunk is all there
	}
	return z.window[start:end], err
}

// extend adds size bytes to the window, and returns where they start. The
// window grows with the output until it is somewhat over the dictionary, then slides.
func (z *lzma2) extend(size int) int {
	const leastSlack, mostSlack = 4 << 20, 16 << 20
	most := z.dictionary + min(max(z.dictionary, leastSlack), mostSlack)
	if len(z.window)+size+copyStep > most {
		dropped := (len(z.window) - z.dictionary) / phases * phases // positions keep their phase
		z.window = z.window[:copy(z.window, z.window[dropped:])]
	}
	start := len(z.window)
	if needed := start + size + copyStep; needed > cap(z.window) {
		z.window = append(make([]byte, 0, min(4*needed, most)), z.window...)
	}
	z.window = z.window[:start+size]
	return start
}
