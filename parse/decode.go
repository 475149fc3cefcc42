package parse

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"btfilt/internal/unpack"
)

// Decode returns the text of a log that may be compressed with gzip, zstd, xz or
// bzip2, or saved as UTF-16. It streams, and waits for no more input than it
// needs to tell which.
func Decode(r io.Reader) (io.Reader, error) {
	in := unpack.Buffer(r)
	if unpack.Peek(in).Class == unpack.Compressed {
		text, err := unpack.Stream(in)
		if err != nil {
			return nil, err
		}
		in = unpack.Buffer(text)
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
