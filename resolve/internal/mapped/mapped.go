// Package mapped gives read-only access to untrusted files through memory.
// It opens only regular files, never blocks on one, and holds no descriptor.
package mapped

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"runtime/debug"
	"syscall"

	"btfilt/internal/patherr"
)

// ErrNotRegular is returned for a folder, FIFO, socket or device.
var ErrNotRegular = errors.New("not a regular file")

// ErrNoMemory is returned for contents that there is no room to map or to hold.
var ErrNoMemory = errors.New("not enough memory")

// ErrChanged is returned for a file that was written to while it was in use.
var ErrChanged = errors.New("the file changed while it was being read")

// A File is a file's contents. Code that reads Data must run under [Guard].
type File struct {
	// Path names it in messages.
	Path string
	Data []byte
	// Version is that of the file on disk, or of the package that it came from.
	Version
	// Unpacked is set if Data is not the file's own bytes, but what they decompress to.
	Unpacked bool
	// Modified is when the contents were written, in seconds since 1970.
	Modified int64

	mapping []byte // around Data
	whole   *File  // that this is a part of, if any
}

// Part returns a stretch of Data as a file of its own. Closing it closes f.
func (f *File) Part(data []byte) *File {
	part := *f
	part.Data, part.whole = data, f
	return &part
}

// OpenRegular opens path for reading if it is a regular file.
func OpenRegular(path string) (*os.File, fs.FileInfo, error) {
	// Merely opening a device can have effects, so look first. Look again
	// afterwards, because the path can change in between.
	if _, err := regular(os.Stat(path)); err != nil {
		return nil, nil, err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|nonBlocking, 0)
	if err != nil {
		return nil, nil, patherr.Cause(err)
	}
	info, err := regular(f.Stat())
	if err != nil {
		f.Close()
		return nil, nil, err
	}
	return f, info, nil
}

func regular(info fs.FileInfo, err error) (fs.FileInfo, error) {
	if err == nil && !info.Mode().IsRegular() {
		return nil, ErrNotRegular
	}
	return info, patherr.Cause(err)
}

// Open maps the regular file at path. Files under /proc have size zero, so
// they come back empty and unread.
func Open(path string) (*File, error) {
	f, info, err := OpenRegular(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	file, err := Map(f, 0, info.Size())
	if err != nil {
		return nil, err
	}
	file.Path, file.Version, file.Modified = path, Version{path, info, changeTime(path)}, info.ModTime().Unix()
	return file, nil
}

// Map returns a stretch of an open file, with only its Data set.
func Map(f *os.File, start, size int64) (*File, error) {
	skipped := start % int64(os.Getpagesize())
	if size > math.MaxInt-skipped {
		return nil, errors.New("too large for this machine")
	}
	if size == 0 {
		return &File{}, nil
	}
	mapping, err := mapFile(f, start-skipped, int(skipped+size))
	if errors.Is(err, syscall.ENOMEM) {
		return nil, fmt.Errorf("%w to map its %d MiB", ErrNoMemory, size>>20)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be mapped: %w", err)
	}
	return &File{Data: mapping[skipped:], mapping: mapping}, nil
}

// ReadAt copies from Data under a guard of its own, and so serves any goroutine.
// What it has read does not stay in memory.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset < 0 || offset >= int64(len(f.Data)) {
		return 0, io.EOF
	}
	err = Guard(func() error {
		n = copy(p, f.Data[offset:])
		return nil
	})
	if f.OnDisk() {
		Evict(f.Data[offset:][:n])
	}
	if err == nil && n < len(p) {
		err = io.EOF
	}
	return n, err
}

// OnDisk is false for contents that were made in memory.
func (f *File) OnDisk() bool { return f.Info != nil && !f.Unpacked }

// Unpack puts the contents of a compressed file in the place of its bytes.
func (f *File) Unpack(contents []byte) {
	f.Close()
	f.Data, f.Unpacked = contents, true
}

// Replace puts a mapped copy of what a file decompresses to in the place of its bytes.
func (f *File) Replace(contents *File) {
	f.Close()
	f.Data, f.mapping = contents.Data, contents.mapping
}

// IsAt reports whether path leads to this file.
func (f *File) IsAt(path string) bool {
	now, err := os.Stat(path)
	return err == nil && os.SameFile(now, f.Info)
}

// Close invalidates Data.
func (f *File) Close() {
	if f.whole != nil {
		f.whole.Close()
	} else {
		unmap(f.mapping)
	}
	f.Data, f.mapping = nil, nil
}

// Guard runs read, and turns a fault in mapped memory into an error: that is
// how a file that was cut short under us shows. As a last resort it does the
// same for any other panic. It covers only the calling goroutine.
func Guard(read func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		recovered := recover()
		switch trouble := recovered.(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = ErrChanged
		default:
			err = fmt.Errorf("%w: %v", ErrPanic, trouble)
		}
	}()
	return read()
}

// ErrPanic marks a panic that [Guard] caught. It is always a bug.
var ErrPanic = errors.New("internal error (a bug in btfilt)")
