// Package locate finds the files that a log refers to, and their debug files.
// It owns every file it opens.
package locate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/debuginfod"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
	"btfilt/resolve/internal/symsrv"
)

// Options say where to look.
type Options struct {
	// Given are the files named with -e, and Dirs the folders and packages named with --debug-dir.
	Given, Dirs []string
	Room        image.Room
	// Getenv supplies PATH, and the settings for debuginfod and symbol servers.
	Getenv func(string) string
	// Notice is for trouble, Verbose for each place tried, Progress for downloads.
	Notice, Verbose, Progress func(message string)
}

// A Finder is safe for concurrent use, but for Adopt, Refresh and Close.
type Finder struct {
	options    Options
	ctx        context.Context
	client     *debuginfod.Client
	symbolPath *symsrv.Path
	dirs       []container.Container // the folders, and then the packages
	packages   *container.Packages
	// named are the paths of -e. In options.Given, a package has made way for its only file.
	named   []string
	host    container.Container   // the root that logged paths are relative to on this machine
	process []container.Container // a live process's root, if there is one
	adopted map[string]*image.File

	mu        sync.Mutex
	attempts  map[string]attempt             // by path
	files     map[string]*image.File         // by their blob's identity
	downloads map[string]func() string       // each returns a path, or "" for a failure
	served    map[string]bool                // by path of a given file
	trees     map[string]container.Container // this machine's folders of kernel modules, by path
	modules   map[string][]string            // Windows' programs and libraries, by folder
	sniffed   map[string]bool                // whether a file is a WebAssembly module, by path
	round     int                            // counts calls of Refresh
	inspected time.Time                      // when the open files were last looked over
}

type attempt struct {
	file  *image.File
	err   error
	round int
}

// New checks that every given file and folder is usable. Cancelling ctx stops downloads.
func New(ctx context.Context, options Options) (*Finder, error) {
	given := withBundlesOpened(options.Given)
	options.Given = nil // openGiven fills it in
	f := &Finder{
		options: options, ctx: ctx, host: container.Host(), adopted: map[string]*image.File{},
		attempts: map[string]attempt{}, files: map[string]*image.File{}, served: map[string]bool{}, sniffed: map[string]bool{},
		downloads: map[string]func() string{}, trees: map[string]container.Container{}, modules: map[string][]string{},
	}
	f.packages = container.NewPackages(container.PackageOptions{Cache: options.Room.Slot, Notice: options.Notice, Verbose: options.Verbose, Progress: options.Progress})
	if err := f.addDirs(options.Dirs); err != nil {
		return nil, err
	}
	if err := f.openGiven(given); err != nil {
		f.Close()
		return nil, err
	}
	f.client = debuginfod.New(debuginfod.Options{
		Getenv: options.Getenv, Check: formats.Check, Verify: verify, Notice: options.Notice, Progress: options.Progress,
	})
	f.symbolPath = symsrv.Read(symsrv.Options{
		Getenv: options.Getenv, Check: formats.Check, Verify: verify, Notice: options.Notice, Progress: options.Progress,
	})
	return f, nil
}

func verify(path, buildID string) error {
	file, err := formats.Open(container.File(path), image.Room{})
	if err != nil {
		return err
	}
	defer file.Close()
	if file.Damage == nil && !file.HasID(buildID) {
		return fmt.Errorf("its build ID is %q", file.BuildID)
	}
	return file.Damage
}

// Adopt makes the files of a live process serve the names they are mapped
// under, and its root a place to look for debug files.
func (f *Finder) Adopt(root string, files map[string]*image.File) {
	f.process = []container.Container{container.Folder(root)}
	f.adopted = files
}

// AdoptBlob makes an image from a core serve the name that it is mapped under,
// unless it is unusable or the name is taken.
func (f *Finder) AdoptBlob(blob container.Blob) {
	if f.adopted[blob.Path()] != nil {
		return
	}
	if file, err := formats.Open(blob, image.Room{Pool: f.options.Room.Pool}); err == nil {
		f.adopted[blob.Path()] = file
	}
}

// maxMappedFiles stays well below the 65,530 mappings that Linux allows a
// process, since Go's runtime dies if it cannot have one.
const maxMappedFiles = 20_000

// Open opens a blob, or says why it cannot be used. Failures are remembered
// until the next Refresh.
func (f *Finder) Open(blob container.Blob) (*image.File, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	path := blob.Path()
	last, known := f.attempts[path]
	if known && (last.file != nil || last.round == f.round) {
		return last.file, last.err
	}
	file, err := f.openOnce(blob)
	f.attempts[path] = attempt{file, err, f.round}
	if err == nil {
		f.options.Verbose(fmt.Sprintf("looked at %s: found", path))
	} else if !known {
		f.options.Verbose(fmt.Sprintf("looked at %s: %v", path, err))
	}
	return file, err
}

// openOnce shares a file among all the paths that lead to it.
func (f *Finder) openOnce(blob container.Blob) (*image.File, error) {
	identity := blob.Identity()
	if file := f.files[identity]; file != nil {
		return file, nil
	}
	if len(f.files) >= maxMappedFiles {
		return nil, fmt.Errorf("over the limit of %d files at a time", maxMappedFiles)
	}
	file, err := formats.Open(blob, f.options.Room)
	if err != nil {
		return nil, err
	}
	f.files[identity] = file
	return file, nil
}

// open returns nil for a blob that cannot be used.
func (f *Finder) open(blob container.Blob) *image.File {
	file, _ := f.Open(blob)
	return file
}

func (f *Finder) openPath(path string) *image.File { return f.open(f.packages.ByPath(path)) }

// atPaths returns the blobs at paths on this machine, which may lead into a package.
func (f *Finder) atPaths(paths ...string) (blobs []container.Blob) {
	for _, path := range paths {
		blobs = append(blobs, f.packages.ByPath(path))
	}
	return blobs
}

func isAbsent(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// download asks debuginfod's servers for a file.
func (f *Finder) download(buildID string, kind debuginfod.Kind) *image.File {
	if f.client == nil || buildID == "" {
		return nil
	}
	return f.fetchOnce(fmt.Sprintf("debuginfod:%s/%s", buildID, kind), func() (string, error) { return f.client.Fetch(f.ctx, buildID, kind) })
}

// fetchOnce asks for a file once, whatever the answer.
func (f *Finder) fetchOnce(key string, ask func() (path string, err error)) *image.File {
	f.mu.Lock()
	fetch := f.downloads[key]
	if fetch == nil {
		fetch = sync.OnceValue(func() string {
			path, err := ask()
			if err != nil {
				f.options.Verbose(fmt.Sprintf("looked at %s: %v", key, err))
			}
			f.forgetFailure(path)
			return path
		})
		f.downloads[key] = fetch
	}
	f.mu.Unlock()
	path := fetch()
	if path == "" {
		return nil
	}
	return f.openPath(path)
}

// forgetFailure is for a download that has landed where there was no file a moment ago.
func (f *Finder) forgetFailure(path string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.attempts[path].file == nil {
		delete(f.attempts, path)
	}
}

// Given returns the images in the files named with -e.
func (f *Finder) Given() (files []*image.File) {
	for _, path := range f.options.Given {
		file := f.openPath(path)
		if file != nil && !slices.Contains(files, file) {
			files = append(files, file.Slices...)
		}
	}
	return files
}

// Served notes that a file has helped with a frame.
func (f *Finder) Served(file *image.File) {
	for _, path := range f.named {
		isItsPackage := file.Location != file.Path && filepath.Clean(file.Location) == filepath.Clean(path)
		if isItsPackage || f.openPath(path) == file.Slices[0] {
			f.mu.Lock()
			f.served[path] = true
			f.mu.Unlock()
		}
	}
}

// Idle returns the given files that have not helped with any frame.
func (f *Finder) Idle() []string {
	return slices.DeleteFunc(slices.Clone(f.named), func(path string) bool { return f.served[path] })
}

// These bound what is kept from one batch to the next. The largest file is
// exempt, so that one huge program is never set up twice.
const (
	maxOpenFiles = 10_000
	maxAttempts  = 200_000
	maxUnpacked  = 2 << 30
)

// Refresh prepares for a batch. If a file has changed, too much is open or memory is
// crowded, it closes every file it has handed out, and returns true.
func (f *Finder) Refresh(crowded bool) (closed bool) {
	f.round++
	clear(f.modules)
	closed = crowded || len(f.files) > maxOpenFiles || len(f.attempts)+len(f.downloads) > maxAttempts
	if !closed && time.Since(f.inspected) >= inspectionInterval(len(f.files), len(f.attempts)) {
		closed = f.inspect()
		f.inspected = time.Now()
	}
	if closed {
		f.closeFiles()
	}
	for _, d := range f.dirs {
		d.Expire(closed)
	}
	return closed
}

// inspectionInterval keeps countless small logs from each paying for all the files of those
// before it. It is zero in an ordinary run, and about ten times the cost in a larger one.
func inspectionInterval(files, attempts int) time.Duration {
	return time.Duration(files/100+attempts/10_000) * 5 * time.Millisecond
}

// inspect reports whether an open file has changed, or too much is unpacked.
func (f *Finder) inspect() (stale bool) {
	var unpacked, largest int64
	for _, file := range f.files {
		stale = stale || file.Changed()
		size := file.UnpackedSize()
		unpacked += size
		largest = max(largest, size)
	}
	for path, tried := range f.attempts {
		// A file watches only the path that it was opened by; a link to it can move.
		if tried.file != nil && path != tried.file.Path && !tried.file.IsAt(path) {
			delete(f.attempts, path)
		}
	}
	return stale || unpacked-largest > maxUnpacked
}

func (f *Finder) closeFiles() {
	for _, file := range f.files {
		file.Close()
	}
	clear(f.files)
	clear(f.attempts)
	clear(f.downloads)
	clear(f.trees)
	clear(f.sniffed)
}

// Close closes every file, and saves what is worth caching.
func (f *Finder) Close() {
	f.closeFiles()
	f.packages.Close()
	for _, file := range f.adopted {
		file.Close()
	}
	if err := errors.Join(f.client.Close(), f.symbolPath.Close()); err != nil && !errors.Is(err, os.ErrNotExist) {
		f.options.Notice(err.Error())
	}
}
