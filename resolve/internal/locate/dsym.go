package locate

import (
	"fmt"
	"iter"
	"path/filepath"

	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
)

// This file finds Apple's debug files. Their names are only hints: the UUID decides.

// withBundlesOpened replaces each bundle among paths by the objects in it.
func withBundlesOpened(paths []string) (files []string) {
	for _, path := range paths {
		if inside := container.InBundle(path); inside != nil {
			files = append(files, inside...)
		} else {
			files = append(files, path)
		}
	}
	return files
}

// dSYMsBeside returns where the tools leave the debug file of the object at path:
// beside it, or beside a bundle around it. A framework in an app has its dSYM
// beside the app, and so does a library.
func (f *Finder) dSYMsBeside(path string) []container.Blob {
	names := []string{filepath.Base(path)}
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	paths := append(container.InDSYM(path+".dSYM"), path+".dwarf")
	for folder := filepath.Dir(path); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if !container.IsCodeBundle(folder) {
			continue
		}
		names = append(names, filepath.Base(folder))
		for _, name := range names {
			paths = append(paths, container.InDSYM(filepath.Join(filepath.Dir(folder), name+".dSYM"))...)
		}
	}
	return f.atPaths(paths...)
}

// dSYMOf returns the debug file of an object that keeps it in a bundle. If there is
// none, the error tells of one that had to be refused.
func (f *Finder) dSYMOf(object *image.File) (found *image.File, refused error) {
	for file := range f.dSYMCandidates(object) {
		switch {
		case file == object:
		case file.HasID(object.BuildID) && file.HasDWARF():
			return file, nil
		case file.HasID(object.BuildID) && found == nil && file.HasFullSymbols():
			found = file
		case refused == nil && file.BuildID != object.BuildID && file.MachineName == object.MachineName && !file.Code.Present() &&
			container.Stem(file.Path) == container.Stem(object.Path):
			f.Served(file) // it has been spoken of
			refused = fmt.Errorf("%s is from another build", file.Path)
		}
	}
	for _, blob := range f.dSYMsBeside(object.Path) {
		if _, err := f.Open(blob); refused == nil && err != nil && !isAbsent(err) {
			refused = fmt.Errorf("%s: %w", blob.Path(), err)
		}
	}
	return found, refused
}

func (f *Finder) dSYMCandidates(object *image.File) iter.Seq[*image.File] {
	return func(yield func(*image.File) bool) {
		blobs := append(f.atPaths(f.options.Given...), f.dSYMsBeside(object.Path)...)
		if target, err := filepath.EvalSymlinks(object.Path); err == nil && target != object.Path {
			blobs = append(blobs, f.dSYMsBeside(target)...)
		}
		for file := range f.each(blobs, object.Path) {
			for _, slice := range file.Slices {
				if !yield(slice) {
					return
				}
			}
		}
		if file := f.dSYMWithID(object.BuildID); file != nil {
			yield(file)
		}
	}
}

// dSYMWithID looks into every dSYM in the debug folders, whatever its name.
func (f *Finder) dSYMWithID(id string) *image.File {
	if len(id) != image.UUIDDigits {
		return nil
	}
	for _, d := range f.dirs {
		for file := range f.each(d.OfKind(container.DSYM)) {
			if slice := sliceWithID(file, id); slice != nil {
				return slice
			}
		}
	}
	return nil
}

// inDSYMs finds a dSYM that has to serve without its object.
func (s *Search) inDSYMs() (found []Candidate) {
	if file := s.finder.dSYMWithID(s.name.BuildID); file != nil {
		return []Candidate{{File: file, Logged: s.logged()}}
	}
	for _, sp := range s.spellings {
		if sp.guess || s.name.BuildID == "" && s.name.Machine == "" {
			continue
		}
		for _, blob := range s.finder.dSYMsBeside(sp.path) {
			// A bundle's dSYM may be that of another object in it.
			guess := container.Stem(blob.Path()) != container.Stem(sp.path)
			found = append(found, Candidate{File: s.finder.open(blob), Logged: sp.logged, Guess: guess})
		}
	}
	return found
}
