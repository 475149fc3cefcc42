// Package resolve turns frames into source locations. It is the only part of
// btfilt that opens object files.
//
// A [Resolver] holds what all logs share: open objects and earlier answers. Each
// log goes through a [Log] of its own, which holds that log's address spaces.
// [Resolver.Read] does that for a whole log, and [Resolver.Lookup] needs none.
package resolve

import (
	"context"
	"os"
	"slices"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/object"
	"btfilt/resolve/internal/place"
	"btfilt/resolve/internal/process"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/space"
)

// Options say where to find files, and whom to tell what. All are optional.
type Options struct {
	// Objects are programs, libraries or debug files to use.
	Objects []string
	// DebugDirs are build-ID stores, sysroots or build trees.
	DebugDirs []string
	// Maps are perf maps, symbol lists, saved memory maps or ELF core files.
	Maps []string
	// PID is a running process that the log's addresses belong to.
	PID int
	// Details makes each [Answer] of a lookup say more of its locations.
	Details bool
	// CacheDir keeps work between runs. If it is empty, nothing is kept.
	CacheDir string
	// Memory is how many bytes the process's heap may take, or 0 for any number. With
	// few, a resolver keeps less and works in smaller passes.
	Memory uint64

	// Getenv reads PATH, LD_LIBRARY_PATH, _NT_SYMBOL_PATH and the DEBUGINFOD_
	// variables. The default is os.Getenv.
	Getenv func(name string) string
	// Notice is told what went wrong, Verbose what is normal, and Progress what
	// is taking time. They may be called concurrently, with text from the log.
	Notice, Verbose, Progress func(message string)
}

// A Resolver is not safe for concurrent use. It uses all cores itself.
type Resolver struct {
	options  Options
	budget   budget
	finder   *locate.Finder
	searched *holder // of what the finder says with Verbose
	live     *process.Process
	spaces   []*space.Space // from Options.Maps
	lists    lists

	objects    *place.Objects
	answers    map[*object.Object]*answers
	asked      *answers   // those of the object that was asked last
	fresh      []*answers // those whose latest are not remembered yet
	remembered int        // answers, of all objects
	log        *Log       // the latest, until it is closed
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
	searched := &holder{tell: options.Verbose}
	budget := newBudget(options.Memory)
	room := image.Room{Slot: cache.In(options.CacheDir), Pool: section.NewPool(budget.inflated)}
	finder, err := locate.New(ctx, locate.Options{
		Given: options.Objects, Dirs: options.DebugDirs, Room: room,
		Getenv: options.Getenv, Notice: options.Notice, Verbose: searched.say, Progress: options.Progress,
	})
	if err != nil {
		return nil, err
	}
	r := &Resolver{
		options: options, budget: budget, finder: finder, searched: searched, objects: place.NewObjects(finder),
		answers: map[*object.Object]*answers{}, lists: lists{notice: options.Notice},
	}
	r.complaints.objectsGiven = len(options.Objects) > 0
	if err := r.load(room); err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Resolver) load(room image.Room) (err error) {
	if r.options.PID != 0 {
		r.live, err = process.Attach(r.options.PID, room)
		if err != nil {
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
	closed := r.objects.Refresh(r.budget.isCrowded())
	if closed {
		clear(r.answers)
		r.asked, r.fresh = nil, nil
	}
	restyled := r.speller.use(style, r.budget.spelled)
	r.rememberAnswers(restyled || closed)
	if r.live != nil {
		r.live.Refresh()
	}
	r.lists.refresh()
}

// givenSpaces returns the memory maps that do not come from a log.
func (r *Resolver) givenSpaces() []*space.Space {
	if r.live == nil {
		return r.spaces
	}
	return append(slices.Clip(r.spaces), r.live.Space)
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
