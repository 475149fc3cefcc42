package container

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"btfilt/resolve/internal/mapped"
)

// ArchiveMagic starts a static library.
const ArchiveMagic = "!<arch>\n"

// maxNamesakes bounds the members of one name in an archive.
const maxNamesakes = 256

// Member returns the blob that stands for the members of one name in a BSD archive.
// There can be several, from different folders or for different machines.
func Member(archive Blob, name string) Blob { return member{archive, name} }

type member struct {
	Blob
	name string
}

func (m member) Path() string { return m.Blob.Path() + "(" + m.name + ")" }

func (m member) Identity() string { return m.Blob.Identity() + "\x00" + m.name }

func (m member) in(archives []*mapped.File) (found []*mapped.File, err error) {
	for _, archive := range archives {
		rest, ok := bytes.CutPrefix(archive.Data, []byte(ArchiveMagic))
		if !ok {
			return nil, errors.New("not a static library")
		}
		for len(rest) > 0 && len(found) < maxNamesakes && err == nil {
			var e entry
			e, rest, err = nextEntry(rest)
			if err == nil && string(e.name) == m.name {
				part := archive.Part(e.contents)
				part.Modified = e.modified
				found = append(found, part)
			}
		}
	}
	switch {
	case found != nil:
		return found, nil
	case err != nil:
		return nil, fmt.Errorf("a damaged static library: %w", err)
	}
	return nil, errors.New("the library has no such member")
}

type entry struct {
	name, contents []byte
	modified       int64
}

// nextEntry reads the member that data starts with: see <ar.h>.
func nextEntry(data []byte) (e entry, rest []byte, err error) {
	const headerSize = 60
	if len(data) < headerSize || string(data[58:headerSize]) != "`\n" {
		return e, nil, errors.New("a member has no header")
	}
	header, rest := data[:headerSize], data[headerSize:]
	size, ok := decimal(header[48:58])
	if !ok || size > int64(len(rest)) {
		return e, nil, errors.New("a member is cut short")
	}
	e.name = bytes.TrimRight(header[:16], " /")
	e.contents = rest[:size]
	e.modified, _ = decimal(header[16:28])
	// "#1/12" says that the name is the first 12 bytes of the contents.
	if digits, long := bytes.CutPrefix(e.name, []byte("#1/")); long {
		length, ok := decimal(digits)
		if !ok || length > size {
			return e, nil, errors.New("a member's name is cut short")
		}
		e.name, e.contents = bytes.TrimRight(e.contents[:length], "\x00"), e.contents[length:]
	}
	return e, rest[min(size+size%2, int64(len(rest))):], nil
}

func decimal(field []byte) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimSpace(string(field)), 10, 64)
	return n, err == nil && n >= 0
}
