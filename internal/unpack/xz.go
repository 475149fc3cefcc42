package unpack

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"
)

// The xz package would allocate up to 4 GiB for each block.
const (
	// maxDictionaries bounds those of all blocks together.
	maxDictionaries = 16 * maxWindow
	// dictionaryPerByte raises that for each byte of a stream, which has no end in sight.
	dictionaryPerByte = 16 << 10
)

// dictionaries is the size of all that an xz file has asked for.
type dictionaries int64

// add counts the blocks whose headers start in packed[:starts], and fails if they ask for too much.
func (d *dictionaries) add(packed []byte, starts int, most int64) error {
	const lzma2 = 0x21
	// Headers are aligned to four bytes and end in their CRC.
	for at := 0; at < starts && at+12 <= len(packed); at += 4 {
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
		*d += dictionaries(size)
		if err != nil || size > maxWindow || int64(*d) > most {
			return fmt.Errorf("its dictionaries are over the limit of %d MiB", maxWindow>>20)
		}
	}
	return nil
}

func streamXZ(in *bufio.Reader) (io.Reader, error) {
	guard := &xzGuard{in: in}
	contents, err := xz.ReaderConfig{DictCap: lzma.MinDictCap}.NewReader(guard)
	return &xzReader{contents, guard}, err
}

// An xzReader notices a file that is cut between blocks, as the xz package does not.
type xzReader struct {
	contents io.Reader
	guard    *xzGuard
}

func (r *xzReader) Read(p []byte) (int, error) {
	n, err := r.contents.Read(p)
	if errors.Is(err, io.EOF) && !r.guard.afterFooter {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// An xzGuard looks at packed bytes before the xz package gets them.
type xzGuard struct {
	in          *bufio.Reader
	cleared     int // bytes ahead that have been looked at
	total       int64
	asked       dictionaries
	afterFooter bool
}

func (g *xzGuard) Read(p []byte) (int, error) {
	if g.cleared == 0 {
		if err := g.lookAhead(); err != nil {
			return 0, err
		}
	}
	n, err := g.in.Read(p[:min(len(p), g.cleared)])
	g.cleared -= n
	return n, err
}

func (g *xzGuard) lookAhead() error {
	const window, longestHeader = 4096, 1024
	ahead, err := g.in.Peek(window)
	if len(ahead) == 0 {
		return err
	}
	starts := len(ahead)
	if err == nil {
		starts -= longestHeader
	}
	g.total += int64(starts)
	if err := g.asked.add(ahead, starts, maxDictionaries+dictionaryPerByte*g.total); err != nil {
		return err
	}
	if unpadded := bytes.TrimRight(ahead[:starts], "\x00"); len(unpadded) > 0 {
		g.afterFooter = bytes.HasSuffix(unpadded, []byte("YZ"))
	}
	g.cleared = starts
	return nil
}
