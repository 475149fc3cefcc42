// Package xz decodes the xz format, as a stream or in any order. Memory grows
// with the output, never with the sizes that a file claims.
//
// It is here because github.com/ulikunitz/xz takes twice as long, cannot seek,
// and allocates whatever dictionary a header asks for. In seconds of user CPU
// time on amd64, for the payloads of Debian 12's packages:
//
//	                            this   ulikunitz   xz 5.4.1
//	ceph-osd, 57 MiB            1.8    3.5         1.6
//	ceph-osd-dbg, first 24 MiB  1.3    2.4         1.2
package xz

import (
	"errors"
	"hash/maphash"
	"io"
)

// A Reader decodes xz data in order. It hands over each chunk before it reads another.
type Reader struct {
	in      source
	block   blockDecoder
	check   checkKind
	records tally
	step    func() error // reads the next part of the format
	piece   []byte
	err     error
}

// A tally compares lists of records without keeping them.
type tally struct {
	seed         maphash.Seed
	seen, listed uint64
}

func (t *tally) add(sum *uint64, r record) {
	*sum = maphash.Comparable(t.seed, [3]uint64{*sum, uint64(r.packedSize), uint64(r.size)})
}

// NewReader returns the contents of all the streams in packed, which should be
// buffered. Data that is cut short ends in [io.ErrUnexpectedEOF].
func NewReader(packed io.Reader, limits Limits) *Reader {
	r := &Reader{in: source{Reader: packed}}
	r.block.limits = limits
	r.step = func() error { return r.startStream(nil) }
	return r
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.piece) == 0 && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		r.err = r.step()
	}
	n := copy(p, r.piece)
	r.piece = r.piece[n:]
	return n, nil
}

// startStream reads a header, of which start has been taken.
func (r *Reader) startStream(start []byte) (err error) {
	var header [headerSize]byte
	taken := copy(header[:], start)
	if _, err := r.in.fill(header[taken:]); err != nil {
		return err
	}
	r.records, r.step = tally{seed: maphash.MakeSeed()}, r.startBlock
	r.check, err = parseHeader(header[:])
	return err
}

func (r *Reader) startBlock() error {
	first, err := r.in.ReadByte()
	if err != nil {
		return err
	}
	if first == indexMark {
		return r.endStream()
	}
	r.step = r.continueBlock
	return r.block.start(r.in.Reader, first, r.check)
}

func (r *Reader) continueBlock() (err error) {
	r.piece, err = r.block.next()
	if !errors.Is(err, io.EOF) {
		return err
	}
	r.records.add(&r.records.seen, r.block.seen)
	r.step = r.startBlock
	return nil
}

func (r *Reader) endStream() error {
	indexSize, err := readIndex(r.in.Reader, func(listed record) error {
		r.records.add(&r.records.listed, listed)
		return nil
	})
	if err != nil {
		return err
	}
	data, err := r.in.take(footerSize)
	if err != nil {
		return err
	}
	stated, ok := parseFooter(data)
	if !ok || stated != (footer{indexSize, r.check}) || r.records.seen != r.records.listed {
		return errIndex
	}
	r.step = r.skipPadding
	return nil
}

// skipPadding is the one place where the data may end.
func (r *Reader) skipPadding() error {
	word := r.in.scratch[:4]
	if _, err := io.ReadFull(r.in.Reader, word); err != nil || isZeros(word) {
		return err
	}
	return r.startStream(word)
}
