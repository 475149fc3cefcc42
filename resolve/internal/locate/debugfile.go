package locate

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/resolve/internal/debuginfod"
	"btfilt/resolve/internal/elffile"
)

const systemDebugDir = "/usr/lib/debug"

// debugPaths returns where a path under a debug directory can be.
func (f *Finder) debugPaths(name string) (paths []string) {
	for _, d := range f.dirs {
		paths = append(paths, d.join(name), d.join(path.Join(systemDebugDir, name)))
	}
	for _, d := range append(slices.Clip(f.process), f.host) {
		paths = append(paths, d.join(path.Join(systemDebugDir, name)))
	}
	return paths
}

// inStores returns the files that .build-id folders hold for an ID.
func (f *Finder) inStores(id, suffix string) (files []*elffile.File) {
	if raw, err := hex.DecodeString(id); err != nil || len(raw) < 2 {
		return nil
	}
	name := "/.build-id/" + id[:2] + "/" + id[2:] + suffix
	paths := f.debugPaths(name)
	for _, d := range f.dirs {
		// A store is often links to files elsewhere, which their ID vouches for.
		// The second layout is that of debuginfod's cache.
		paths = append(paths, d.below(name), d.below(id+"/"+cmp.Or(strings.Replace(suffix, ".debug", "debuginfo", 1), "executable")))
	}
	for _, path := range paths {
		if file := f.open(path); file != nil && file.IsSupplement(id) {
			files = append(files, file)
		}
	}
	return files
}

// folders returns a file's folder and, if a link led there, its real one.
func folders(file *elffile.File) []string {
	all := []string{filepath.Dir(file.Path)}
	if target, err := filepath.EvalSymlinks(file.Path); err == nil && filepath.Dir(target) != all[0] {
		all = append(all, filepath.Dir(target))
	}
	return all
}

// DebugFile returns the file with the debug info of an object that has none
// itself, or failing that, with more of its symbols. If there is none, the
// error tells of one that had to be refused.
func (f *Finder) DebugFile(object *elffile.File) (best *elffile.File, refused error) {
	link, crc := object.DebugLink()
	if link != filepath.Base(link) || link == ".." {
		link = "" // it is to be a name, and not a way out of a folder
	}
	for file := range f.debugCandidates(object, link) {
		if file == nil || file == object {
			continue
		}
		linked := link != "" && filepath.Base(file.Path) == link
		// Without build IDs, only the checksum can tell a file that was renamed.
		worthSumming := linked || link != "" && object.BuildID == "" && file.BuildID == ""
		switch {
		case !SameBuild(object, file) && (!worthSumming || crc32.ChecksumIEEE(file.Data) != crc):
			if linked {
				refused = fmt.Errorf("%s is from another build", file.Path)
			}
		case file.HasDWARF():
			return file, nil
		case file.Damage != nil:
			refused = fmt.Errorf("%s: %w", file.Path, file.Damage)
		case best == nil && file.HasFullSymbols():
			best = file
		}
	}
	return best, refused
}

// debugCandidates follows gdb's order, after the files that the user gave.
func (f *Finder) debugCandidates(object *elffile.File, link string) iter.Seq[*elffile.File] {
	return func(yield func(*elffile.File) bool) {
		for _, file := range slices.Concat(f.Given(), f.inStores(object.BuildID, ".debug")) {
			if !yield(file) {
				return
			}
		}
		var paths []string
		for _, folder := range folders(object) {
			if link != "" {
				paths = append(paths, filepath.Join(folder, link), filepath.Join(folder, ".debug", link))
				paths = append(paths, f.debugPaths(path.Join(f.withoutRoot(folder), link))...)
			}
		}
		for file := range f.each(paths, link, object.Path) {
			if !yield(file) {
				return
			}
		}
		yield(f.download(object.BuildID, debuginfod.DebugInfo))
	}
}

// withoutRoot returns a folder's absolute path in the system that it belongs to.
func (f *Finder) withoutRoot(folder string) string {
	for _, d := range slices.Concat(f.dirs, f.process) {
		if inside, err := filepath.Rel(d.path, folder); err == nil && filepath.IsLocal(inside) {
			return path.Join("/", filepath.ToSlash(inside))
		}
	}
	absolute, _ := filepath.Abs(folder)
	return filepath.ToSlash(absolute)
}

// each yields the files at paths, then those in the debug folders that are
// named like one of names.
func (f *Finder) each(paths []string, names ...string) iter.Seq[*elffile.File] {
	return func(yield func(*elffile.File) bool) {
		all := func(paths []string) bool {
			for _, path := range paths {
				if file := f.open(path); file != nil && !yield(file) {
					return false
				}
			}
			return true
		}
		if !all(paths) {
			return
		}
		for _, name := range names {
			for _, d := range f.dirs {
				if name != "" && !all(d.search(name)) {
					return
				}
			}
		}
	}
}

// Supplement returns the dwz file that a debug file links to, or nil.
func (f *Finder) Supplement(debug *elffile.File, link, id string) *elffile.File {
	var paths []string
	if path.IsAbs(link) {
		for _, d := range slices.Concat(f.dirs, f.process, []*dir{f.host}) {
			paths = append(paths, d.join(link), d.join(strings.TrimPrefix(link, systemDebugDir)))
		}
	}
	for _, folder := range folders(debug) {
		paths = append(paths, filepath.Join(folder, link), filepath.Join(folder, path.Base(link)))
	}
	if stored := f.inStores(id, ".debug"); len(stored) > 0 {
		return stored[0]
	}
	for file := range f.each(slices.Concat(f.options.Given, paths), link) {
		if file.IsSupplement(id) {
			return file
		}
	}
	return f.download(id, debuginfod.DebugInfo)
}

// SplitFiles yields the packages and .dwo files that may hold one unit of an
// object, whose other files are owners. The unit's ID tells which is right.
func (f *Finder) SplitFiles(owners []*elffile.File, compDir, name string) iter.Seq[*elffile.File] {
	built := name
	if !path.IsAbs(name) {
		built = path.Join(compDir, name)
	}
	var packages, beside []string
	for _, owner := range owners {
		for _, folder := range folders(owner) {
			packages = append(packages, filepath.Join(folder, strings.TrimSuffix(filepath.Base(owner.Path), ".debug")+".dwp"))
			beside = append(beside, filepath.Join(folder, name), filepath.Join(folder, path.Base(name)))
		}
	}
	for _, given := range f.options.Given {
		if strings.HasSuffix(given, ".dwp") || strings.HasSuffix(given, ".dwo") {
			packages = append(packages, given)
		}
	}
	paths := slices.Concat(packages, []string{built}, beside)
	for _, d := range slices.Concat(f.dirs, f.process) {
		paths = append(paths, d.join(built))
	}
	return f.each(paths, packages[0], name)
}
