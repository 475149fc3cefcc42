package container

import (
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"btfilt/resolve/internal/archive"
	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/mapped"
)

// A pack is one package: a file on disk, or a member of another package.
type pack struct {
	// path names it in messages, and starts the paths of its members.
	path string
	size int64
	// named is set if the user gave it, and not just its folder.
	named bool
	slot  cache.Slot
	// onDisk is the outermost file, as it was when it was found.
	onDisk mapped.Version
	// outer and member say where it is, if that is in another package.
	outer  *pack
	member archive.Member

	digest digest
	listed bool
	// damage is why it cannot be read, and told whether the user knows.
	damage error
	told   bool

	unpacked int64 // bytes so far
	// These are set while it is open.
	bytes  extent
	reader archive.Archive
}

// An extent is a stretch of an open file.
type extent struct {
	*cache.Copy
	start, size int64
}

func packAt(path string, root cache.Slot) (*pack, error) {
	version, err := mapped.VersionOf(path)
	if err != nil {
		return nil, err
	}
	p := &pack{path: filepath.Clean(path), size: version.Info.Size(), onDisk: version}
	p.slot = slotFor(version, root)
	return p, nil
}

// slotFor has only the file's place and times to go by: a package has no ID that is quick to read.
func slotFor(v mapped.Version, root cache.Slot) cache.Slot {
	return root.For(fmt.Appendf(nil, "packed %s %d %d %d", absolute(File(v.Location).Identity()), v.Info.Size(), v.Info.ModTime().UnixNano(), v.Touched))
}

func absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil {
		return whole
	}
	return path
}

// inner returns the package that is one of p's members.
func (p *pack) inner(m archive.Member) *pack {
	return &pack{path: p.pathOf(m.Name), size: m.Size, slot: p.slotOf(m), onDisk: p.onDisk, outer: p, member: m}
}

func (p *pack) pathOf(name string) string { return p.path + filepath.FromSlash(name) }

func (p *pack) slotOf(m archive.Member) cache.Slot {
	return p.slot.For(fmt.Appendf(nil, "member %d %d", m.Position, m.Size))
}

func (p *pack) open() (err error) {
	if p.reader != nil {
		return nil
	}
	p.bytes, err = p.whole()
	if err != nil {
		return err
	}
	p.reader, err = archive.Open(io.NewSectionReader(p.bytes.File, p.bytes.start, p.bytes.size))
	if err != nil {
		p.bytes.Close()
	}
	return err
}

func (p *pack) close() {
	if p.reader != nil {
		p.reader.Close()
		p.bytes.Close()
		p.reader = nil
	}
	if p.outer != nil {
		p.outer.close()
	}
}

// whole opens the package's own bytes.
func (p *pack) whole() (extent, error) {
	if p.outer != nil {
		return p.outer.extentOf(p.member)
	}
	file, _, err := mapped.OpenRegular(p.path)
	if err != nil {
		return extent{}, err
	}
	if p.onDisk.Changed() {
		file.Close()
		return extent{}, mapped.ErrChanged
	}
	return extent{Copy: &cache.Copy{File: file}, size: p.size}, nil
}

// extentOf opens a member where it lies, or else its unpacked copy.
func (p *pack) extentOf(m archive.Member) (extent, error) {
	if !m.InPlace {
		unpacked, err := p.slotOf(m).Copy(func() (io.Reader, error) { return p.unpack(m) })
		if err != nil {
			return extent{}, err
		}
		return extent{Copy: unpacked, size: unpacked.Size}, nil
	}
	around, err := p.whole()
	if err != nil {
		return extent{}, err
	}
	if m.Position < 0 || m.Size < 0 || m.Size > around.size-m.Position {
		around.Close()
		return extent{}, fs.ErrInvalid
	}
	return extent{around.Copy, around.start + m.Position, m.Size}, nil
}

// unpack keeps count, since the members of a zip can share their bytes.
func (p *pack) unpack(m archive.Member) (io.Reader, error) {
	if m.Size > unpackedLimit(p.onDisk.Info.Size())-p.outermost().unpacked {
		return nil, fmt.Errorf("its %d bytes are over the limit for a package of %d", m.Size, p.onDisk.Info.Size())
	}
	p.outermost().unpacked += m.Size
	if err := p.open(); err != nil {
		return nil, err
	}
	return p.reader.Contents(m)
}

// unpackedLimit is the most that is written for a packed file. Code and symbols shrink about tenfold.
func unpackedLimit(packedSize int64) int64 {
	const freeBytes, maxRatio = 64 << 20, 100
	return freeBytes + maxRatio*packedSize
}

func (p *pack) outermost() *pack {
	if p.outer == nil {
		return p
	}
	return p.outer.outermost()
}

// mapMember returns a member as a file that changes when the package does.
func (p *pack) mapMember(m archive.Member) (*mapped.File, error) {
	at, err := p.extentOf(m)
	if err != nil {
		return nil, err
	}
	defer at.Close()
	file, err := mapped.Map(at.File, at.start, at.size)
	if err != nil {
		return nil, err
	}
	file.Path, file.Version, file.Modified = p.pathOf(m.Name), p.onDisk, m.Modified
	return file, nil
}
