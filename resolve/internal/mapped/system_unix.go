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

// Reserve returns zeroed memory that costs nothing until it is written. Unlike
// make, it fails with an error, and the garbage collector does not count it.
func Reserve(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// Release gives back what [Reserve] returned.
func Release(memory []byte) {
	_ = unix.Munmap(memory) // fails only for an empty slice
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
