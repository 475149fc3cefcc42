package xz

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// A source is packed data that must go on: its end is [io.ErrUnexpectedEOF].
// It reads no more than it is asked for, so it never waits on a pipe in vain.
type source struct {
	io.Reader
	count   int64
	scratch [64]byte
}

func (s *source) fill(p []byte) (int, error) {
	n, err := io.ReadFull(s.Reader, p)
	s.count += int64(n)
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// take returns a few bytes, which are good until the next call.
func (s *source) take(size int) ([]byte, error) {
	_, err := s.fill(s.scratch[:size])
	return s.scratch[:size], err
}

func (s *source) ReadByte() (byte, error) {
	b, err := s.take(1)
	return b[0], err
}

// number reads a size or a count: up to 63 bits, in as few groups of seven as will do.
func (s *source) number() (n int64, err error) {
	for shift := 0; shift < 63; shift += 7 {
		b, err := s.ReadByte()
		if err != nil {
			return 0, err
		}
		if b == 0 && shift > 0 {
			break
		}
		n |= int64(b&0x7f) << shift
		if b < 0x80 {
			return n, nil
		}
	}
	return 0, errData
}

// align reads the zeros up to a multiple of four bytes.
func (s *source) align() error {
	padding, err := s.take(int(-s.count & 3))
	if err == nil && !isZeros(padding) {
		return errData
	}
	return err
}

func isZeros(data []byte) bool {
	for _, b := range data {
		if b != 0 {
			return false
		}
	}
	return true
}

func hasCRC(data, stated []byte) bool {
	return crc32.ChecksumIEEE(data) == binary.LittleEndian.Uint32(stated)
}
