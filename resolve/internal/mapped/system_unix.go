//go:build unix

package mapped

import (
	"io/fs"
	"os"
	"reflect"
	"syscall"

	"golang.org/x/sys/unix"
)

const nonBlocking = unix.O_NONBLOCK | unix.O_NOCTTY

func mapFile(f *os.File, start int64, size int) ([]byte, error) {
	return unix.Mmap(int(f.Fd()), start, size, unix.PROT_READ, unix.MAP_PRIVATE)
}

func unmap(mapping []byte) {
	_ = unix.Munmap(mapping) // fails only for an empty slice
}

// Evict lets part of a [File]'s data leave this process's memory. It stays readable.
func Evict(data []byte) {
	page := os.Getpagesize()
	skip := int(-reflect.ValueOf(data).Pointer() & uintptr(page-1))
	if whole := (len(data) - skip) &^ (page - 1); whole > 0 {
		_ = unix.Madvise(data[skip:skip+whole], unix.MADV_DONTNEED) // only advice
	}
}

// Owner returns the user ID of a file's owner.
func Owner(info fs.FileInfo) int { return int(info.Sys().(*syscall.Stat_t).Uid) }

func changeTime(path string) int64 {
	var info unix.Stat_t
	_ = unix.Stat(path, &info) // a file that is gone has time zero
	return info.Ctim.Nano()
}
