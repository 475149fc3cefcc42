package elf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"btfilt/resolve/internal/image"
)

// maxMiniDebugInfo bounds both the inflated file and xz's dictionary.
const maxMiniDebugInfo = 128 << 20

// PackedSymbols reads the symbols-only file that is kept in .gnu_debugdata.
func (f *file) PackedSymbols() (tables []image.SymbolTable, full bool, err error) {
	packed := f.stored(f.header.Section(".gnu_debugdata"))
	if packed == nil {
		return nil, false, nil
	}
	data, err := unxz(packed)
	if err != nil {
		return nil, false, fmt.Errorf(".gnu_debugdata does not inflate: %w", err)
	}
	if !Sniff(data) {
		return nil, false, errors.New(".gnu_debugdata: not an ELF file")
	}
	mini := &file{data: data}
	if err := mini.parse(); err != nil {
		return nil, false, fmt.Errorf(".gnu_debugdata: %w", err)
	}
	return mini.SymbolTables(), mini.HasFullSymbols(), nil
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
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("it is over the limit of %d bytes for its size", limit)
	}
	return data, err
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
		total += size
		if err != nil || size > maxMiniDebugInfo || total > maxTotal {
			return true
		}
	}
	return false
}
