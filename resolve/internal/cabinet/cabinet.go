// Package cabinet unpacks the one-file cabinets in which symbol stores keep
// "shop.pdb" as "shop.pd_". Microsoft's [MS-CAB] and [MS-MCI] define the format.
package cabinet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/klauspost/compress/flate"
)

type header struct {
	Magic          [4]byte
	_              [3]uint32
	FilesAt        uint32
	_              [6]byte
	Folders, Files uint16
	Flags          uint16
	_              [2]uint16
}

// The flags of a header.
const hasPrevious, hasNext, hasReserves = 1, 2, 4

// reserves are the sizes of spare room, where a signature may go.
type reserves struct {
	InHeader          uint16
	InFolder, InBlock uint8
}

type folder struct {
	BlocksAt       uint32
	Blocks, Method uint16
}

// The methods of a folder.
const stored, mszip, quantum, lzx, methodMask = 0, 1, 2, 3, 0xf

type member struct{ Size, Offset uint32 }

type block struct {
	Checksum         uint32
	Packed, Unpacked uint16
}

// maxBlock is the most that a block unpacks to, and how far back it can refer.
const maxBlock = 32 << 10

var (
	errCutShort = errors.New("the cabinet is cut short")
	errDamaged  = errors.New("the cabinet is damaged")
)

// Sniff reports whether data starts as a cabinet does.
func Sniff(data []byte) bool { return bytes.HasPrefix(data, []byte("MSCF\x00\x00\x00\x00")) }

// decode reads a structure at an offset, and returns what follows it.
func decode[T any](data []byte, offset uint64) (value T, rest []byte, err error) {
	rest = data[min(offset, uint64(len(data))):]
	size, err := binary.Decode(rest, binary.LittleEndian, &value)
	if err != nil {
		return value, nil, errCutShort
	}
	return value, rest[size:], nil
}

// A Cabinet is one whose headers have been read.
type Cabinet struct {
	folder
	size, blockReserve int
	blocks             []byte
}

// Open reads the headers of a cabinet whose file has at most limit bytes.
func Open(data []byte, limit int) (*Cabinet, error) {
	h, rest, err := decode[header](data, 0)
	if err != nil {
		return nil, err
	}
	if h.Folders != 1 || h.Files != 1 || h.Flags&(hasPrevious|hasNext) != 0 {
		return nil, errors.New("the cabinet does not hold exactly one whole file")
	}
	var spare reserves
	if h.Flags&hasReserves != 0 {
		spare, rest, _ = decode[reserves](rest, 0) // if it is cut short, so is the folder
	}
	f, _, folderErr := decode[folder](rest, uint64(spare.InHeader))
	file, _, fileErr := decode[member](data, uint64(h.FilesAt))
	switch method := f.Method & methodMask; {
	case folderErr != nil || fileErr != nil || uint64(f.BlocksAt) > uint64(len(data)):
		return nil, errCutShort
	case method == lzx:
		return nil, errors.New("the cabinet uses LZX, which btfilt does not read: unpack it with cabextract or expand")
	case method == quantum:
		return nil, errors.New("the cabinet uses Quantum, which btfilt does not read: unpack it with cabextract")
	case method != stored && method != mszip, file.Offset != 0:
		return nil, errDamaged
	case uint64(file.Size) > uint64(limit):
		return nil, fmt.Errorf("the cabinet's file is over the limit of %d MiB", limit>>20)
	}
	return &Cabinet{folder: f, size: int(file.Size), blockReserve: int(spare.InBlock), blocks: data[f.BlocksAt:]}, nil
}

// Size returns that of the file, unpacked.
func (c *Cabinet) Size() uint64 { return uint64(c.size) }

// Head returns the first block of the file.
func (c *Cabinet) Head() ([]byte, error) { return c.unpack(min(c.size, 1)) }

// All returns the whole file.
func (c *Cabinet) All() ([]byte, error) {
	contents, err := c.unpack(c.size)
	if err != nil {
		return nil, err
	}
	return contents[:c.size], nil
}

// unpack reads blocks until it has at least size bytes.
func (c *Cabinet) unpack(size int) ([]byte, error) {
	const maxRatio = 1032 // of deflate, so that a small file cannot claim much memory
	contents := make([]byte, 0, min(uint64(size), maxRatio*uint64(len(c.blocks))))
	inflater := flate.NewReader(nil)
	for rest := c.blocks; len(contents) < size; {
		b, after, err := decode[block](rest, 0)
		end := c.blockReserve + int(b.Packed)
		if err != nil || end > len(after) {
			return nil, errCutShort
		}
		packed := after[c.blockReserve:end]
		rest = after[end:]
		if b.Unpacked == 0 || b.Unpacked > maxBlock || c.blockReserve == 0 && !b.sumsUp(packed) {
			return nil, errDamaged
		}
		if c.Method&methodMask == stored {
			contents = append(contents, packed...)
			continue
		}
		contents, err = inflate(contents, packed, int(b.Unpacked), inflater)
		if err != nil {
			return nil, errDamaged
		}
	}
	return contents, nil
}

// sumsUp checks a block's checksum, if it has one.
func (b block) sumsUp(packed []byte) bool {
	sum := uint32(b.Packed) | uint32(b.Unpacked)<<16
	for ; len(packed) >= 4; packed = packed[4:] {
		sum ^= binary.LittleEndian.Uint32(packed)
	}
	var tail uint32
	for _, next := range packed {
		tail = tail<<8 | uint32(next)
	}
	return b.Checksum == 0 || b.Checksum == sum^tail
}

// inflate appends a block, which is a deflate stream of its own that can refer to earlier ones.
func inflate(contents, packed []byte, size int, inflater io.Reader) ([]byte, error) {
	stream, marked := bytes.CutPrefix(packed, []byte("CK"))
	resetter, canReset := inflater.(flate.Resetter)
	if !marked || !canReset {
		return nil, errDamaged
	}
	start := len(contents)
	if err := resetter.Reset(bytes.NewReader(stream), contents[max(0, start-maxBlock):]); err != nil {
		return nil, err
	}
	contents = slices.Grow(contents, size)[:start+size]
	_, err := io.ReadFull(inflater, contents[start:])
	return contents, err
}
