package unpack

import (
	"bufio"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"

	"btfilt/internal/unpack/internal/xz"
)

// Buffer returns a reader that can look ahead in r, and that reads no more after
// an error. Looking ahead would otherwise swallow one, and on a terminal ask for
// Ctrl-D again.
func Buffer(r io.Reader) *bufio.Reader { return bufio.NewReader(&finalReader{Reader: r}) }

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

// Stream returns the contents of compressed data, however long they are. Data
// that is cut short ends in [io.ErrUnexpectedEOF].
func Stream(in *bufio.Reader) (io.Reader, error) {
	switch Peek(in).Name {
	case "gzip":
		member, err := gzip.NewReader(in)
		return &gzipReader{in: in, member: member}, err
	case "zstd":
		// It then starts no goroutine: only the caller's is guarded against a mapped file that shrinks.
		window := affordableWindow()
		contents, err := zstd.NewReader(in, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(uint64(window)))
		return zstdReader{contents, window}, err
	case "xz":
		return xz.NewReader(in, xzLimits()), nil
	case "bzip2":
		return bzip2.NewReader(in), nil
	}
	return nil, ErrPlain
}

// A zstdReader tells what "zstd --long=31" wrote from damage.
type zstdReader struct {
	io.Reader
	window int
}

func (r zstdReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	switch {
	case !errors.Is(err, zstd.ErrWindowSizeExceeded):
	case r.window < maxWindow:
		err = Unreadable(fmt.Sprintf("its zstd window is over the %d MiB that the memory limit leaves for one; unpack it first", r.window>>20))
	default:
		err = Unreadable(fmt.Sprintf("its zstd window is over the limit of %d MiB; unpack it first", maxWindow>>20))
	}
	return n, err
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
			if err := r.nextMember(); err != nil {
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

// nextMember allows for the zeros with which bsdtar pads what it writes to a pipe.
func (r *gzipReader) nextMember() error {
	if _, err := SkipZeros(r.in); err != nil {
		return err
	}
	return r.member.Reset(r.in)
}

// SkipZeros reads up to the next byte that is not zero, and returns how far that was.
func SkipZeros(in *bufio.Reader) (count int64, err error) {
	for {
		if _, err := in.Peek(1); err != nil {
			return count, err
		}
		ahead, _ := in.Peek(in.Buffered())
		zeros := 0
		for zeros < len(ahead) && ahead[zeros] == 0 {
			zeros++
		}
		count += int64(zeros)
		_, err = in.Discard(zeros)
		if zeros < len(ahead) {
			return count, err
		}
	}
}
