package container

import (
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/archive"
	"btfilt/resolve/internal/mapped"
)

// This file finds the members of [Packages] by name.

// A packed blob is a member of a package.
type packed struct {
	archive.Member
	pack *pack
	in   *Packages
}

func (m packed) Path() string { return m.pack.pathOf(m.Name) }

// Identity is shared by hard links.
func (m packed) Identity() string {
	return fmt.Sprintf("%s\x00%d %t", m.pack.path, m.Position, m.InPlace)
}

func (m packed) Open() (*mapped.File, error) {
	ps := m.in
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.options.Progress("unpacking " + m.Path())
	ps.keepReading(m.pack)
	file, err := m.pack.mapMember(m.Member)
	if err != nil && !m.pack.told {
		m.pack.told = true
		ps.options.Notice(fmt.Sprintf("%s: %v", m.Path(), err))
	}
	return file, err
}

// An index has the members of the packages that are listed.
type index struct{ byName, byKey map[string][]*packed }

func (ps *Packages) add(p *pack, members []archive.Member) {
	if ps.byName == nil {
		ps.index = index{map[string][]*packed{}, map[string][]*packed{}}
	}
	for _, m := range members {
		namesakes := ps.byName[m.Name]
		if last := len(namesakes) - 1; last >= 0 && namesakes[last].pack == p {
			namesakes[last].Member = m // unpacking would overwrite the earlier one
			continue
		}
		entry := &packed{m, p, ps}
		ps.byName[m.Name] = append(namesakes, entry)
		for _, key := range keysOf(m.Name) {
			ps.byKey[key] = append(ps.byKey[key], entry)
		}
	}
}

// A trail follows the links on the way to one name.
type trail struct {
	*Packages
	linksLeft int
}

func (ps *Packages) newTrail() *trail {
	const maxLinks = 256 // for all the releases that may hold the name
	return &trail{ps, maxLinks}
}

// filesAt returns the files that an absolute name leads to.
func (t *trail) filesAt(name string) (files []*packed) {
	steps := strings.Split(name[1:], "/")
	var keys []string
	for _, step := range steps {
		keys = append(keys, indexKey(step))
	}
	t.consider(name, keys...)
	reached := 0
	for _, step := range steps {
		reached += len("/") + len(step)
		for _, m := range t.byName[name[:reached]] {
			files = append(files, t.through(m, name[reached:])...)
		}
	}
	return files
}

// through goes on from a member with the rest of a name.
func (t *trail) through(m *packed, rest string) []*packed {
	switch {
	case m.Link == "" && rest == "":
		return []*packed{m}
	case m.Link == "" || t.linksLeft == 0:
		return nil
	}
	t.linksLeft--
	target := m.Link
	if !path.IsAbs(target) {
		target = path.Dir(m.Name) + "/" + target
	}
	files := t.filesAt(path.Clean(target + rest))
	// Another release can have a file of that name too.
	own := slices.DeleteFunc(slices.Clone(files), func(file *packed) bool { return file.pack != m.pack })
	if len(own) > 0 && rest == "" {
		return own
	}
	return files
}

func blobsOf(files []*packed) (blobs []Blob) {
	seen := map[*packed]bool{}
	for _, file := range files {
		if !seen[file] {
			seen[file] = true
			blobs = append(blobs, *file)
		}
	}
	return blobs
}

// At implements [Container].
func (ps *Packages) At(name string) []Blob {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.discover()
	if len(ps.onDisk) == 0 {
		return nil
	}
	return blobsOf(ps.newTrail().filesAt(path.Clean("/" + filepath.ToSlash(logpath.FromRoot(name)))))
}

// Below implements [Container]. No link leads out of the packages.
func (ps *Packages) Below(name string) []Blob { return ps.At(name) }

// InAnyCase implements [Container].
func (ps *Packages) InAnyCase(name string) []Blob {
	name = path.Clean("/" + name)
	return ps.under(name, indexKey(name), func(member string) bool { return strings.EqualFold(member, name) })
}

// Search implements [Container].
func (ps *Packages) Search(name string) []Blob {
	return ps.under(name, indexKey(name), func(member string) bool { return Means(name, member) })
}

// OfKind implements [Container].
func (ps *Packages) OfKind(kind Kind) []Blob {
	return ps.under("", string(kind), func(string) bool { return true })
}

func (ps *Packages) under(name, key string, wanted func(member string) bool) []Blob {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.consider(name, key)
	var files []*packed
	for _, m := range ps.byKey[key] {
		if wanted(m.Name) {
			files = append(files, ps.newTrail().through(m, "")...)
		}
	}
	return blobsOf(files)
}

// NameOf implements [Container].
func (ps *Packages) NameOf(blobPath string) (name string, inside bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p, name := ps.packAround(blobPath)
	return name, p != nil
}

// ByPath returns the blob at a path that was made from another blob's. Beside a
// member, that is a member too: of the same package, if it has one of that name.
func (ps *Packages) ByPath(blobPath string) Blob {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p, name := ps.packAround(blobPath)
	if p == nil {
		return File(blobPath)
	}
	files := ps.newTrail().filesAt(name)
	if files == nil {
		return absent(blobPath)
	}
	return *files[max(0, slices.IndexFunc(files, func(file *packed) bool { return file.pack == p }))]
}

// SoleFile returns the path of the only file in a package that was added, if it has
// just one. A member's path is returned as it is.
func (ps *Packages) SoleFile(packagePath string) (string, bool) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.discover()
	p := ps.byPath[absolute(packagePath)]
	if p == nil {
		return packagePath, true
	}
	ps.listAndTell(ps.where(func(other *pack) bool { return other == p }))
	var paths []string
	for name, namesakes := range ps.byName {
		isOwn := slices.ContainsFunc(namesakes, func(m *packed) bool { return m.pack == p && m.Link == "" })
		// Apple's tools add notes on each file, and a dSYM has its Info.plist.
		isNote := strings.HasPrefix(path.Base(name), ".") || strings.Contains(name, ".dSYM/") && !strings.Contains(name, dwarfFolder)
		if isOwn && !isNote {
			paths = append(paths, p.pathOf(name))
		}
	}
	if len(paths) != 1 {
		return "", false
	}
	return paths[0], true
}

type absent string

func (a absent) Path() string { return string(a) }

func (a absent) Identity() string { return string(a) }

func (absent) Open() (*mapped.File, error) { return nil, fs.ErrNotExist }
