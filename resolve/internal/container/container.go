// Package container says where the bytes of object files come from. A container,
// such as a folder or some packages, yields blobs. What format a blob has is not its concern.
package container

import (
	"path/filepath"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/mapped"
)

// A Blob is a place where a file may be. Nothing is read until it is opened.
type Blob interface {
	// Path names the blob in messages.
	Path() string
	// Identity is the same for all the paths that lead to one file.
	Identity() string
	Open() (*mapped.File, error)
}

// A Container serves as a sysroot, a build-ID store and a build tree. Names in
// it are separated by slashes. It is safe for concurrent use, but for Expire.
type Container interface {
	// At returns where name leads if the container is taken as the root: neither
	// ".." nor a symbolic link leaves it. Several packages can each have a file there.
	At(name string) []Blob
	// Below is like At, but follows links wherever they lead.
	Below(name string) []Blob
	// InAnyCase is like Below, and matches each part of name in any letter case.
	InAnyCase(name string) []Blob
	// Search returns the files at any depth that name can mean, by [Means].
	Search(name string) []Blob
	// OfKind returns the files of a kind, at any depth.
	OfKind(Kind) []Blob
	// NameOf returns the absolute name in the container of a path that lies in it.
	NameOf(blobPath string) (name string, inside bool)
	// Expire lets Search see new files: at once, or else when that is cheap.
	Expire(now bool)
}

// ObjectName returns a base name without what marks a debug file or a compressed one.
func ObjectName(name string) string {
	name = logpath.Base(filepath.ToSlash(name))
	for _, suffix := range [...]string{".gz", ".xz", ".zst", ".gsym", ".debug", ".dbg", ".dwarf", ".sym", ".unstripped"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

// Stem is what the names of an object, its other versions and its debug file share.
func Stem(name string) string {
	name = ObjectName(name)
	if library, _, versioned := strings.Cut(name, ".so."); versioned {
		return library + ".so"
	}
	if strings.HasPrefix(name, "vmlinux-") { // its release follows
		return "vmlinux"
	}
	// The kernel spells a module's name with underscores.
	return strings.ReplaceAll(strings.TrimSuffix(name, ".ko"), "-", "_")
}

// Means reports whether a logged name can stand for a file or its debug file: by
// their [Stem], or as Windows spells names.
func Means(logged, file string) bool {
	if Stem(logged) == Stem(file) {
		return true
	}
	file = ObjectName(file)
	if logpath.ModuleExtension(file) == ".pdb" && logpath.ModuleExtension(logged) != "" {
		return logpath.Module(logged) == logpath.Module(file)
	}
	return logpath.SameModule(logged, file)
}

// indexKey is the same for a name and every file that it [Means].
func indexKey(name string) string { return logpath.Module(Stem(name)) }

// File returns the blob at a path on this machine.
func File(path string) Blob { return file(path) }

type file string

func (f file) Path() string { return string(f) }

func (f file) Identity() string {
	target, err := filepath.EvalSymlinks(string(f))
	if err != nil {
		return string(f)
	}
	return target
}

func (f file) Open() (*mapped.File, error) { return mapped.Open(string(f)) }

// Bytes returns a blob that is already in memory.
func Bytes(name string, data []byte) Blob { return inMemory{name, data} }

type inMemory struct {
	name string
	data []byte
}

func (m inMemory) Path() string { return m.name }

func (m inMemory) Identity() string { return m.name }

func (m inMemory) Open() (*mapped.File, error) { return &mapped.File{Path: m.name, Data: m.data}, nil }
