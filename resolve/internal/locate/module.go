package locate

import (
	"fmt"
	"iter"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/wasm"
)

// This file finds WebAssembly modules, which a log knows by a URL, by the name
// that they give themselves, or not at all.

func (s *Search) moduleSteps() []func() []Candidate {
	f := s.finder
	logged := pathIn(s.name.Object)
	isNamed := func(file *image.File) bool {
		return file.Module != nil && logged != "" && (file.Module.Name == logged || container.Means(logged, file.Path))
	}
	anyFile := func(*image.File) bool { return true }
	return []func() []Candidate{
		func() []Candidate { return s.among(f.Given(), isNamed, Candidate{Given: true}) },
		func() []Candidate { return s.among(slices.Collect(f.each(nil, logged)), anyFile, Candidate{}) },
		func() []Candidate { return s.among(f.Given(), anyFile, Candidate{Given: true}) },
		func() []Candidate { return s.among(f.modulesInDirs(), isNamed, Candidate{}) },
		func() []Candidate { return s.among(f.modulesInDirs(), anyFile, Candidate{Guess: true}) },
		func() []Candidate {
			if !isUsable(logged) || !strings.HasSuffix(logged, ".wasm") {
				return nil
			}
			return s.among(slices.Collect(f.each(f.host.At(logged))), anyFile, Candidate{})
		},
		s.inFurtherPackages,
	}
}

// among makes a candidate like c of each wanted module that has code. Without
// the code, nothing tells where in the file it started.
func (s *Search) among(files []*image.File, wanted func(*image.File) bool, c Candidate) (found []Candidate) {
	for _, file := range files {
		switch {
		case file == nil || file.Module == nil || !wanted(file):
		case file.Code.Present():
			c.File, c.Logged = file, s.name.Object
			found = append(found, c)
		case s.Obstacle == nil && !c.Guess:
			s.Obstacle = fmt.Errorf("%s has no code, so the module that ran is needed too", file.Path)
		}
	}
	return found
}

// pathIn returns the path in a URL, or any other text as it is.
func pathIn(location string) string {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Path == "" {
		return location
	}
	return parsed.Path
}

// modulesInDirs returns the modules in the debug folders.
func (f *Finder) modulesInDirs() (files []*image.File) {
	const maxPlain = 10_000
	for _, d := range f.dirs {
		plain := d.OfKind(container.Plain)
		plain = slices.DeleteFunc(plain[:min(len(plain), maxPlain)], func(blob container.Blob) bool { return !f.startsAsModule(blob) })
		for file := range f.each(append(d.OfKind(container.Module), plain...)) {
			if file.Module != nil {
				files = append(files, file)
			}
		}
	}
	return files
}

// startsAsModule spares keeping every other object in a folder open.
func (f *Finder) startsAsModule(blob container.Blob) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	isModule, known := f.sniffed[blob.Path()]
	if known {
		return isModule
	}
	if data, err := blob.Open(); err == nil {
		var head [8]byte
		n, _ := data.ReadAt(head[:], 0) // a file that is cut short is none
		isModule = wasm.Sniff(head[:n])
		data.Close()
	}
	f.sniffed[blob.Path()] = isModule
	return isModule
}

// debugFileOfModule is [Finder.DebugFile] for a module.
func (f *Finder) debugFileOfModule(module *image.File) (best *image.File, refused error) {
	for file, linked := range f.moduleDebugCandidates(module) {
		if file == nil || file == module || file.Module == nil {
			continue
		}
		meant := linked || firstWord(file.Path) == firstWord(module.Path)
		switch {
		case !describesModule(file, module, meant):
			if meant && file.HasLines() {
				refused = fmt.Errorf("%s is from another build", file.Path)
			}
		case file.HasLines():
			return file, nil
		case best == nil && file.HasFullSymbols():
			best = file
		}
	}
	if link := module.Module.DebugURL; refused == nil && link != "" {
		refused = fmt.Errorf("its debug file %s was not found", link)
	}
	return best, refused
}

// firstWord is what shop.wasm shares with shop.debug.wasm and shop.wasm.debug.wasm.
func firstWord(name string) string {
	word, _, _ := strings.Cut(filepath.Base(name), ".")
	return word
}

// describesModule wants the same code too, since wasm-opt keeps the build ID as it rewrites that.
func describesModule(debug, module *image.File, meant bool) bool {
	haveIDs := debug.BuildID != "" && module.BuildID != ""
	switch {
	case haveIDs && debug.BuildID != module.BuildID:
		return false
	case debug.Code.Present():
		return sameCode(debug, module)
	}
	return haveIDs || meant
}

// moduleDebugCandidates yields files, and whether the module's link leads to each. It fetches no URL.
func (f *Finder) moduleDebugCandidates(module *image.File) iter.Seq2[*image.File, bool] {
	link := pathIn(module.Module.DebugURL)
	var beside []container.Blob
	for _, folder := range folders(module) {
		if link != "" && !logpath.IsAbs(link) {
			beside = append(beside, f.packages.ByPath(filepath.Join(folder, link)))
		}
		for _, name := range [...]string{logpath.Base(link), firstWord(module.Path) + ".debug.wasm", filepath.Base(module.Path) + ".debug.wasm"} {
			beside = append(beside, f.packages.ByPath(filepath.Join(folder, name)))
		}
	}
	places := [...]func() []*image.File{
		f.Given,
		func() []*image.File { return f.inStores(module.BuildID, ".debug") },
		func() []*image.File { return slices.Collect(f.each(beside, link)) },
		f.modulesInDirs,
	}
	return func(yield func(*image.File, bool) bool) {
		for _, filesAt := range places {
			for _, file := range filesAt() {
				if !yield(file, link != "" && filepath.Base(file.Path) == path.Base(link)) {
					return
				}
			}
		}
	}
}
