package xz

import (
	"io"
	"sort"
)

const (
	// longStretch is how much must be read in order before the next blocks are begun.
	longStretch = 2 << 20
	maxWorkers  = 4
)

// A File decodes xz data in any order, and passes over the blocks that are not
// wanted. A block's check is verified when its end is read. It is for one goroutine.
type File struct {
	packed  *io.SectionReader
	limits  Limits
	blocks  []block
	cursors map[int]*cursor // by block: the one being read, and those ahead of it
	spare   []*blockDecoder
	// The latest reads were of one stretch of the contents.
	stretchStart, stretchEnd int64
}

// Open reads the index. If there is none at the end, the error is [io.ErrUnexpectedEOF].
func Open(packed *io.SectionReader, limits Limits) (*File, error) {
	blocks, err := listBlocks(packed)
	if err != nil {
		return nil, err
	}
	return &File{packed: packed, limits: limits, blocks: blocks, cursors: map[int]*cursor{}}, nil
}

// ReadSome reads the contents at offset, which is not negative. As Read may, it can leave p part empty.
func (f *File) ReadSome(p []byte, offset int64) (int, error) {
	i := sort.Search(len(f.blocks), func(i int) bool { return f.blocks[i].end() > offset })
	if i == len(f.blocks) {
		return 0, io.EOF
	}
	last := min(i+maxWorkers, len(f.blocks)-1)
	for other := range f.cursors {
		if other < i || other > last {
			f.drop(other)
		}
	}
	if offset != f.stretchEnd {
		f.stretchStart = offset
	}
	c := f.takeOver(i, offset)
	if offset-f.stretchStart >= longStretch {
		f.workAhead(i+1, last)
	}
	piece, err := c.from(offset)
	n := copy(p, piece)
	f.stretchEnd = offset + int64(n)
	return n, err
}

// takeOver returns a cursor in block i that has not passed offset.
func (f *File) takeOver(i int, offset int64) *cursor {
	if c := f.cursors[i]; c != nil {
		c.stop()
		if !c.crashed && c.start <= offset {
			return c
		}
		f.drop(i)
	}
	return f.begin(i)
}

func (f *File) workAhead(first, last int) {
	for i := first; i <= last && i-first < f.limits.Workers; i++ {
		if f.cursors[i] == nil {
			f.begin(i).workAhead()
		}
	}
}

func (f *File) begin(i int) *cursor {
	if len(f.spare) == 0 {
		f.spare = append(f.spare, &blockDecoder{limits: f.limits})
	}
	decoder := f.spare[len(f.spare)-1]
	f.spare = f.spare[:len(f.spare)-1]
	f.cursors[i] = newCursor(f.packed, f.blocks[i], decoder)
	return f.cursors[i]
}

func (f *File) drop(i int) {
	f.cursors[i].stop()
	f.spare = append(f.spare, f.cursors[i].decoder)
	delete(f.cursors, i)
}

// Close returns once no goroutine reads the packed data.
func (f *File) Close() error {
	for i := range f.cursors {
		f.drop(i)
	}
	f.spare = nil
	return nil
}
