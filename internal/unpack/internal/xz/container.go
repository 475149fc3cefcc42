package xz

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"hash/crc64"
	"io"
)

// A file is streams, with zeros between them. A stream is a header, blocks, an index and a footer.
const (
	headerMagic            = "\xfd7zXZ\x00"
	footerMagic            = "YZ"
	headerSize, footerSize = 12, 12
	// indexMark starts an index, where a block would start with its header's size.
	indexMark = 0
)

var (
	errData   = errors.New("xz: the data is damaged")
	errHeader = errors.New("xz: a header is damaged")
	errIndex  = errors.New("xz: the index is damaged")
	errCheck  = errors.New("xz: the checksum is wrong")
)

// A checkKind is how a stream sums the contents of each block.
type checkKind uint16

// newHash returns nil if the stream has no checks.
func (k checkKind) newHash() (hash.Hash, error) {
	switch k {
	case 0:
		return nil, nil
	case 1:
		return crc32.NewIEEE(), nil
	case 4:
		return crc64.New(crc64.MakeTable(crc64.ECMA)), nil
	case 10:
		return sha256.New(), nil
	}
	return nil, fmt.Errorf("xz: checks of type %d are not supported", k)
}

func parseHeader(header []byte) (checkKind, error) {
	if string(header[:6]) != headerMagic || !hasCRC(header[6:8], header[8:]) {
		return 0, errHeader
	}
	return checkKind(binary.BigEndian.Uint16(header[6:])), nil
}

type footer struct {
	indexSize int64
	check     checkKind
}

func parseFooter(data []byte) (_ footer, ok bool) {
	return footer{
		indexSize: 4 * (int64(binary.LittleEndian.Uint32(data[4:])) + 1),
		check:     checkKind(binary.BigEndian.Uint16(data[8:])),
	}, string(data[10:]) == footerMagic && hasCRC(data[4:10], data)
}

// A record is what the index says of a block. packedSize leaves out the padding.
type record struct{ packedSize, size int64 }

// readIndex reads an index from after its mark, and returns its size.
func readIndex(r io.Reader, visit func(record) error) (int64, error) {
	sum := crc32.NewIEEE()
	sum.Write([]byte{indexMark})
	in := &source{Reader: io.TeeReader(r, sum), count: 1}
	count, err := in.number()
	if err != nil {
		return 0, err
	}
	for range count {
		packedSize, err := in.number()
		if err != nil {
			return 0, err
		}
		size, err := in.number()
		if err != nil {
			return 0, err
		}
		if err := visit(record{packedSize, size}); err != nil {
			return 0, err
		}
	}
	if err := in.align(); err != nil {
		return 0, err
	}
	want := sum.Sum32()
	stated, err := in.take(crc32.Size)
	if err == nil && binary.LittleEndian.Uint32(stated) != want {
		err = errIndex
	}
	return in.count, err
}
