package locate

import (
	"fmt"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
)

// addDirs makes one root of all packages, which comes after the folders.
func (f *Finder) addDirs(paths []string) error {
	for _, path := range paths {
		folder, err := f.packages.Add(path)
		if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		if folder != nil {
			f.dirs = append(f.dirs, folder)
		}
	}
	f.dirs = append(f.dirs, f.packages)
	return nil
}

// openGiven checks the files named with -e. A package among them serves as it would
// with -d, and if it holds a single file, that is given in its place.
func (f *Finder) openGiven(paths []string) error {
	f.named = paths
	var members []string
	for _, path := range paths {
		_, err := f.Open(container.File(path))
		switch {
		case err == nil, f.packages.AddPackage(path) == nil:
		case f.packages.AddAround(path) == nil:
			delete(f.attempts, path)
			members = append(members, path)
		default:
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	for _, path := range paths {
		if !slices.Contains(members, path) && f.openPath(path) != nil {
			f.options.Given = append(f.options.Given, path)
			continue
		}
		sole, isSole := f.packages.SoleFile(path)
		if !isSole {
			continue
		}
		_, err := f.Open(f.packages.ByPath(sole))
		if err == nil {
			f.options.Given = append(f.options.Given, sole)
		} else if sole == path {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

// widen reports whether more packages were looked into for a file. A system's libraries are
// in every trace and seldom wanted, so they are no cause to read all the tars in a build tree.
func (f *Finder) widen(name string) bool { return !IsSystem(name) && f.packages.Widen(name) }

// asPackaged drops the folder where Linux has its libraries, since a team's own package installs there too.
func asPackaged(name string) string {
	if hasAnyPrefix(name, "/usr/lib", "/lib") && strings.Contains(name, ".so") {
		return logpath.Base(name)
	}
	return name
}

// inFurtherPackages starts the search again, for as long as there are more packages to look into.
func (s *Search) inFurtherPackages() []Candidate {
	// The search for another name may have had more listed since this one began.
	if s.listed != s.finder.packages.Listed() || s.finder.widen(asPackaged(s.logged())) {
		s.steps = slices.Concat(s.localSteps(), s.steps)
	}
	return nil
}

// DebugFile returns the file with the debug info of an object that has none
// itself, or failing that, with more of its symbols. If there is none, the
// error tells of one that had to be refused.
func (f *Finder) DebugFile(object *image.File) (best *image.File, refused error) {
	for {
		best, refused = f.debugFile(object)
		if best != nil && best.HasLines() || object.HasGoTable() || !f.widen(object.Path) {
			return best, refused
		}
	}
}
