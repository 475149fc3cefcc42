package locate

import (
	"fmt"
	"hash/crc32"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/debuginfod"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
)

// A Candidate is a file that a name may mean.
type Candidate struct {
	File *image.File
	// Logged is the text that was taken to be its name.
	Logged string
	// Given is set for a file named with -e.
	Given bool
	// Guess is set if the name is weak evidence, so the frames must show that it fits.
	Guess bool
}

// A Search lists the candidates for one name, in tiers. Those of one tier are
// equally likely. Later tiers cost more, and are only looked for when asked for.
type Search struct {
	finder    *Finder
	name      Name
	spellings []spelling
	steps     []func() []Candidate
	tiers     [][]Candidate
	listed    int // packages, when the local steps began
	// Obstacle says why a file of the logged name could not be used, if one exists.
	Obstacle error
}

// Search starts looking for a name.
func (f *Finder) Search(name Name) *Search {
	s := &Search{finder: f, name: name, spellings: name.spellings()}
	s.steps = append(s.localSteps(), s.downloaded, s.onSymbolServers)
	return s
}

// localSteps look on this machine.
func (s *Search) localSteps() []func() []Candidate {
	s.listed = s.finder.packages.Listed()
	if s.name.InKernel {
		return s.kernelSteps()
	}
	if s.name.InModule {
		return s.moduleSteps()
	}
	f := s.finder
	steps := []func() []Candidate{s.given, s.live, s.byBuildID, s.inSymbolStores, s.atAPKOffset}
	for _, guess := range [...]bool{false, true} {
		for _, root := range append(slices.Clip(f.dirs), f.host) {
			for _, sp := range s.spellings {
				if sp.guess == guess {
					steps = append(steps, func() []Candidate { return s.at(root, sp) })
				}
			}
		}
	}
	return append(steps, s.inSymStores, s.inTrees, s.inTreesAsWindows, s.inSymsByName, s.inAPKs, s.inDSYMs,
		s.besideProgram, s.installed, s.mainProgram, s.inFurtherPackages)
}

// Tier returns the i'th group of candidates, or nil after the last.
func (s *Search) Tier(i int) []Candidate {
	for len(s.tiers) <= i && len(s.steps) > 0 {
		step := s.steps[0]
		s.steps = s.steps[1:]
		found := s.bySlice(step())
		// Native frames are never in a module.
		found = slices.DeleteFunc(found, func(c Candidate) bool { return c.File.Module != nil && !s.name.InModule })
		if len(found) > 0 {
			for j := range found {
				found[j].File = s.withCode(found[j].File)
				found[j].Guess = found[j].Guess || s.name.mayBeAnotherSystems(found[j].File)
			}
			s.tiers = append(s.tiers, found)
		}
	}
	if i < len(s.tiers) {
		return s.tiers[i]
	}
	return nil
}

// withCode swaps a debug-only file for its object, if that is at hand. The
// debug file is then found again by its build ID, debuglink or name.
func (s *Search) withCode(file *image.File) *image.File {
	if file.Code.Present() {
		return file
	}
	for other := range s.mayHaveCodeOf(file) {
		if slice := sliceWithID(other, file.BuildID); slice != nil && slice.Code.Present() {
			return slice
		}
		if file.BuildID == "" && other != nil && other.Code.Present() && (isNamesake(file, other) && other.BuildID == "" || linksTo(other, file)) {
			return other
		}
	}
	return file
}

func linksTo(object, debug *image.File) (links bool) {
	_ = mapped.Guard(func() error { // a file that changed is not the one
		link, crc := object.DebugLink()
		links = link != "" && !object.HasPDB && crc32.ChecksumIEEE(debug.Data) == crc
		return nil
	})
	return links
}

// mayHaveCodeOf opens no more files than it must, since each may have to be unpacked.
func (s *Search) mayHaveCodeOf(debug *image.File) iter.Seq[*image.File] {
	f := s.finder
	return func(yield func(*image.File) bool) {
		for _, file := range append(f.Given(), f.inStores(debug.BuildID, "")...) {
			if !yield(file) {
				return
			}
		}
		var blobs []container.Blob
		var names []string
		for _, sp := range s.spellings {
			for _, root := range append(slices.Clip(f.dirs), f.host) {
				blobs = append(blobs, root.At(sp.path)...)
			}
			// With no logged ID only the code can show another build, which is worth a search.
			if s.name.BuildID == "" {
				names = append(names, sp.path)
			}
		}
		f.each(blobs, names...)(yield)
	}
}

func (s *Search) logged() string {
	if s.name.Object != "" {
		return s.name.Object
	}
	return s.name.Mapped
}

func (s *Search) given() (found []Candidate) {
	for _, path := range s.finder.options.Given {
		c := Candidate{File: s.finder.openPath(path), Logged: s.logged(), Given: true}
		if i := slices.IndexFunc(s.spellings, func(sp spelling) bool { return container.Means(sp.path, path) }); i >= 0 {
			c.Logged = s.spellings[i].logged
		} else if sliceWithID(c.File, s.name.BuildID) == nil {
			continue
		}
		found = append(found, c)
	}
	return found
}

func (s *Search) live() []Candidate {
	for _, name := range [...]string{s.name.Mapped, s.name.Object} {
		if file := s.finder.adopted[name]; file != nil {
			return []Candidate{{File: file, Logged: s.logged()}}
		}
	}
	return nil
}

func (s *Search) byBuildID() []Candidate {
	for _, suffix := range [...]string{"", ".debug", ".gsym"} {
		files := s.finder.inStores(s.name.BuildID, suffix)
		if len(files) > 0 {
			return []Candidate{{File: files[0], Logged: s.logged()}}
		}
	}
	return nil
}

func (s *Search) at(root container.Container, sp spelling) (found []Candidate) {
	for _, blob := range root.At(sp.path) {
		file, err := s.finder.Open(blob)
		if err != nil && !isAbsent(err) && s.Obstacle == nil && !sp.guess && strings.Contains(sp.path, "/") {
			s.obstruct(blob, err)
		}
		found = append(found, Candidate{File: file, Logged: sp.logged, Guess: sp.guess})
	}
	return found
}

func (s *Search) obstruct(blob container.Blob, err error) {
	s.Obstacle = fmt.Errorf("%s: %w", blob.Path(), err)
}

// candidate opens a file that a spelling may mean. No other file has the extension
// of a Windows module by chance, so one that cannot be used is worth a word.
func (s *Search) candidate(blob container.Blob, sp spelling) Candidate {
	file, err := s.finder.Open(blob)
	if err != nil && s.Obstacle == nil && !sp.guess && logpath.ModuleExtension(blob.Path()) != "" {
		s.obstruct(blob, err)
	}
	return Candidate{File: file, Logged: sp.logged, Guess: sp.guess}
}

func (s *Search) inTrees() []Candidate {
	return s.searchTrees(func(logged, file string) bool { return container.Stem(logged) == container.Stem(file) })
}

// inTreesAsWindows comes second, since "shop" is likelier to mean shop than Shop.exe.
// It leaves PDBs out: nothing would show that one is of the build that ran.
func (s *Search) inTreesAsWindows() []Candidate {
	return s.searchTrees(func(logged, file string) bool { return container.Stem(logged) != container.Stem(file) && !isPDB(file) })
}

func (s *Search) searchTrees(wanted func(logged, file string) bool) (found []Candidate) {
	for _, sp := range s.spellings {
		for _, d := range s.finder.dirs {
			for _, match := range d.Search(sp.path) {
				if !wanted(sp.path, match.Path()) || s.name.isOfOtherABI(match) {
					continue
				}
				// Another version of a library has the same stem.
				otherVersion := strings.Contains(sp.path, ".so") && IsLibrary(sp.path) && !strings.HasPrefix(filepath.Base(match.Path()), logpath.Base(sp.path))
				c := s.candidate(match, sp)
				c.Guess = c.Guess || otherVersion
				found = append(found, c)
			}
		}
	}
	return found
}

// installed looks for a name with no folder where the shell or the loader would.
func (s *Search) installed() []Candidate {
	getenv := s.finder.options.Getenv
	for _, sp := range s.spellings {
		if strings.ContainsAny(sp.path, `/\ `) {
			continue
		}
		folders := filepath.SplitList(getenv("PATH"))
		if IsLibrary(sp.path) && logpath.ModuleExtension(sp.path) != ".dll" {
			multiarch, _ := filepath.Glob("/usr/lib/*-linux-*")
			folders = slices.Concat(filepath.SplitList(getenv("LD_LIBRARY_PATH")), multiarch, []string{"/usr/lib64", "/usr/lib", "/usr/local/lib"})
		}
		for _, folder := range folders {
			file := s.finder.openPath(filepath.Join(folder, sp.path))
			if file != nil {
				return []Candidate{{File: file, Logged: sp.logged, Guess: sp.guess}}
			}
		}
	}
	return nil
}

func (s *Search) mainProgram() (found []Candidate) {
	for _, file := range s.finder.Given() {
		if file == file.Slices[0] && !IsLibrary(s.logged()) && !IsLibrary(file.Path) && !strings.Contains(filepath.Base(file.Path), ".ko") && !isPDB(file.Path) {
			// A debugger's "cart" is as likely to be a DLL as the program under another name.
			guess := file.WindowsModule && logpath.ModuleExtension(s.logged()) == ""
			found = append(found, Candidate{File: file, Logged: s.logged(), Given: true, Guess: guess})
		}
	}
	return found
}

func (s *Search) downloaded() []Candidate {
	for _, kind := range [...]debuginfod.Kind{debuginfod.Executable, debuginfod.DebugInfo} {
		file := s.finder.download(s.name.BuildID, kind)
		if file != nil {
			return []Candidate{{File: file, Logged: s.logged()}}
		}
	}
	return nil
}

// SameBuild reports whether two files describe the same code.
func SameBuild(a, b *image.File) bool {
	if a == b || a.BuildID != "" && b.BuildID != "" {
		return a.BuildID == b.BuildID
	}
	return sameCode(a, b)
}

func sameCode(a, b *image.File) bool {
	same := false
	// A file that changed is not the same.
	_ = mapped.Guard(func() error {
		same = a.Code.Equal(&b.Code)
		return nil
	})
	return same
}

// Supplies reports whether the user has supplied a file that a word could name.
// Any word of a log is asked about, so it does not look where programs are installed.
func (f *Finder) Supplies(word string) bool {
	return slices.ContainsFunc(f.options.Given, func(path string) bool { return container.Means(word, path) }) ||
		slices.ContainsFunc(f.dirs, func(d container.Container) bool { return len(d.Search(word)) > 0 })
}
