package cache

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash"
	"hash/crc32"
	"io"
	"os"
	"time"

	"btfilt/internal/patherr"
	"btfilt/resolve/internal/mapped"
)

// A Copy is an open file that starts with Size unpacked bytes, so that it can be
// mapped like the original. In the cache, these follow:
//
//	magic | key (32 bytes) | CRC-32C (4)
type Copy struct {
	File *os.File
	Size int64

	leftover string // a temporary file that could not be removed while it was open
}

// Close leaves mappings of the file valid.
func (c *Copy) Close() {
	c.File.Close()
	if c.leftover != "" {
		os.Remove(c.leftover)
	}
}

// Copy returns the bytes that s keeps, which come from open the first time. Where the
// cache cannot take them, it calls open once more, and uses a temporary file.
func (s Slot) Copy(open func() (io.Reader, error)) (*Copy, error) {
	if s.Enabled() {
		if kept := s.loadCopy(); kept != nil {
			return kept, nil
		}
		kept, err := s.saveCopy(open)
		if !errors.As(err, new(writeError)) {
			return kept, err
		}
	}
	return temporaryCopy(open)
}

// A writeError is a fault of the disk, and not of what was to be copied.
type writeError struct{ error }

// stamp is the fraction of a second in the time of every copy that is known to be
// whole. Any other writer leaves another, which spares summing a large file on each use.
const stamp = 314159 * time.Microsecond

func (s Slot) markUsed() {
	now := time.Now().Truncate(time.Second).Add(stamp)
	_ = os.Chtimes(s.path(), now, now) // without it, the next run sums the file
}

func (s Slot) trailer(sum hash.Hash32) []byte {
	return binary.LittleEndian.AppendUint32(append([]byte(magic), s.key[:]...), sum.Sum32())
}

func newSum() hash.Hash32 { return crc32.New(crc32.MakeTable(crc32.Castagnoli)) }

func (s Slot) loadCopy() *Copy {
	file, info, err := mapped.OpenRegular(s.path())
	if err != nil {
		return nil
	}
	kept := &Copy{File: file, Size: info.Size() - int64(headerSize)}
	const quickToSum = 16 << 20
	isStamped := kept.Size > quickToSum && time.Duration(info.ModTime().Nanosecond()) == stamp
	if mapped.Owner(info) != os.Geteuid() || !s.isWhole(kept, isStamped) {
		kept.Close()
		return nil
	}
	s.markUsed()
	return kept
}

func (s Slot) isWhole(kept *Copy, isStamped bool) bool {
	trailer := make([]byte, headerSize)
	if _, err := kept.File.ReadAt(trailer, kept.Size); err != nil {
		return false
	}
	sum := newSum()
	if isStamped {
		return bytes.HasPrefix(trailer, s.trailer(sum)[:headerSize-sum.Size()])
	}
	_, err := io.Copy(sum, io.NewSectionReader(kept.File, 0, kept.Size))
	return err == nil && bytes.Equal(trailer, s.trailer(sum))
}

func (s Slot) saveCopy(open func() (io.Reader, error)) (*Copy, error) {
	file, err := s.create()
	if err != nil {
		return nil, writeError{err}
	}
	defer os.Remove(file.Name())
	defer file.Close()
	sum := newSum()
	if _, err := fill(io.MultiWriter(file, sum), open); err != nil {
		return nil, err
	}
	_, err = file.Write(s.trailer(sum))
	if err := errors.Join(err, file.Close()); err != nil {
		return nil, writeError{err}
	}
	if err := os.Rename(file.Name(), s.path()); err != nil {
		return nil, writeError{err}
	}
	s.markUsed()
	kept := s.loadCopy()
	if kept == nil {
		return nil, writeError{os.ErrNotExist} // another run has evicted it
	}
	s.makeRoom()
	return kept, nil
}

func temporaryCopy(open func() (io.Reader, error)) (*Copy, error) {
	file, err := os.CreateTemp("", "btfilt-*")
	if err != nil {
		return nil, errNoRoom(err)
	}
	made := &Copy{File: file}
	// Where an open file can be removed, not even a signal leaves it behind.
	if os.Remove(file.Name()) != nil {
		made.leftover = file.Name()
	}
	made.Size, err = fill(file, open)
	if failure, isOurs := errors.AsType[writeError](err); isOurs {
		err = errNoRoom(failure.error)
	}
	if err != nil {
		made.Close()
		return nil, err
	}
	return made, nil
}

func errNoRoom(err error) error {
	return fmt.Errorf("cannot be unpacked into %s: %w", os.TempDir(), patherr.Cause(err))
}

func fill(to io.Writer, open func() (io.Reader, error)) (int64, error) {
	from, err := open()
	if err != nil {
		return 0, err
	}
	return io.CopyBuffer(blamed{to}, from, make([]byte, 256<<10))
}

// blamed marks its errors as [writeError].
type blamed struct{ to io.Writer }

func (b blamed) Write(p []byte) (int, error) {
	n, err := b.to.Write(p)
	if err != nil {
		return n, writeError{err}
	}
	return n, nil
}
