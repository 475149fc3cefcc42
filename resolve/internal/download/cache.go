package download

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"
)

// defaultMissSeconds is how long a miss is believed, unless the cache's file
// cache_miss_s says otherwise.
const defaultMissSeconds = 600

// A cache keeps each file under its key. As for elfutils, an empty file
// records a miss. Other processes use it at the same time, so a file appears
// whole or not at all, and none is removed.
type cache struct {
	root   string // empty if the environment names no place
	noRoot error  // what to say then
	report *reporter

	mutex sync.Mutex
	spare string // a temporary root, made when the real one cannot be written
}

func (f *File) pathUnder(root string) string { return filepath.Join(root, filepath.FromSlash(f.Key)) }

// copies returns the paths that claim to hold f.
func (c *cache) copies(f *File) []string {
	c.mutex.Lock()
	roots := []string{c.root, c.spare}
	c.mutex.Unlock()

	var paths []string
	for _, root := range roots {
		if info, ok := stat(root, f); ok && info.Size() > 0 {
			paths = append(paths, f.pathUnder(root))
		}
	}
	return paths
}

func stat(root string, f *File) (info fs.FileInfo, ok bool) {
	if root == "" {
		return nil, false
	}
	info, err := os.Stat(f.pathUnder(root))
	return info, err == nil && info.Mode().IsRegular()
}

// markUsed sets the access time, by which elfutils chooses files to delete.
func markUsed(path string) {
	_ = os.Chtimes(path, time.Now(), time.Time{}) // a read-only cache still serves
}

func (c *cache) missedLately(f *File) bool {
	info, ok := stat(c.root, f)
	if !ok || info.Size() > 0 {
		return false
	}
	limit := defaultMissSeconds
	if text, err := os.ReadFile(filepath.Join(c.root, "cache_miss_s")); err == nil {
		if n, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
			limit = n
		}
	}
	return time.Since(info.ModTime()).Abs().Seconds() < float64(limit)
}

// recordMiss never replaces a file, which another process may just have
// fetched. If it fails, the servers are merely asked again.
func (c *cache) recordMiss(f *File) {
	path := f.pathUnder(c.root)
	if c.root == "" || os.MkdirAll(filepath.Dir(path), 0o700) != nil {
		return
	}
	if marker, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		marker.Close()
	} else if info, ok := stat(c.root, f); ok && info.Size() == 0 {
		_ = os.Chtimes(path, time.Now(), time.Now())
	}
}

// create opens a temporary file in the folder where f belongs.
func (c *cache) create(f *File) (*os.File, error) {
	temp, cacheErr := c.createUnder(c.root, f)
	if cacheErr == nil {
		return temp, nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.spare == "" {
		spare, err := os.MkdirTemp("", "btfilt-download-")
		if err != nil {
			return nil, errors.Join(cacheErr, err)
		}
		c.spare = spare
		c.report.notice("downloads will not be kept: %v", cacheErr)
	}
	return c.createUnder(c.spare, f)
}

func (c *cache) createUnder(root string, f *File) (*os.File, error) {
	if root == "" {
		return nil, c.noRoot
	}
	dir, name := filepath.Split(f.pathUnder(root))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, name+".*")
}

// publish gives a file from create its lasting name.
func publish(temp string, f *File) (path string, err error) {
	if runtime.GOOS != "windows" { // where a read-only file cannot be replaced
		_ = os.Chmod(temp, 0o400) // some file systems have no modes
	}
	path = filepath.Join(filepath.Dir(temp), filepath.Base(f.Key))
	if err := os.Rename(temp, path); err != nil {
		return "", err
	}
	return path, nil
}

func (c *cache) removeSpare() error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	spare := c.spare
	c.spare = ""
	return os.RemoveAll(spare)
}
