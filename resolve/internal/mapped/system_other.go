//go:build !unix

package mapped

import (
	"io/fs"
	"os"
)

const nonBlocking = 0

// mapFile reads the file whole: on Windows a mapping would stop a build from
// replacing it.
func mapFile(f *os.File, start int64, size int) ([]byte, error) {
	data := make([]byte, size)
	_, err := f.ReadAt(data, start)
	return data, err
}

func unmap([]byte) {}

// Evict does nothing here.
func Evict([]byte) {}

// Owner returns -1, as os.Geteuid does where there are no user IDs.
func Owner(fs.FileInfo) int { return -1 }

func changeTime(string) int64 { return 0 }
