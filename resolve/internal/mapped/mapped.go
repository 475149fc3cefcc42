// Package mapped gives read-only access to untrusted files through memory.
// It opens only regular files, never blocks on one, and holds no descriptor.
package mapped

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"runtime/debug"

	"btfilt/internal/patherr"
)

// ErrNotRegular is returned for a folder, FIFO, socket or device.
var ErrNotRegular = errors.New("not a regular file")

// A File is a file's contents. Code that reads Data must run under [Guard].
type File struct {
	Path string
	Data []byte
	Info fs.FileInfo
	// Touched is the time of the last change to the contents or attributes, which
	// no tool can set back. It is zero on Windows.
	Touched int64
	// Unpacked is set if Data is not the file's own bytes, but what they decompress to.
	Unpacked bool
	// Modified is when the contents were written, in seconds since 1970.
	Modified int64

	whole *File // that this is a part of, if any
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
	file := &File{Path: path, Info: info, Touched: changeTime(path), Modified: info.ModTime().Unix()}
	if info.Size() > math.MaxInt {
		return nil, errors.New("too large for this machine")
	}
	if info.Size() > 0 {
		file.Data, err = mapFile(f, int(info.Size()))
		if err != nil {
			return nil, fmt.Errorf("cannot be mapped: %w", err)
		}
	}
	return file, nil
}

// OnDisk is false for contents that were made in memory.
func (f *File) OnDisk() bool { return f.Info != nil && !f.Unpacked }

// Unpack puts the contents of a compressed file in the place of its bytes.
func (f *File) Unpack(contents []byte) {
	f.Close()
	f.Data, f.Unpacked = contents, true
}

// Changed reports whether the path now holds other contents. A file that was
// only removed is unchanged: the mapping keeps it alive.
func (f *File) Changed() bool {
	now, err := os.Stat(f.Path)
	return err == nil && (!os.SameFile(now, f.Info) || now.Size() != f.Info.Size() ||
		!now.ModTime().Equal(f.Info.ModTime()) || changeTime(f.Path) != f.Touched)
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
	} else if !f.Unpacked {
		Release(f.Data)
	}
	f.Data = nil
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
			err = errors.New("the file changed while it was being read")
		default:
			err = fmt.Errorf("%w: %v", ErrPanic, trouble)
		}
	}()
	return read()
}

// ErrPanic marks a panic that [Guard] caught. It is always a bug.
var ErrPanic = errors.New("internal error (a bug in btfilt)")
