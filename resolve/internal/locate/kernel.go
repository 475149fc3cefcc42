package locate

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
)

// This file finds a kernel and its modules. Their names are no paths, and no
// program or library is a candidate: the module "zfs" is not /sbin/zfs.

// vmlinux is what a frame with no module calls its object.
const vmlinux = "vmlinux"

func (s *Search) kernelSteps() []func() []Candidate {
	if s.name.Object == vmlinux {
		return []func() []Candidate{s.given, s.byBuildID, s.inTrees, s.mainProgram, s.installedKernels, s.inFurtherPackages}
	}
	return []func() []Candidate{s.given, s.byBuildID, s.modulesInTrees, s.givenObjectFiles, s.installedModules, s.inFurtherPackages}
}

// installedKernels looks where distributions and "make modules_install" put
// one, and in the working folder.
func (s *Search) installedKernels() (found []Candidate) {
	blobs := s.finder.atPaths(vmlinux)
	if release := s.name.Release; isRelease(release) {
		modules := "/lib/modules/" + release
		blobs = slices.Concat(blobs,
			s.finder.debugBlobs("/boot/vmlinux-"+release),
			s.finder.debugBlobs(modules+"/vmlinux"),
			s.finder.atPaths("vmlinux-"+release, modules+"/build/vmlinux", modules+"/vmlinux", "/boot/vmlinux-"+release))
	}
	for _, blob := range blobs {
		found = append(found, Candidate{File: s.finder.open(blob), Logged: vmlinux})
	}
	return found
}

func (s *Search) modulesInTrees() []Candidate { return s.modulesIn(s.finder.dirs...) }

// installedModules also looks in the working folder, where a module of one's own is built.
func (s *Search) installedModules() (found []Candidate) {
	for _, name := range [...]string{s.name.Object, strings.ReplaceAll(s.name.Object, "_", "-")} {
		found = append(found, Candidate{File: s.finder.openPath(name + ".ko"), Logged: s.name.Object})
	}
	if !isRelease(s.name.Release) {
		return found
	}
	modules := "/lib/modules/" + s.name.Release
	return append(found, s.modulesIn(s.finder.tree(systemDebugDir+modules), s.finder.tree(modules))...)
}

func (s *Search) modulesIn(trees ...container.Container) (found []Candidate) {
	for _, tree := range trees {
		for _, blob := range tree.Search(s.name.Object) {
			if path.Ext(container.ObjectName(blob.Path())) != ".ko" {
				continue
			}
			file, err := s.finder.Open(blob)
			if err != nil && s.Obstacle == nil {
				s.obstruct(blob, err)
			}
			found = append(found, Candidate{File: file, Logged: s.name.Object})
		}
	}
	return found
}

// givenObjectFiles is for a module under a name that is no module's, such as cart.o.
func (s *Search) givenObjectFiles() (found []Candidate) {
	for _, file := range s.finder.Given() {
		name := container.ObjectName(file.Path)
		if file.Linkage == image.Unlinked && path.Ext(name) != ".ko" && !strings.HasPrefix(name, vmlinux) {
			found = append(found, Candidate{File: file, Logged: s.name.Object, Given: true, Guess: true})
		}
	}
	return found
}

// tree returns a folder of this machine, which is then indexed only once.
func (f *Finder) tree(folder string) container.Container {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.trees[folder] == nil {
		f.trees[folder] = container.Folder(folder)
	}
	return f.trees[folder]
}

// ReleaseOf returns the release that a kernel or module belongs to, or "". A
// debug-only file has lost the text that says so, and goes by its path.
func ReleaseOf(file *image.File) string {
	release := file.KernelRelease()
	if release != "" {
		return release
	}
	release, named := strings.CutPrefix(container.ObjectName(file.Path), vmlinux+"-")
	if !named {
		_, below, _ := strings.Cut(filepath.ToSlash(file.Path), "lib/modules/")
		release, _, _ = strings.Cut(below, "/")
	}
	if !isRelease(release) {
		return ""
	}
	return release
}

// isRelease accepts "6.1.0-18-amd64", but neither "6.1", "old" nor a path.
func isRelease(text string) bool {
	parts := strings.SplitN(text, ".", 3)
	isOther := func(part string) bool { return part == "" || part[0] < '0' || part[0] > '9' }
	return len(parts) == 3 && !slices.ContainsFunc(parts, isOther) && !strings.ContainsAny(text, `/\`)
}
