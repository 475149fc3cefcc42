package xz

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
)

// maxBlocks bounds the memory that indexes take, to about 10 MiB.
const maxBlocks = 1 << 18

// A block is a record, with its place in the packed file and in the contents.
type block struct {
	record
	packedStart, start int64
	check              checkKind
}

func (b block) end() int64 { return b.start + b.size }

func (r record) paddedSize() int64 { return (r.packedSize + 3) &^ 3 }

// listBlocks reads the index of each stream, from the last to the first.
func listBlocks(packed *io.SectionReader) ([]block, error) {
	var blocks []block
	for end := packed.Size(); ; {
		stream, start, err := listStream(packed, end, maxBlocks-len(blocks))
		if err != nil {
			return nil, err
		}
		slices.Reverse(stream)
		blocks = append(blocks, stream...)
		if start == 0 {
			break
		}
		end = start
	}
	slices.Reverse(blocks)
	var size int64
	for i := range blocks {
		if blocks[i].size > math.MaxInt64-size {
			return nil, errIndex
		}
		blocks[i].start = size
		size += blocks[i].size
	}
	return blocks, nil
}

// listStream returns the blocks of the last stream before end, and where it starts.
func listStream(packed *io.SectionReader, end int64, most int) (blocks []block, start int64, err error) {
	foot, footerStart, err := findFooter(packed, end)
	if err != nil {
		return nil, 0, err
	}
	indexStart := footerStart - foot.indexSize
	if indexStart < headerSize {
		return nil, 0, errIndex
	}
	index := bufio.NewReader(io.NewSectionReader(packed, indexStart, foot.indexSize))
	if mark, err := index.ReadByte(); err != nil || mark != indexMark {
		return nil, 0, errIndex
	}
	length := int64(headerSize)
	indexSize, err := readIndex(index, func(r record) error {
		if len(blocks) == most {
			return fmt.Errorf("its blocks are over the limit of %d", maxBlocks)
		}
		if r.packedSize == 0 || r.packedSize > indexStart-length {
			return errIndex
		}
		blocks = append(blocks, block{record: r, packedStart: length, check: foot.check})
		length += r.paddedSize()
		return nil
	})
	if err != nil {
		return nil, 0, err
	}
	start = indexStart - length
	header, err := readAt(packed, start, headerSize)
	if err != nil {
		return nil, 0, err
	}
	if check, err := parseHeader(header); err != nil || foot != (footer{indexSize, check}) {
		return nil, 0, errIndex
	}
	for i := range blocks {
		blocks[i].packedStart += start
	}
	return blocks, start, nil
}

// findFooter looks back from end, past any padding.
func findFooter(packed *io.SectionReader, end int64) (_ footer, start int64, err error) {
	const step = 4096
	for rest := 0; rest == 0 && end > 0; {
		size := min(end, step)
		tail, err := readAt(packed, end-size, size)
		if err != nil {
			return footer{}, 0, err
		}
		rest = len(bytes.TrimRight(tail, "\x00"))
		end -= size - int64(rest)
	}
	if end < headerSize+footerSize || end%4 != 0 || packed.Size()%4 != 0 {
		return footer{}, 0, io.ErrUnexpectedEOF
	}
	data, err := readAt(packed, end-footerSize, footerSize)
	if err != nil {
		return footer{}, 0, err
	}
	foot, ok := parseFooter(data)
	if !ok {
		return footer{}, 0, io.ErrUnexpectedEOF
	}
	return foot, end - footerSize, nil
}

func readAt(packed io.ReaderAt, start, size int64) ([]byte, error) {
	data := make([]byte, size)
	in := source{Reader: io.NewSectionReader(packed, start, size)}
	_, err := in.fill(data)
	return data, err
}
