// Package msf reads the multi-stream file, which is the container of a PDB. Its
// streams are lists of blocks, and are viewed in place wherever the blocks adjoin.
package msf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

const magic = "Microsoft C/C++ MSF 7.00\r\n\x1aDS\x00\x00\x00"

// Offsets in the header.
const (
	blockSizeAt     = len(magic)
	blockCountAt    = blockSizeAt + 8
	directorySizeAt = blockCountAt + 4
	blockMapAt      = directorySizeAt + 8
)

const minBlockSize, maxBlockSize = 512, 64 << 10

// ErrCutShort means that the file lacks blocks that its header counts.
var ErrCutShort = errors.New("the file is cut short")

// A File is a set of numbered streams.
type File struct {
	data       []byte
	blockShift int
	sizes      []byte // of each stream
	blocks     []byte // the block numbers of all streams, one stream after another
	firstBlock []uint32
}

// Sniff reports whether data starts as a multi-stream file does.
func Sniff(data []byte) bool { return bytes.HasPrefix(data, []byte(magic)) }

func word(data []byte, at int) uint32 { return binary.LittleEndian.Uint32(data[at:]) }

// Open reads the directory of streams.
func Open(data []byte) (*File, error) {
	if !Sniff(data) {
		return nil, errors.New("not a multi-stream file")
	}
	if len(data) < minBlockSize {
		return nil, ErrCutShort
	}
	blockSize := word(data, blockSizeAt)
	if bits.OnesCount32(blockSize) != 1 || blockSize < minBlockSize || blockSize > maxBlockSize {
		return nil, fmt.Errorf("its block size of %d is not valid", blockSize)
	}
	if uint64(max(1, word(data, blockCountAt)))*uint64(blockSize) > uint64(len(data)) {
		return nil, ErrCutShort
	}
	f := &File{data: data, blockShift: bits.TrailingZeros32(blockSize)}

	// The header lists the blocks of a map, which lists those of the directory.
	size := word(data, directorySizeAt)
	blockMap, err := f.whole(data[blockMapAt:blockSize], 4*f.blocksFor(size))
	if err != nil {
		return nil, err
	}
	directory, err := f.whole(blockMap, size)
	if err != nil {
		return nil, err
	}
	return f, f.readDirectory(directory)
}

var errDirectory = errors.New("its directory of streams is damaged")

func (f *File) blocksFor(size uint32) uint32 {
	return uint32((uint64(size) + 1<<f.blockShift - 1) >> f.blockShift)
}

func (f *File) whole(blocks []byte, size uint32) ([]byte, error) {
	if uint64(size) > uint64(len(f.data)) || int(f.blocksFor(size)) > len(blocks)/4 {
		return nil, errDirectory
	}
	contents, ok := Stream{file: f, blocks: blocks, size: size}.View(0, size, nil)
	if !ok {
		return nil, errDirectory
	}
	return contents, nil
}

func (f *File) readDirectory(directory []byte) error {
	if len(directory) < 4 || uint64(word(directory, 0)) >= uint64(len(directory)/4) {
		return errDirectory
	}
	count := int(word(directory, 0))
	f.sizes, f.blocks = directory[4:4+4*count], directory[4+4*count:]
	f.firstBlock = make([]uint32, count)
	var next uint32
	for i := range count {
		f.firstBlock[i] = next
		next += f.blocksFor(f.sizeOf(i))
		// Streams share no blocks, so together they are no larger than the file.
		if int(next) > min(len(f.blocks)/4, len(f.data)>>f.blockShift) {
			return errDirectory
		}
	}
	return nil
}

func (f *File) sizeOf(stream int) uint32 {
	const deleted = 0xffffffff
	size := word(f.sizes, 4*stream)
	if size == deleted {
		return 0
	}
	return size
}

// A Number stands for a stream of a file.
type Number uint16

const none Number = 0xffff

// Stream returns a stream, which is empty if the file has none of that number.
func (f *File) Stream(n Number) Stream {
	if n == none || int(n) >= len(f.firstBlock) {
		return Stream{}
	}
	return Stream{file: f, blocks: f.blocks[4*f.firstBlock[n]:], size: f.sizeOf(int(n))}
}
