package locate

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/debuginfod"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
)

const systemDebugDir = "/usr/lib/debug"

// debugBlobs returns where a path under a debug directory can be.
func (f *Finder) debugBlobs(name string) (blobs []container.Blob) {
	for _, d := range f.dirs {
		blobs = slices.Concat(blobs, d.At(name), d.At(path.Join(systemDebugDir, name)))
	}
	for _, d := range append(slices.Clip(f.process), f.host) {
		blobs = append(blobs, d.At(path.Join(systemDebugDir, name))...)
	}
	return blobs
}

// inStores returns the files that .build-id folders hold for an ID.
func (f *Finder) inStores(id, suffix string) (files []*image.File) {
	for _, blob := range f.storeBlobs(id, suffix) {
		file := f.open(blob)
		if file != nil && file.HasID(id) {
			files = append(files, file)
		}
	}
	return files
}

func (f *Finder) storeBlobs(id, suffix string) []container.Blob {
	if raw, err := hex.DecodeString(id); err != nil || len(raw) < 2 {
		return nil
	}
	name := "/.build-id/" + id[:2] + "/" + id[2:] + suffix
	blobs := f.debugBlobs(name)
	for _, d := range f.dirs {
		// A store is often links to files elsewhere, which their ID vouches for.
		// The second layout is that of debuginfod's cache.
		blobs = slices.Concat(blobs, d.Below(name), d.Below(id+"/"+cmp.Or(strings.Replace(suffix, ".debug", "debuginfo", 1), "executable")))
	}
	// "tar czf symbols.tgz out" puts a folder above the store.
	for _, blob := range f.packages.Search(id[2:] + suffix) {
		if strings.HasSuffix(filepath.ToSlash(blob.Path()), name) {
			blobs = append(blobs, blob)
		}
	}
	return blobs
}

// folders returns a file's folder and, if a link led there, its real one.
func folders(file *image.File) []string {
	all := []string{filepath.Dir(file.Path)}
	if target, err := filepath.EvalSymlinks(file.Path); err == nil && filepath.Dir(target) != all[0] {
		all = append(all, filepath.Dir(target))
	}
	return all
}

// toolchainsDebugFile is [Finder.debugFile] for the kind of file that the object's own toolchain makes.
func (f *Finder) toolchainsDebugFile(object *image.File) (best *image.File, refused error) {
	if object.Bundled {
		return f.dSYMOf(object)
	}
	if object.Module != nil {
		return f.debugFileOfModule(object)
	}
	link, crc := object.DebugLink()
	if object.HasPDB {
		return f.pdbOf(object, link)
	}
	if link != filepath.Base(link) || link == ".." {
		link = "" // it is to be a name, and not a way out of a folder
	}
	var trusted *image.File // for its name alone
	for file := range f.debugCandidates(object, link) {
		if file == nil || file == object {
			continue
		}
		linked := link != "" && filepath.Base(file.Path) == link
		// Without build IDs, only the checksum can tell a file that was renamed.
		worthSumming := linked || link != "" && object.BuildID == "" && file.BuildID == ""
		namesake := isNamesake(file, object)
		same := SameBuild(object, file) || namesake && object.BuildID == file.BuildID
		switch {
		case !same && (!worthSumming || crc32.ChecksumIEEE(file.Data) != crc):
			if linked || namesake {
				refused = fmt.Errorf("%s is from another build", file.Path)
			}
		case file.HasLines() && namesake && file.BuildID == "" && !slices.Contains(f.Given(), file):
			if trusted != nil && !bytes.Equal(trusted.Data, file.Data) {
				return nil, fmt.Errorf("%s and %s are from different builds, and no ID tells which is its own", trusted.Path, file.Path)
			}
			trusted = cmp.Or(trusted, file)
		case file.HasLines():
			return file, nil
		case file.Damage != nil:
			refused = fmt.Errorf("%s: %w", file.Path, file.Damage)
		case best == nil && file.HasFullSymbols():
			best = file
		}
	}
	if trusted != nil {
		return trusted, nil
	}
	return best, cmp.Or(refused, f.obstacle(f.storeBlobs(object.BuildID, ".debug")), f.obstacle(f.linkedBlobs(object, link)))
}

func isNamesake(debug, object *image.File) bool {
	return debug.NamedAfterObject && container.ObjectName(debug.Path) == container.ObjectName(object.Path)
}

// obstacle says why one of blobs cannot be opened, though it is there.
func (f *Finder) obstacle(blobs []container.Blob) error {
	for _, blob := range blobs {
		if _, err := f.Open(blob); errors.Is(err, mapped.ErrNoMemory) || errors.Is(err, fs.ErrPermission) {
			return fmt.Errorf("%s: %w", blob.Path(), err)
		}
	}
	return nil
}

// linkedBlobs returns where an object's debug link may lead.
func (f *Finder) linkedBlobs(object *image.File, link string) (blobs []container.Blob) {
	if link == "" {
		return nil
	}
	for _, folder := range folders(object) {
		blobs = append(blobs, f.atPaths(filepath.Join(folder, link), filepath.Join(folder, ".debug", link))...)
		blobs = append(blobs, f.debugBlobs(path.Join(f.withoutRoot(folder), link))...)
	}
	return blobs
}

// debugCandidates follows gdb's order, after the files that the user gave.
func (f *Finder) debugCandidates(object *image.File, link string) iter.Seq[*image.File] {
	return func(yield func(*image.File) bool) {
		for _, file := range slices.Concat(f.Given(), f.inStores(object.BuildID, ".debug"), f.inStores(object.BuildID, ".gsym")) {
			if !yield(file) {
				return
			}
		}
		blobs := append(f.linkedBlobs(object, link), f.packages.ByPath(object.Path+".gsym"))
		for file := range f.each(blobs, link, object.Path) {
			if !yield(file) {
				return
			}
		}
		yield(f.download(object.BuildID, debuginfod.DebugInfo))
	}
}

// withoutRoot returns a folder's absolute path in the system that it belongs to.
func (f *Finder) withoutRoot(folder string) string {
	// A package can lie in one of the folders.
	for _, d := range slices.Concat([]container.Container{f.packages}, f.dirs, f.process) {
		if name, inside := d.NameOf(folder); inside {
			return name
		}
	}
	absolute, _ := filepath.Abs(folder)
	return filepath.ToSlash(absolute)
}

// each yields the files in blobs, then those in the debug folders that are
// named like one of names.
func (f *Finder) each(blobs []container.Blob, names ...string) iter.Seq[*image.File] {
	return func(yield func(*image.File) bool) {
		all := func(blobs []container.Blob) bool {
			for _, blob := range blobs {
				file := f.open(blob)
				if file != nil && !yield(file) {
					return false
				}
			}
			return true
		}
		if !all(blobs) {
			return
		}
		for _, name := range names {
			for _, d := range f.dirs {
				if name != "" && !all(d.Search(name)) {
					return
				}
			}
		}
	}
}

// Supplement returns the dwz file that a debug file links to, or nil.
func (f *Finder) Supplement(debug *image.File, link, id string) *image.File {
	var blobs []container.Blob
	if logpath.IsAbs(link) {
		for _, d := range slices.Concat(f.dirs, f.process, []container.Container{f.host}) {
			blobs = slices.Concat(blobs, d.At(link), d.At(strings.TrimPrefix(link, systemDebugDir)))
		}
	}
	for _, folder := range folders(debug) {
		blobs = append(blobs, f.atPaths(filepath.Join(folder, link), filepath.Join(folder, logpath.Base(link)))...)
	}
	stored := f.inStores(id, ".debug")
	if len(stored) > 0 {
		return stored[0]
	}
	for file := range f.each(slices.Concat(f.atPaths(f.options.Given...), blobs), link) {
		if file.HasID(id) {
			return file
		}
	}
	if f.widen(link) {
		return f.Supplement(debug, link, id)
	}
	return f.download(id, debuginfod.DebugInfo)
}

// SplitFiles yields the packages and .dwo files that may hold one unit of an
// object, whose other files are owners. The unit's ID tells which is right.
func (f *Finder) SplitFiles(owners []*image.File, compDir, name string) iter.Seq[*image.File] {
	built := name
	if !logpath.IsAbs(name) {
		built = path.Join(compDir, name)
	}
	var packages, beside []string
	for _, owner := range owners {
		for _, folder := range folders(owner) {
			packages = append(packages, filepath.Join(folder, strings.TrimSuffix(filepath.Base(owner.Path), ".debug")+".dwp"))
			beside = append(beside, filepath.Join(folder, name), filepath.Join(folder, logpath.Base(name)))
		}
	}
	for _, given := range f.options.Given {
		if strings.HasSuffix(given, ".dwp") || strings.HasSuffix(given, ".dwo") {
			packages = append(packages, given)
		}
	}
	blobs := f.atPaths(slices.Concat(packages, []string{built}, beside)...)
	for _, d := range slices.Concat(f.dirs, f.process) {
		blobs = append(blobs, d.At(built)...)
	}
	return f.each(blobs, packages[0], name)
}
