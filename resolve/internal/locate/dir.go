package locate

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

// A dir is a folder that can be a build-ID store, a sysroot and a build tree.
// The zero dir is this machine's root.
type dir struct {
	path string

	mu      sync.Mutex
	tree    map[string][]string // paths in the folder, by stem
	indexed time.Time
	cost    time.Duration
}

func newDir(name string) (*dir, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	if !info.IsDir() {
		return nil, errors.New("not a folder")
	}
	return &dir{path: name}, nil
}

// join returns where name leads if the folder is taken as the root: neither
// ".." nor a symbolic link leaves it.
func (d *dir) join(name string) string {
	const maxLinks = 40
	if d.path == "" {
		return name
	}
	reached, rest := "/", filepath.ToSlash(name)
	for links := 0; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := path.Join(reached, step)
		target, err := os.Readlink(d.below(next))
		if isAbsent(err) {
			return d.below(path.Join(next, path.Clean("/"+rest)))
		}
		if err != nil || next == "/" {
			reached = next
			continue
		}
		if links++; links > maxLinks {
			return d.path // which is no file
		}
		if rest = filepath.ToSlash(target) + "/" + rest; path.IsAbs(rest) {
			reached = "/"
		}
	}
	return d.below(reached)
}

func (d *dir) below(name string) string { return filepath.Join(d.path, filepath.FromSlash(name)) }

// stem is what the names of an object, its other versions and its debug file share.
func stem(name string) string {
	name = path.Base(filepath.ToSlash(name))
	for _, suffix := range [...]string{".debug", ".dbg", ".sym", ".unstripped"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if library, _, versioned := strings.Cut(name, ".so."); versioned {
		return library + ".so"
	}
	// The kernel spells a module's name with underscores.
	return strings.ReplaceAll(strings.TrimSuffix(name, ".ko"), "-", "_")
}

// search returns the files at any depth that have the same stem as name.
func (d *dir) search(name string) (paths []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.tree == nil {
		d.index()
	}
	for _, found := range d.tree[stem(name)] {
		paths = append(paths, d.join(found))
	}
	return paths
}

func (d *dir) index() {
	const maxEntries = 2_000_000
	start, entries := time.Now(), 0
	d.tree = map[string][]string{}
	// What cannot be read is left out.
	_ = fs.WalkDir(os.DirFS(d.path), ".", func(name string, entry fs.DirEntry, _ error) error {
		switch entries++; {
		case entries > maxEntries:
			return fs.SkipAll
		case entry == nil:
		case !entry.IsDir():
			d.tree[stem(name)] = append(d.tree[stem(name)], name)
		case name == "proc" || name == "sys" || entry.Name() == ".git" || entry.Name() == ".build-id":
			return fs.SkipDir
		}
		return nil
	})
	d.indexed, d.cost = time.Now(), time.Since(start)
}

// expire lets a long run see new files, spending at most about 1% of its time on that.
func (d *dir) expire(now bool) {
	if now || time.Since(d.indexed) > 100*d.cost {
		d.tree = nil
	}
}
