package xz

import (
	"bytes"
	"errors"
	"fmt"
	"hash"
	"io"
	"slices"
)

const unstated = -1

// A blockHeader says how a block is packed. Its sizes may be unstated.
type blockHeader struct {
	chunksSize, size int64
	dictionary       int64
	filters          []*filter // in the order of decoding
}

// parseBlockHeader takes what lies between the header's size and its CRC.
func parseBlockHeader(fields []byte) (blockHeader, error) {
	const filterCount, reserved, hasChunksSize, hasSize = 0x03, 0x3c, 0x40, 0x80
	const lzma2ID, largestDictionaryCode = 0x21, 40
	flags, rest := fields[0], bytes.NewBuffer(fields[1:])
	in := &source{Reader: rest}
	damaged := flags&reserved != 0
	number := func() int64 {
		n, err := in.number()
		damaged = damaged || err != nil
		return n
	}
	properties := func() []byte {
		size := number()
		damaged = damaged || size > int64(rest.Len())
		return rest.Next(int(min(size, int64(rest.Len()))))
	}
	h := blockHeader{chunksSize: unstated, size: unstated}
	if flags&hasChunksSize != 0 {
		h.chunksSize = number()
	}
	if flags&hasSize != 0 {
		h.size = number()
	}
	for range flags & filterCount {
		f, err := newFilter(number(), properties())
		if err != nil {
			return h, err
		}
		h.filters = slices.Insert(h.filters, 0, f)
	}
	id, code := number(), properties()
	if damaged || id != lzma2ID || len(code) != 1 || code[0] > largestDictionaryCode || !isZeros(rest.Bytes()) {
		return h, errHeader
	}
	h.dictionary = int64(2|code[0]&1) << (code[0]/2 + 11)
	return h, nil
}

// Limits bound the memory that decoding takes.
type Limits struct {
	// A larger Dictionary is refused. Of one that is larger than Held, only so much is kept,
	// which serves data that is short or does not refer back that far.
	Dictionary, Held int
	// Workers is how many goroutines may decode the blocks of a [File] ahead of its reader.
	Workers int
}

// A blockDecoder decodes one block after another in the same memory.
type blockDecoder struct {
	limits     Limits
	in         source
	header     blockHeader
	headerSize int64
	check      hash.Hash
	seen       record // packedSize is set at the block's end
	chunks     lzma2
}

// start reads a block's header, whose first byte has been taken.
func (d *blockDecoder) start(in io.Reader, first byte, check checkKind) (err error) {
	d.in, d.seen, d.headerSize = source{Reader: in, count: 1}, record{}, 4*(int64(first)+1)
	header := make([]byte, d.headerSize)
	header[0] = first
	if _, err := d.in.fill(header[1:]); err != nil {
		return err
	}
	end := len(header) - 4
	if first == indexMark || !hasCRC(header[:end], header[end:]) {
		return errHeader
	}
	d.header, err = parseBlockHeader(header[1:end])
	if err != nil {
		return err
	}
	if d.header.dictionary > int64(d.limits.Dictionary) {
		return fmt.Errorf("its dictionary is over the limit of %d MiB", d.limits.Dictionary>>20)
	}
	d.chunks.start(min(int(d.header.dictionary), d.limits.Held))
	d.check, err = check.newHash()
	return err
}

// next returns more contents, which are good until the next call. They may be
// empty, and may come with an error: [io.EOF] for a block that ended well.
func (d *blockDecoder) next() ([]byte, error) {
	piece, err := d.chunks.next(&d.in)
	if errors.Is(err, errData) && min(d.header.dictionary, d.seen.size) > int64(d.limits.Held) {
		err = fmt.Errorf("its dictionary of %d MiB does not fit in the memory limit; unpack it first", d.header.dictionary>>20)
	}
	ended := errors.Is(err, io.EOF)
	for _, f := range d.header.filters {
		piece = f.next(piece, ended)
	}
	d.seen.size += int64(len(piece))
	if d.check != nil {
		d.check.Write(piece)
	}
	if ended {
		err = d.finish()
	}
	return piece, err
}

func (d *blockDecoder) finish() error {
	if d.header.chunksSize != unstated && d.header.chunksSize != d.in.count-d.headerSize ||
		d.header.size != unstated && d.header.size != d.seen.size {
		return errData
	}
	var want []byte
	if d.check != nil {
		want = d.check.Sum(nil)
	}
	if len(want) <= 8 {
		slices.Reverse(want) // a CRC is stored low byte first
	}
	d.seen.packedSize = d.in.count + int64(len(want))
	if err := d.in.align(); err != nil {
		return err
	}
	stated, err := d.in.take(len(want))
	if err != nil {
		return err
	}
	if !bytes.Equal(stated, want) {
		return errCheck
	}
	return io.EOF
}
