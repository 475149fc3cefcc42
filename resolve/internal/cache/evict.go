package cache

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	maxTotalSize = 4 << 30
	maxAge       = 30 * 24 * time.Hour

	// suffix marks our files; nothing else in the folder is ever removed.
	suffix = ".btfilt-cache"
)

func (s Slot) makeRoom() { evict(s.dir, maxTotalSize, time.Now().Add(-maxAge)) }

// evict removes entries last used before oldest, and then the least recently
// used until the rest fit in budget bytes.
func evict(dir string, budget int64, oldest time.Time) {
	listing, _ := os.ReadDir(dir)
	var entries []fs.FileInfo
	for _, file := range listing {
		if info, err := file.Info(); err == nil && strings.HasSuffix(file.Name(), suffix) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, entry := range entries {
		if entry.Size() > budget || entry.ModTime().Before(oldest) {
			os.Remove(filepath.Join(dir, entry.Name()))
		} else {
			budget -= entry.Size()
		}
	}
}
