package container

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"btfilt/internal/logpath"
)

type folder struct {
	path string // empty for this machine's root

	mu      sync.Mutex
	tree    map[string][]string // paths in the folder, by keysOf
	indexed time.Time
	cost    time.Duration
}

// Folder returns a folder, which need not exist.
func Folder(name string) Container { return &folder{path: name} }

// Host returns this machine, where a relative name starts at the working folder.
func Host() Container { return &folder{} }

func (f *folder) At(name string) []Blob { return []Blob{f.at(name)} }

func (f *folder) at(name string) Blob {
	const maxLinks = 40
	if f.path == "" && logpath.IsShare(name) && filepath.VolumeName(name) != "" {
		return File("") // a log must not make Windows call a server
	}
	if f.path == "" {
		return File(name)
	}
	reached := "/"
	rest := filepath.ToSlash(logpath.FromRoot(name))
	for links := 0; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := path.Join(reached, step)
		target, err := os.Readlink(f.below(next).Path())
		if errors.Is(err, fs.ErrNotExist) {
			return f.below(path.Join(next, path.Clean("/"+rest)))
		}
		if err != nil || next == "/" {
			reached = next
			continue
		}
		links++
		if links > maxLinks {
			return File(f.path) // which is no file
		}
		rest = filepath.ToSlash(target) + "/" + rest
		if path.IsAbs(rest) {
			reached = "/"
		}
	}
	return f.below(reached)
}

func (f *folder) Below(name string) []Blob { return []Blob{f.below(name)} }

func (f *folder) below(name string) Blob {
	return File(filepath.Join(f.path, filepath.FromSlash(name)))
}

func (f *folder) NameOf(blobPath string) (string, bool) {
	inside, err := filepath.Rel(f.path, blobPath)
	if err != nil || !filepath.IsLocal(inside) {
		return "", false
	}
	return path.Join("/", filepath.ToSlash(inside)), true
}

func (f *folder) Search(name string) (blobs []Blob) {
	for _, found := range f.under(indexKey(name)) {
		if Means(name, found) {
			blobs = append(blobs, f.at(found))
		}
	}
	return blobs
}

func (f *folder) OfKind(kind Kind) (blobs []Blob) {
	for _, found := range f.under(string(kind)) {
		blobs = append(blobs, f.at(found))
	}
	return blobs
}

// under returns the names that are indexed under a key.
func (f *folder) under(key string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.tree == nil {
		f.index()
	}
	return f.tree[key]
}

func (f *folder) isExpired() bool { return f.tree == nil }

func (f *folder) index() {
	const maxEntries = 2_000_000
	start := time.Now()
	entries := 0
	f.tree = map[string][]string{}
	// What cannot be read is left out.
	_ = fs.WalkDir(os.DirFS(f.path), ".", func(name string, entry fs.DirEntry, _ error) error {
		entries++
		switch {
		case entries > maxEntries:
			return fs.SkipAll
		case entry == nil:
		case !entry.IsDir():
			for _, key := range keysOf(name) {
				f.tree[key] = append(f.tree[key], name)
			}
			if path.Ext(name) == "" {
				f.tree[string(Plain)] = append(f.tree[string(Plain)], name)
			}
		case name == "proc" || name == "sys" || entry.Name() == ".git" || entry.Name() == ".build-id":
			return fs.SkipDir
		}
		return nil
	})
	f.indexed = time.Now()
	f.cost = time.Since(start)
}

// Expire spends at most about 1% of a long run's time on indexing again.
func (f *folder) Expire(now bool) {
	if now || time.Since(f.indexed) > 100*f.cost {
		f.tree = nil
	}
}
