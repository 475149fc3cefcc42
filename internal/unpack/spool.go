package unpack

import (
	"io"
	"os"
	"sync/atomic"
)

// A meter counts the packed bytes that are read, which is what decompressing costs.
type meter struct {
	io.ReaderAt
	total atomic.Int64
}

func (m *meter) ReadAt(p []byte, offset int64) (int, error) {
	m.total.Add(int64(len(p)))
	return m.ReaderAt.ReadAt(p, offset)
}

// spooled keeps the start of some contents in a temporary file, for a caller that
// keeps going back: a profile can need a hundred libraries from one tar.gz.
type spooled struct {
	contents
	file       *os.File
	size, most int64
}

// spool returns from as it is if there is no place for the file.
func spool(from contents, most int64) contents {
	file, err := os.CreateTemp("", "btfilt-*")
	if err != nil {
		return from
	}
	_ = os.Remove(file.Name()) // where an open file cannot be removed, Close does it
	return &spooled{contents: from, file: file, most: most}
}

func (s *spooled) ReadSome(p []byte, offset int64) (int, error) {
	const pieceSize = 256 << 10
	var piece []byte
	for s.size <= offset && offset < s.most {
		if piece == nil {
			piece = make([]byte, pieceSize)
		}
		n, readErr := s.contents.ReadSome(piece, s.size)
		written, writeErr := s.file.WriteAt(piece[:n], s.size)
		s.size += int64(written)
		if readErr != nil || writeErr != nil {
			s.most = s.size // the rest is read as it was before
		}
	}
	if offset >= s.size {
		return s.contents.ReadSome(p, offset)
	}
	return s.file.ReadAt(p[:min(int64(len(p)), s.size-offset)], offset)
}

func (s *spooled) Close() error {
	s.file.Close()
	_ = os.Remove(s.file.Name())
	return s.contents.Close()
}
