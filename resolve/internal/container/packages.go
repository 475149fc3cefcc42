package container

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"btfilt/internal/patherr"
	"btfilt/resolve/internal/archive"
	"btfilt/resolve/internal/cache"
)

// Packages is the container that some packages would make if they were unpacked
// into one folder, but for this: a name can lead to a file in each of several.
//
// To list a package can take as long as to unpack it. So one is listed only when
// its metadata or its name fits a name that is looked for, or by [Packages.Widen].
type Packages struct {
	options PackageOptions
	named   []string
	folders []*folder

	mu    sync.Mutex
	stale bool // what is on disk has to be looked at again
	// onDisk are the files that all the rest was learnt from.
	onDisk   []*pack
	byPath   map[string]*pack // by absolute path
	unlisted []*pack
	tried    map[string]bool // the keys that no unlisted package fits
	budget   int64           // bytes that the next Widen may read
	index
	// reading are open. The next member of a stream is often further along it.
	reading []*pack
}

// PackageOptions say where to keep what is unpacked, and whom to tell what.
type PackageOptions struct {
	Cache                     cache.Slot
	Notice, Verbose, Progress func(message string)
}

// NewPackages returns a container that is empty until paths are added.
func NewPackages(options PackageOptions) *Packages { return &Packages{options: options, stale: true} }

// Add takes a package, or the packages in a folder. It returns the container that
// such a folder is itself, or nil for a package.
func (ps *Packages) Add(path string) (Container, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, patherr.Cause(err)
	}
	if info.IsDir() {
		tree := &folder{path: path}
		ps.folders = append(ps.folders, tree)
		return tree, nil
	}
	if err := ps.AddPackage(path); err != nil {
		return nil, fmt.Errorf("not a folder, and %w", err)
	}
	return nil, nil
}

// AddPackage fails if path is no package. That one is damaged is told when it is read.
func (ps *Packages) AddPackage(path string) error {
	p, err := packAt(path, cache.Slot{})
	if err != nil {
		return err
	}
	if err := p.open(); err != nil {
		return err
	}
	p.close()
	ps.named = append(ps.named, path)
	return nil
}

// AddAround takes the package that a member's path leads into, as messages spell such a path.
func (ps *Packages) AddAround(memberPath string) error {
	around := filepath.Dir(memberPath)
	for _, err := os.Stat(around); err != nil && around != filepath.Dir(around); _, err = os.Stat(around) {
		around = filepath.Dir(around)
	}
	return ps.AddPackage(around)
}

// discover finds the packages, and reads their metadata.
func (ps *Packages) discover() {
	if !ps.stale {
		return
	}
	ps.stale = false
	found := ps.find()
	isSame := func(a, b *pack) bool { return a.path == b.path && a.onDisk.Equal(b.onDisk) }
	if ps.byPath != nil && slices.EqualFunc(found, ps.onDisk, isSame) {
		return
	}
	ps.closeAll()
	ps.onDisk, ps.unlisted, ps.index = found, nil, index{}
	ps.byPath, ps.tried = map[string]*pack{}, map[string]bool{}
	inParallel(found, func(i int) { found[i].preview() })
	ps.admit(found)

	// A few small ones are not worth putting off, and may hold what this machine has another build of.
	ps.budget = 4 << 20
	for depth := range 1 + maxDepth { // each round can bring up inner packages
		ps.list(ps.withinBudget(ps.where(func(p *pack) bool { return p.depth() == depth && p.isUnknown() && p.size <= ps.budget })))
	}
}

func (ps *Packages) find() (found []*pack) {
	paths := slices.Clone(ps.named)
	for _, tree := range ps.folders {
		for _, name := range tree.under(string(anyPackage)) {
			paths = append(paths, tree.below(name).Path())
		}
	}
	seen := map[string]bool{}
	for i, path := range paths {
		p, err := packAt(path, ps.options.Cache)
		identity := absolute(File(path).Identity())
		if err == nil && !seen[identity] {
			seen[identity] = true
			p.named = i < len(ps.named)
			found = append(found, p)
		}
	}
	return found
}

func inParallel(packs []*pack, work func(i int)) {
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 8)) // each may fill a large window
	for i, p := range packs {
		if p.outer == nil {
			group.Go(func() error { work(i); return nil })
		}
	}
	_ = group.Wait() // each keeps its own error
	for i, p := range packs {
		if p.outer != nil { // these share the reader of the package around them
			work(i)
		}
	}
}

func (ps *Packages) admit(packs []*pack) {
	for _, p := range packs {
		ps.byPath[absolute(p.path)] = p
		if p.named {
			ps.tell(p)
		}
	}
	ps.unlisted = append(ps.unlisted, packs...)
	if len(packs) > 0 {
		clear(ps.tried)
	}
}

// tell says once that a package is damaged.
func (ps *Packages) tell(p *pack) {
	if p.damage != nil && !p.told {
		p.told = true
		ps.options.Notice(fmt.Sprintf("%s: %v", p.path, p.damage))
	}
}

func (ps *Packages) where(fits func(*pack) bool) (packs []*pack) {
	for _, p := range ps.unlisted {
		if fits(p) {
			packs = append(packs, p)
		}
	}
	return packs
}

// consider lists the packages that may well have a member under one of keys.
func (ps *Packages) consider(name string, keys ...string) {
	ps.discover()
	for _, key := range keys {
		hash := hashOf(key)
		for len(ps.unlisted) > 0 && !ps.tried[key] { // listing can bring up inner packages
			ps.tried[key] = true
			ps.listAndTell(ps.where(func(p *pack) bool { return p.digest.has(hash) }))
		}
	}
	ps.considerFamily(family(name), false)
	// Their debug files and their other releases will be in packages of like names.
	for _, holder := range slices.Clone(ps.byKey[keys[len(keys)-1]]) {
		ps.considerFamily(family(holder.pack.path), true)
	}
}

// considerFamily lists the packages of a family whose metadata does not tell enough. A
// name that starts with no letter has no family, unless it is another package's: 1.2.tgz.
func (ps *Packages) considerFamily(likely string, ofPackage bool) {
	isLikely := func(p *pack) bool { return (likely != "" || ofPackage) && family(p.path) == likely }
	for key := fmt.Sprint("/family/", likely, ofPackage); len(ps.onDisk) > 0 && !ps.tried[key]; {
		ps.tried[key] = true
		ps.listAndTell(ps.where(func(p *pack) bool { return p.isUnknown() && (p.named || isLikely(p)) }))
		for _, p := range ps.onDisk {
			if p.damage != nil && isLikely(p) {
				ps.tell(p)
			}
		}
	}
}

func (ps *Packages) listAndTell(packs []*pack) {
	ps.list(packs)
	for _, p := range packs {
		ps.tell(p)
	}
}

func (ps *Packages) list(packs []*pack) {
	members := make([][]archive.Member, len(packs))
	inParallel(packs, func(i int) {
		ps.options.Progress("listing " + packs[i].path)
		members[i] = packs[i].list()
	})
	for i, p := range packs {
		p.listed = true
		ps.options.Verbose(fmt.Sprintf("looked into %s: %d files and links", p.path, len(members[i])))
		ps.add(p, members[i])
		var inner []*pack
		for _, m := range members[i] {
			if m.Link == "" && archive.IsNamed(m.Name) && p.holdsPackages() {
				inner = append(inner, p.inner(m))
				inner[len(inner)-1].preview()
			}
		}
		ps.admit(inner)
	}
	ps.unlisted = slices.DeleteFunc(ps.unlisted, func(p *pack) bool { return p.listed })
}

// withinBudget returns the smallest of packs, and at least one.
func (ps *Packages) withinBudget(packs []*pack) []*pack {
	slices.SortStableFunc(packs, func(a, b *pack) int { return cmp.Compare(a.size, b.size) })
	left := ps.budget
	for i, p := range packs {
		left -= p.size
		if left < 0 && i > 0 {
			return packs[:i]
		}
	}
	return packs
}

// Widen lists some more of the packages that might hold a file which has not been
// found, the smallest first. It returns false once none is left.
func (ps *Packages) Widen(name string) bool {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.discover()
	for _, p := range ps.onDisk {
		ps.tell(p) // it could have been the one
	}
	mayHaveLink := func(p *pack) bool {
		return p.digest.scope == archive.Files && (p.named || family(p.path) == family(name))
	}
	ps.budget = min(4*ps.budget, 1<<50)
	packs := ps.withinBudget(ps.where(func(p *pack) bool { return p.isUnknown() || mayHaveLink(p) }))
	ps.listAndTell(packs)
	return len(packs) > 0
}

// Listed counts the packages that have been listed. While it stays the same, so does every answer.
func (ps *Packages) Listed() int {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	return len(ps.byPath) - len(ps.unlisted)
}

// keepReading bounds the packages that are open, each with the window of its decoder.
func (ps *Packages) keepReading(p *pack) {
	const maxOpen = 2
	ps.reading = append(slices.DeleteFunc(ps.reading, func(other *pack) bool { return other == p }), p)
	if len(ps.reading) > maxOpen {
		ps.reading[0].close()
		ps.reading = ps.reading[1:]
	}
}

func (ps *Packages) closeAll() {
	for _, p := range ps.reading {
		p.close()
	}
	ps.reading = nil
}

// Expire implements [Container].
func (ps *Packages) Expire(now bool) {
	// Folders decide for themselves when another look is cheap.
	ps.stale = ps.stale || now || len(ps.folders) == 0 || slices.ContainsFunc(ps.folders, (*folder).isExpired)
	for _, p := range ps.onDisk {
		p.unpacked = 0
	}
}

// Close leaves the files that were opened valid.
func (ps *Packages) Close() { ps.closeAll() }

// packAround returns the package that a member's path starts with, and the rest of that.
func (ps *Packages) packAround(blobPath string) (p *pack, name string) {
	if len(ps.byPath) == 0 {
		return nil, ""
	}
	whole := absolute(blobPath)
	for around := whole; around != filepath.Dir(around); around = filepath.Dir(around) {
		if p := ps.byPath[around]; p != nil && around != whole {
			return p, filepath.ToSlash(strings.TrimPrefix(whole, around))
		}
	}
	return nil, ""
}
