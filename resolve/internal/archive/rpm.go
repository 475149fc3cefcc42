package archive

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
)

// An rpm is a lead, a header of signatures, a header of metadata, and a cpio payload.
const (
	rpmMagic    = "\xed\xab\xee\xdb"
	rpmLeadSize = 96
)

// A tag names a field of a header: see rpm's rpmtag.h.
type tag uint32

const (
	// These two are among the signatures, and count the metadata and the payload.
	tagSize     tag = 1000
	tagLongSize tag = 270

	tagFileSizes     tag = 1028
	tagFileModes     tag = 1030
	tagFileInodes    tag = 1096
	tagDirIndexes    tag = 1116
	tagBaseNames     tag = 1117
	tagDirNames      tag = 1118
	tagLongFileSizes tag = 5008
)

type rpm struct {
	data     *io.SectionReader
	metadata header
	files    payload
}

func (r *rpm) split() error {
	if r.files.packed != nil {
		return nil
	}
	signatures, end, err := readHeader(r.data, rpmLeadSize)
	if err != nil {
		return err
	}
	start := (end + 7) &^ 7
	for _, size := range append(signatures.numbers(tagSize), signatures.numbers(tagLongSize)...) {
		if size > r.data.Size()-start {
			return errCutShort
		}
	}
	r.metadata, end, err = readHeader(r.data, start)
	if err != nil {
		return err
	}
	r.files = payload{packed: io.NewSectionReader(r.data, end, r.data.Size()-end), start: end}
	return nil
}

func (r *rpm) Preview() (Preview, error) {
	if err := r.split(); err != nil {
		return Preview{}, err
	}
	entries, err := r.entries()
	preview := Preview{Scope: FilesAndLinks}
	for _, e := range entries {
		if e.isFile() || e.isLink() {
			preview.Names = append(preview.Names, rooted(e.name))
		}
	}
	return preview, err
}

// entries returns what the metadata says of each member.
func (r *rpm) entries() ([]cpioEntry, error) {
	h := r.metadata
	names, folders, inFolder := h.strings(tagBaseNames), h.strings(tagDirNames), h.numbers(tagDirIndexes)
	modes, inodes := h.numbers(tagFileModes), h.numbers(tagFileInodes)
	sizes := append(h.numbers(tagLongFileSizes), h.numbers(tagFileSizes)...)
	if min(len(inFolder), len(modes), len(inodes), len(sizes)) < len(names) {
		return nil, errors.New("its lists of files differ in length")
	}
	var list listing
	var entries []cpioEntry
	for i, name := range names {
		if inFolder[i] < 0 || inFolder[i] >= int64(len(folders)) {
			return nil, errors.New("a file is in no folder")
		}
		list.bytes += len(folders[inFolder[i]]) + len(name)
		if err := list.count(); err != nil {
			return nil, err
		}
		entries = append(entries, cpioEntry{name: folders[inFolder[i]] + name, mode: modes[i], inode: inodes[i], size: sizes[i]})
	}
	return entries, nil
}

func (r *rpm) Members() ([]Member, error) {
	if err := r.split(); err != nil {
		return nil, err
	}
	described, err := r.entries()
	if err != nil {
		return nil, err
	}
	return cpioMembers(&r.files, described)
}

func (r *rpm) Contents(m Member) (io.Reader, error) {
	if err := r.split(); err != nil {
		return nil, err
	}
	return r.files.Contents(m)
}

func (r *rpm) Close() { r.files.Close() }

// A header is an index of fields, and the bytes that they point into.
type header struct{ index, store []byte }

const indexRowSize = 16

func readHeader(data *io.SectionReader, at int64) (h header, end int64, err error) {
	var intro [16]byte
	if _, err := data.ReadAt(intro[:], at); err != nil {
		return h, 0, err
	}
	at += int64(len(intro))
	indexSize := indexRowSize * int64(binary.BigEndian.Uint32(intro[8:]))
	size := indexSize + int64(binary.BigEndian.Uint32(intro[12:]))
	switch {
	case string(intro[:3]) != "\x8e\xad\xe8" || size > maxMetadata:
		return h, 0, errors.New("it has no header")
	case size > data.Size()-at:
		return h, 0, errCutShort
	}
	whole := make([]byte, size)
	_, err = data.ReadAt(whole, at)
	return header{whole[:indexSize], whole[indexSize:]}, at + size, err
}

// field returns the type and number of a field's values, and the bytes from their start.
func (h header) field(wanted tag) (kind uint32, count int, values []byte) {
	for row := h.index; len(row) > 0; row = row[indexRowSize:] {
		offset := int64(binary.BigEndian.Uint32(row[8:]))
		if tag(binary.BigEndian.Uint32(row)) == wanted && offset <= int64(len(h.store)) {
			return binary.BigEndian.Uint32(row[4:]), int(min(binary.BigEndian.Uint32(row[12:]), maxMembers+1)), h.store[offset:]
		}
	}
	return 0, 0, nil
}

func (h header) numbers(wanted tag) (all []int64) {
	const int16Kind, int64Kind = 3, 5
	kind, count, values := h.field(wanted)
	if kind < int16Kind || kind > int64Kind {
		return nil
	}
	width := 2 << (kind - int16Kind)
	for ; len(all) < count && len(values) >= width; values = values[width:] {
		var number int64
		for _, b := range values[:width] {
			number = number<<8 | int64(b)
		}
		all = append(all, number)
	}
	return all
}

func (h header) strings(wanted tag) (all []string) {
	_, count, values := h.field(wanted)
	for len(all) < count && len(values) > 0 {
		var text []byte
		text, values, _ = bytes.Cut(values, []byte{0})
		all = append(all, string(text))
	}
	return all
}
