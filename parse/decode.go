package parse

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// Decode returns the text of a log that may be compressed with gzip or zstd,
// or saved as UTF-16. It streams, and waits for no more input than it needs to
// tell which.
func Decode(r io.Reader) (io.Reader, error) {
	const maxZstdWindow = 128 << 20
	in := bufio.NewReader(&finalReader{Reader: r})
	switch {
	case startsWith(in, "\x1f\x8b\x08"):
		text, err := gzip.NewReader(in)
		if err != nil {
			return nil, err
		}
		in = bufio.NewReader(&finalReader{Reader: &gzipReader{in: in, member: text}})
	case startsWith(in, "\x28\xb5\x2f\xfd"), startsWith(in, "\x50\x2a\x4d\x18"): // pzstd starts with a frame to skip
		text, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		if err != nil {
			return nil, err
		}
		in = bufio.NewReader(&finalReader{Reader: text})
	}
	switch {
	case startsWith(in, "\xff\xfe"), startsWith(in, "?\x00?\x00?\x00?\x00"):
		return &utf16Reader{in: in, order: binary.LittleEndian}, nil
	case startsWith(in, "\xfe\xff"), startsWith(in, "\x00?\x00?\x00?\x00?"):
		return &utf16Reader{in: in, order: binary.BigEndian}, nil
	}
	return in, nil
}

// startsWith looks a byte at a time. In magic, ? stands for any byte but zero.
func startsWith(in *bufio.Reader, magic string) bool {
	for i := range len(magic) {
		ahead, _ := in.Peek(i + 1)
		if len(ahead) <= i || ahead[i] != magic[i] && (magic[i] != '?' || ahead[i] == 0) {
			return false
		}
	}
	return true
}

// A finalReader reads no more after an error. Looking ahead would otherwise
// swallow one, and on a terminal ask for Ctrl-D again.
type finalReader struct {
	io.Reader
	err error
}

func (r *finalReader) Read(p []byte) (n int, err error) {
	if r.err == nil {
		n, r.err = r.Reader.Read(p)
	}
	return n, r.err
}

// A gzipReader hands over all of a member before it waits for another.
type gzipReader struct {
	in     *bufio.Reader
	member *gzip.Reader
	ended  bool
}

func (r *gzipReader) Read(p []byte) (n int, err error) {
	for n == 0 && err == nil && len(p) > 0 {
		if r.ended {
			if err := r.member.Reset(r.in); err != nil {
				return 0, err
			}
		}
		r.member.Multistream(false)
		n, err = r.member.Read(p)
		r.ended = errors.Is(err, io.EOF)
		if r.ended {
			err = nil
		}
	}
	return n, err
}

type utf16Reader struct {
	in      *bufio.Reader
	order   binary.ByteOrder
	text    bytes.Buffer
	started bool
}

func (r *utf16Reader) Read(p []byte) (int, error) {
	const byteOrderMark = 0xfeff
	for r.text.Len() == 0 || r.text.Len() < len(p) && r.in.Buffered() >= 4 {
		c, err := r.next()
		if err != nil {
			return 0, err
		}
		if r.started || c != byteOrderMark {
			r.text.WriteRune(c)
		}
		r.started = true
	}
	return r.text.Read(p)
}

func (r *utf16Reader) next() (rune, error) {
	unit, err := r.in.Peek(2)
	if len(unit) == 0 {
		return 0, err
	}
	c, size := utf8.RuneError, len(unit)
	if size == 2 {
		c = rune(r.order.Uint16(unit))
	}
	if utf16.IsSurrogate(c) {
		if pair, _ := r.in.Peek(4); len(pair) == 4 {
			c = utf16.DecodeRune(c, rune(r.order.Uint16(pair[2:])))
			if c != utf8.RuneError {
				size = 4
			}
		}
	}
	_, err = r.in.Discard(size)
	return c, err
}
