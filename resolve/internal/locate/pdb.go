package locate

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/symsrv"
)

// pdbOf is [Finder.DebugFile] for a binary that records the path of a PDB.
func (f *Finder) pdbOf(object *image.File, recorded string) (best *image.File, refused error) {
	name := path.Base(strings.ReplaceAll(recorded, `\`, "/"))
	for blob := range f.pdbPlaces(object, recorded, name) {
		file, err := f.Open(blob)
		// Other files than its own are looked at too, and are not worth a word.
		named := isNamed(blob.Path(), name)
		switch {
		case err != nil && named && !isNoFile(err):
			refused = cmp.Or(refused, fmt.Errorf("%s: %w", blob.Path(), err))
		case err != nil || file.Code.Present():
		case !file.HasID(object.BuildID) && named:
			f.Served(file) // it is spoken of
			refused = cmp.Or(refused, fmt.Errorf("%s is from another build: its GUID and age are %s, and not %s",
				file.Path, strings.ToUpper(cmp.Or(file.BuildID, "none")), strings.ToUpper(object.BuildID)))
		case !file.HasID(object.BuildID):
		case file.HasLines():
			return file, nil
		case best == nil:
			best = file
		}
	}
	best = cmp.Or(f.fromSymbolServers(name, object.BuildID), best)
	if best != nil {
		return best, nil
	}
	return nil, refused
}

// isNoFile allows for till.pdb being a folder in a store, and a file anywhere else.
func isNoFile(err error) bool {
	return isAbsent(err) || errors.Is(err, mapped.ErrNotRegular) || errors.Is(err, syscall.ENOTDIR)
}

// isNamed reports whether a file is called name, or is its cabinet.
func isNamed(file, name string) bool {
	base := filepath.Base(file)
	return strings.EqualFold(base, name) || strings.EqualFold(base, name[:len(name)-1]+"_")
}

// pdbPlaces yields the places on this machine, those that cost least to look at first.
func (f *Finder) pdbPlaces(object *image.File, recorded, name string) iter.Seq[container.Blob] {
	steps := []func() []container.Blob{
		func() []container.Blob { return f.atPaths(f.options.Given...) },
		func() []container.Blob { return f.besideBinary(object, name) },
		func() []container.Blob { return f.atRecordedPath(recorded) },
		func() []container.Blob { return f.inSymbolStores(name, object.BuildID) },
		func() []container.Blob { return f.inSymbolFolders(object, name) },
		func() []container.Blob { return f.pdbsInTrees(name) },
	}
	return func(yield func(container.Blob) bool) {
		for _, step := range steps {
			for _, blob := range step() {
				if !yield(blob) {
					return
				}
			}
		}
	}
}

// besideBinary also tries the binary's own name, since both may have been renamed.
func (f *Finder) besideBinary(object *image.File, name string) (blobs []container.Blob) {
	own := filepath.Base(object.Path)
	for _, folder := range folders(object) {
		for _, name := range slices.Compact([]string{name, strings.TrimSuffix(own, filepath.Ext(own)) + ".pdb"}) {
			if inside, isPacked := f.packages.NameOf(filepath.Join(folder, name)); isPacked {
				blobs = append(blobs, f.packages.InAnyCase(inside)...)
			} else {
				blobs = append(blobs, container.Folder(folder).InAnyCase(name)...)
			}
		}
	}
	return blobs
}

func (f *Finder) atRecordedPath(recorded string) (blobs []container.Blob) {
	// To open a share would be to call a server that the binary chose.
	if filepath.IsAbs(recorded) && !logpath.IsShare(recorded) {
		blobs = f.atPaths(recorded)
	}
	for _, d := range f.dirs {
		blobs = append(blobs, d.At(logpath.FromRoot(recorded))...)
	}
	return blobs
}

func (f *Finder) inSymbolStores(name, id string) (blobs []container.Blob) {
	key, ok := symsrv.NewKey(name, id)
	if !ok {
		return nil
	}
	for _, store := range slices.Concat(f.dirs, f.symbolPath.Folders) {
		blobs = append(blobs, key.In(store)...)
	}
	return blobs
}

// inSymbolFolders looks where a debugger does: for cart.dll, at the top, in dll and in symbols/dll.
func (f *Finder) inSymbolFolders(object *image.File, name string) (blobs []container.Blob) {
	kind := strings.TrimPrefix(filepath.Ext(object.Path), ".")
	for _, folder := range f.symbolPath.Folders {
		for _, below := range [...]string{"", kind, path.Join("symbols", kind)} {
			blobs = append(blobs, folder.InAnyCase(path.Join(below, name))...)
		}
	}
	return blobs
}

func (f *Finder) pdbsInTrees(name string) (blobs []container.Blob) {
	for _, d := range f.dirs {
		blobs = append(blobs, d.Search(name)...)
	}
	return blobs
}

func (f *Finder) fromSymbolServers(name, id string) *image.File {
	key, ok := symsrv.NewKey(name, id)
	if !ok || !f.symbolPath.HasServers() {
		return nil
	}
	file := f.fetchOnce("symbol server:"+key.Folder(), func() (string, error) { return f.symbolPath.Fetch(f.ctx, key) })
	// A wrong file that the download has replaced stays open until the next batch.
	if file == nil || !file.HasID(id) {
		return nil
	}
	return file
}

// storedNames returns the names that a store could have the object under, if the log has an ID.
func (s *Search) storedNames() (names []string) {
	for _, sp := range s.spellings {
		if name := logpath.Base(sp.path); s.name.BuildID != "" && !sp.guess && logpath.ModuleExtension(name) != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func (s *Search) inSymbolStores() []Candidate {
	for _, name := range s.storedNames() {
		for _, blob := range s.finder.inSymbolStores(name, s.name.BuildID) {
			if file := s.finder.open(blob); file != nil && file.HasID(s.name.BuildID) {
				return []Candidate{{File: file, Logged: s.logged()}}
			}
		}
	}
	return nil
}

func (s *Search) onSymbolServers() []Candidate {
	for _, name := range s.storedNames() {
		if file := s.finder.fromSymbolServers(name, s.name.BuildID); file != nil {
			return []Candidate{{File: file, Logged: s.logged()}}
		}
	}
	return nil
}
