package elffile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// maxMiniDebugInfo bounds both the inflated file and xz's dictionary.
const maxMiniDebugInfo = 128 << 20

// MiniDebugInfo returns the symbols-only file kept in .gnu_debugdata, or nil.
func (f *File) MiniDebugInfo() (*File, error) {
	packed := f.stored(f.Header.Section(".gnu_debugdata"))
	if packed == nil {
		return nil, nil
	}
	image, err := unxz(packed)
	if err != nil {
		return nil, fmt.Errorf(".gnu_debugdata does not inflate: %w", err)
	}
	mini, err := Parse(f.Path, image)
	if err != nil {
		return nil, fmt.Errorf(".gnu_debugdata: %w", err)
	}
	return mini, nil
}

func unxz(packed []byte) ([]byte, error) {
	if wantsHugeDictionary(packed) {
		return nil, fmt.Errorf("its dictionaries are over the limit of %d MiB", maxMiniDebugInfo>>20)
	}
	r, err := xz.ReaderConfig{SingleStream: true, DictCap: lzma.MinDictCap}.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	// xz is slow, and symbols shrink about tenfold.
	const smallSize, maxRatio = 8 << 20, 100
	limit := min(max(smallSize, maxRatio*int64(len(packed))), maxMiniDebugInfo)
	image, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(image)) > limit {
		return nil, fmt.Errorf("it is over the limit of %d bytes for its size", limit)
	}
	return image, err
}

// wantsHugeDictionary reports whether the xz block headers in packed ask for too
// much. The xz package would allocate up to 4 GiB for each block.
func wantsHugeDictionary(packed []byte) bool {
	const lzma2, maxTotal = 0x21, 16 * maxMiniDebugInfo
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
		if total += size; err != nil || size > maxMiniDebugInfo || total > maxTotal {
			return true
		}
	}
	return false
}
