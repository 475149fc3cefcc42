package unpack

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

func openXZ(packed []byte) (io.ReadCloser, error) {
	if wantsHugeDictionary(packed) {
		return nil, fmt.Errorf("its dictionaries are over the limit of %d MiB", maxWindow>>20)
	}
	r, err := xz.ReaderConfig{SingleStream: true, DictCap: lzma.MinDictCap}.NewReader(bytes.NewReader(packed))
	return io.NopCloser(r), err
}

// wantsHugeDictionary reports whether the xz block headers in packed ask for too
// much. The xz package would allocate up to 4 GiB for each block.
func wantsHugeDictionary(packed []byte) bool {
	const lzma2, maxTotal = 0x21, 16 * maxWindow
	var total int64
	// Headers are aligned to four bytes and end in their CRC.
	for at := 0; at+12 <= len(packed); at += 4 {
		end := at + int(packed[at])*4
		if end == at || end+4 > len(packed) || packed[at+1]&0x3f != 0 ||
			crc32.ChecksumIEEE(packed[at:end]) != binary.LittleEndian.Uint32(packed[end:]) {
			continue
		}
		// The filter's one property comes last, before the padding.
		fields := bytes.TrimRight(packed[at:end], "\x00")
		if bytes.IndexByte(fields, lzma2) < 0 {
			continue
		}
		size, err := lzma.DecodeDictCap(fields[len(fields)-1])
		total += size
		if err != nil || size > maxWindow || total > maxTotal {
			return true
		}
	}
	return false
}
