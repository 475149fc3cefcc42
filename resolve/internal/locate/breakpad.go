package locate

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
)

// This file finds Breakpad's symbol files. A store has them as shop/ID/shop.sym,
// and for Windows as shop.pdb/ID/shop.sym.

const symSuffix = ".sym"

// symNames returns what the symbol file of a module can be called, without its suffix.
func symNames(module string) []string {
	name := logpath.Base(module)
	if extension := logpath.ModuleExtension(name); extension != "" {
		return []string{name[:len(name)-len(extension)], name} // Chromium links shop.exe.pdb
	}
	return []string{name}
}

// isSym reports whether a file is named as a symbol file, which may be compressed.
func isSym(file string) bool {
	return strings.HasSuffix(file, symSuffix) || strings.HasSuffix(strings.TrimSuffix(file, filepath.Ext(file)), symSuffix)
}

// storedSyms returns where a store would have one build of a module.
func (f *Finder) storedSyms(module, buildID string) (blobs []container.Blob) {
	for _, d := range f.dirs {
		for _, name := range symNames(module) {
			folder := name
			if logpath.ModuleExtension(module) != "" {
				folder += ".pdb"
			}
			for _, id := range image.ModuleIDs(buildID) {
				blobs = append(blobs, d.At(path.Join(folder, strings.ToUpper(id), name+symSuffix))...)
			}
		}
	}
	return blobs
}

// namedSyms returns the symbol files of any build of a module, at any depth.
func (f *Finder) namedSyms(module string) (blobs []container.Blob) {
	for _, d := range f.dirs {
		for _, name := range symNames(module) {
			blobs = append(blobs, d.Search(name)...)
		}
	}
	return slices.DeleteFunc(blobs, func(blob container.Blob) bool { return !isSym(blob.Path()) })
}

// inSymStores prefers the binary, if it is in a debug folder too: only that knows where it was linked.
func (s *Search) inSymStores() []Candidate {
	f, id := s.finder, s.name.BuildID
	for _, sp := range s.spellings {
		for sym := range f.each(f.storedSyms(sp.path, id)) {
			if !sym.HasID(id) {
				continue
			}
			for file := range f.each(nil, sp.path) {
				if binary := sliceWithID(file, id); binary != nil && binary.Code.Present() {
					return []Candidate{{File: binary, Logged: sp.logged}}
				}
			}
			return []Candidate{{File: sym, Logged: sp.logged}}
		}
	}
	return nil
}

// inSymsByName adds to a search of the trees: cart.sym for cart.dll, and a word on a file that is damaged.
func (s *Search) inSymsByName() (found []Candidate) {
	for _, sp := range s.spellings {
		for _, blob := range slices.Concat(s.finder.givenSyms(sp.path), s.finder.namedSyms(sp.path)) {
			file, err := s.finder.Open(blob)
			if err != nil && s.Obstacle == nil && !sp.guess {
				s.obstruct(blob, err)
			}
			found = append(found, Candidate{File: file, Logged: sp.logged, Guess: sp.guess})
		}
	}
	return found
}

func (f *Finder) givenSyms(module string) (blobs []container.Blob) {
	for _, given := range f.options.Given {
		if isSym(given) && slices.Contains(symNames(module), container.ObjectName(given)) {
			blobs = append(blobs, f.packages.ByPath(given))
		}
	}
	return blobs
}

// debugFile is one try of [Finder.DebugFile].
func (f *Finder) debugFile(object *image.File) (*image.File, error) {
	best, refused := f.toolchainsDebugFile(object)
	if best != nil && best.HasLines() || object.BuildID == "" {
		return best, refused
	}
	sym, stale := f.symOf(object)
	if sym != nil && (sym.HasLines() || best == nil && !object.HasFullSymbols()) {
		return sym, nil
	}
	return best, cmp.Or(refused, stale)
}

// symOf returns an object's symbol file, or else why one of its name was refused.
func (f *Finder) symOf(object *image.File) (sym *image.File, refused error) {
	modules := []string{object.Path}
	if pdb, _ := object.DebugLink(); object.HasPDB {
		modules = append(modules, pdb)
	}
	for _, file := range f.Given() {
		if isSym(file.Path) && file != object && file.HasID(object.BuildID) {
			return file, nil
		}
	}
	for _, module := range modules {
		blobs := slices.Concat(f.givenSyms(module), f.storedSyms(module, object.BuildID), f.namedSyms(module))
		for _, blob := range blobs {
			file, err := f.Open(blob)
			switch {
			case file == object, isNoFile(err):
			case err != nil:
				refused = cmp.Or(refused, fmt.Errorf("%s: %w", blob.Path(), err))
			case file.HasID(object.BuildID):
				return file, nil
			default:
				f.Served(file) // it is spoken of
				refused = cmp.Or(refused, fmt.Errorf("%s is from another build", file.Path))
			}
		}
	}
	return nil, refused
}
