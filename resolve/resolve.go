// Package resolve turns frames into source locations. It is the only part of
// btfilt that opens object files.
//
// A [Resolver] holds what all logs share: open objects and earlier answers. Each
// log goes through a [Log] of its own, which holds that log's address spaces.
package resolve

import (
	"context"
	"os"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/object"
	"btfilt/resolve/internal/process"
	"btfilt/resolve/internal/space"
)

// Options say where to find files, and whom to tell what. All are optional.
type Options struct {
	// Objects are programs, libraries or debug files to use.
	Objects []string
	// DebugDirs are build-ID stores, sysroots or build trees.
	DebugDirs []string
	// Maps are perf maps, symbol lists or saved memory maps.
	Maps []string
	// PID is a running process that the log's addresses belong to.
	PID int
	// CacheDir keeps work between runs. If it is empty, nothing is kept.
	CacheDir string

	// Getenv reads PATH, LD_LIBRARY_PATH and the DEBUGINFOD_ variables. The
	// default is os.Getenv.
	Getenv func(name string) string
	// Notice is told what went wrong, Verbose what is normal, and Progress what
	// is taking time. They may be called concurrently, with text from the log.
	Notice, Verbose, Progress func(message string)
}

// A Resolver is not safe for concurrent use. It uses all cores itself.
type Resolver struct {
	options Options
	finder  *locate.Finder
	live    *process.Process
	spaces  []space.Space // from Options.Maps
	lists   lists

	targets    map[*image.File]*target
	searches   map[locate.Name]*locate.Search // of the current pass
	given      []*target                      // likewise
	speller    speller
	complaints complaints
}

// New opens everything that options name, and fails if any of it is unusable.
// Cancelling ctx stops downloads.
func New(ctx context.Context, options Options) (*Resolver, error) {
	if options.Getenv == nil {
		options.Getenv = os.Getenv
	}
	for _, tell := range []*func(string){&options.Notice, &options.Verbose, &options.Progress} {
		if *tell == nil {
			*tell = func(string) {}
		}
	}
	slot := cache.In(options.CacheDir)
	finder, err := locate.New(ctx, locate.Options{
		Given: options.Objects, Dirs: options.DebugDirs, Cache: slot,
		Getenv: options.Getenv, Notice: options.Notice, Verbose: options.Verbose, Progress: options.Progress,
	})
	if err != nil {
		return nil, err
	}
	r := &Resolver{options: options, finder: finder, targets: map[*image.File]*target{}, lists: lists{notice: options.Notice}}
	r.complaints.objectsGiven = len(options.Objects) > 0
	if err := r.load(slot); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Resolver) load(slot cache.Slot) (err error) {
	if r.options.PID != 0 {
		if r.live, err = process.Attach(r.options.PID, slot); err != nil {
			return err
		}
		r.finder.Adopt(r.live.Root(), r.live.Files)
		r.lists.perfMap(r.live.PID)
	}
	for _, path := range r.options.Maps {
		if err := r.loadMap(path); err != nil {
			return err
		}
	}
	return nil
}

// refresh catches up with the world before a pass.
func (r *Resolver) refresh(style Style) {
	if r.finder.Refresh() {
		clear(r.targets)
	}
	r.rememberAnswers(r.speller.use(style))
	if r.live != nil {
		r.live.Refresh()
	}
	r.lists.refresh()
	r.searches, r.given = map[locate.Name]*locate.Search{}, nil
	for _, file := range r.finder.Given() {
		r.given = append(r.given, r.target(file))
	}
}

func (r *Resolver) target(file *image.File) *target {
	t := r.targets[file]
	if t == nil {
		t = &target{Object: object.New(file, r.finder), system: locate.IsSystem(file.Path)}
		r.targets[file] = t
	}
	return t
}

func (r *Resolver) search(name locate.Name) *locate.Search {
	s := r.searches[name]
	if s == nil {
		s = r.finder.Search(name)
		r.searches[name] = s
	}
	return s
}

// Complain says why frames went unresolved: one line for each object that it has
// not told of before, with the number of frames so far.
func (r *Resolver) Complain() { r.complaints.tell(r.options.Notice, r.options.Verbose) }

// Unused returns those of Options.Objects that have served no frame.
func (r *Resolver) Unused() []string { return r.finder.Idle() }

// Close releases all files and writes the cache. Results stay valid.
func (r *Resolver) Close() {
	r.finder.Close()
	r.lists.close()
}
