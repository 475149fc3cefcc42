package container

import (
	"bytes"
	"encoding/binary"
	"encoding/gob"
	"hash/fnv"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/resolve/internal/archive"
)

// This file learns what a package holds, and remembers it in the cache.

// A digest tells in little space which keys a package may have members under.
type digest struct {
	hashes []uint32 // sorted
	scope  archive.Scope
}

func hashOf(key string) uint32 {
	sum := fnv.New32a()
	sum.Write([]byte(key))
	return sum.Sum32()
}

func digestOf(preview archive.Preview) digest {
	var hashes []uint32
	for _, name := range preview.Names {
		for _, key := range keysOf(name) {
			hashes = append(hashes, hashOf(key))
		}
	}
	slices.Sort(hashes)
	return digest{slices.Clone(slices.Compact(hashes)), preview.Scope}
}

func (d digest) has(hash uint32) bool {
	_, found := slices.BinarySearch(d.hashes, hash)
	return found
}

func (p *pack) saveDigest(preview archive.Preview) {
	p.digest = digestOf(preview)
	record := []byte{byte(p.digest.scope)}
	for _, hash := range p.digest.hashes {
		record = binary.LittleEndian.AppendUint32(record, hash)
	}
	p.slot.For([]byte("digest")).SaveSmall([][]byte{record})
}

func (p *pack) loadDigest() bool {
	entry := p.slot.For([]byte("digest")).Load()
	defer entry.Close()
	record, ok := entry.Record(0)
	if !ok || len(record) == 0 {
		return false
	}
	p.digest = digest{scope: archive.Scope(record[0])}
	for rest := record[1:]; len(rest) >= 4; rest = rest[4:] {
		p.digest.hashes = append(p.digest.hashes, binary.LittleEndian.Uint32(rest))
	}
	return true
}

// preview reads the package's metadata, unless that would mean unpacking it from another.
func (p *pack) preview() {
	if p.loadDigest() || p.outer != nil {
		return
	}
	p.damage = p.open()
	if p.damage != nil {
		return
	}
	defer p.close()
	var preview archive.Preview
	preview, p.damage = p.reader.Preview()
	if p.damage == nil {
		p.saveDigest(preview)
	}
}

// list returns the members. A damaged package has none, since any may be the damaged one.
func (p *pack) list() (members []archive.Member) {
	slot := p.slot.For([]byte("members"))
	entry := slot.Load()
	defer entry.Close()
	record, ok := entry.Record(0)
	if ok && gob.NewDecoder(bytes.NewReader(record)).Decode(&members) == nil {
		// Another run may have saved these since the digest was loaded.
		if p.digest.scope != archive.FilesAndLinks {
			p.digest = digestOf(archive.PreviewOf(members, archive.FilesAndLinks))
		}
		return members
	}
	if p.damage == nil {
		p.damage = p.open()
	}
	if p.damage != nil {
		return nil
	}
	defer p.close()
	members, p.damage = p.reader.Members()
	var encoded bytes.Buffer
	if p.damage == nil && gob.NewEncoder(&encoded).Encode(members) == nil {
		slot.SaveSmall([][]byte{encoded.Bytes()})
		p.saveDigest(archive.PreviewOf(members, archive.FilesAndLinks))
	}
	return members
}

// maxDepth is how many packages can lie around one.
const maxDepth = 2

func (p *pack) depth() int {
	if p.outer == nil {
		return 0
	}
	return 1 + p.outer.depth()
}

// holdsPackages is for an artifact of CI, or Android's bundle of APKs. The archives
// in a deb or an rpm are examples and data.
func (p *pack) holdsPackages() bool {
	isInstalled := strings.HasSuffix(p.path, "deb") || strings.HasSuffix(p.path, ".rpm")
	return p.depth() < maxDepth && !isInstalled && p.digest.has(hashOf(string(anyPackage)))
}

// isUnknown reports whether the package may hold files that its digest lacks.
func (p *pack) isUnknown() bool { return p.digest.scope == archive.None || p.holdsPackages() }

// family returns the first word of a name, which an object and its packages often
// share: libcart.so.2, libcart2-dbg_1.0_amd64.deb and cart-debuginfo-1.0.rpm.
func family(name string) string {
	name = strings.TrimPrefix(strings.ToLower(filepath.Base(name)), "lib")
	return name[:len(name)-len(strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz"))]
}
