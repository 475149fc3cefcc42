// Package archive reads the members of a deb, an rpm, a zip or a tar. It only
// reads: no name or link in an archive is ever taken for a path of this machine.
package archive

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"btfilt/internal/unpack"
)

// An Archive is not safe for concurrent use.
type Archive interface {
	// Preview returns what the archive says of itself, without unpacking its members.
	Preview() (Preview, error)
	// Members lists its files and symbolic links. This can take as long as unpacking it.
	Members() ([]Member, error)
	// Contents returns one of those files, to be read before any other call.
	Contents(Member) (io.Reader, error)
	Close()
}

// A Member is a file or a symbolic link.
type Member struct {
	// Name is clean and absolute, with the archive as the root.
	Name string
	// Link is where a symbolic link leads. It is empty for a file.
	Link string
	Size int64
	// Modified is in seconds since 1970, or zero if the archive does not say.
	Modified int64
	// Position tells the archive where the file is.
	Position int64
	// InPlace says that the file is not compressed, and that Position is its offset.
	InPlace bool
}

// A Preview has the names of an archive's members, as far as its metadata tells.
type Preview struct {
	Names []string
	Scope Scope
}

// PreviewOf returns the names of members.
func PreviewOf(members []Member, scope Scope) Preview {
	preview := Preview{Scope: scope}
	for _, m := range members {
		preview.Names = append(preview.Names, m.Name)
	}
	return preview
}

// A Scope says which members a [Preview] is sure to name.
type Scope uint8

// The scopes.
const (
	None Scope = iota
	Files
	FilesAndLinks
)

// Limits that a hostile archive cannot raise.
const (
	maxMembers = 1_000_000
	maxName    = 4096
	// maxNames bounds the names and links of all members together.
	maxNames = 128 << 20
	// maxMetadata bounds a deb's control files, and an rpm's header.
	maxMetadata = 128 << 20
)

var (
	// ErrNoArchive is for a file of any other kind.
	ErrNoArchive = errors.New("not a deb, rpm, zip or tar")
	errCutShort  = errors.New("the package is cut short")
)

// Open tells the kind of an archive by its first bytes. It fails only if it is none.
func Open(data *io.SectionReader) (Archive, error) {
	head := headOf(data)
	kind := unpack.Sniff(head)
	switch {
	case bytes.HasPrefix(head, []byte(debMagic)):
		return explained{&deb{data: data}}, nil
	case bytes.HasPrefix(head, []byte(rpmMagic)):
		return explained{&rpm{data: data}}, nil
	case kind.Class == unpack.Zip:
		return explained{&zipArchive{data: data}}, nil
	case kind.Class == unpack.Tar, kind.Class == unpack.Compressed && mayHoldTar(data):
		return explained{&tarArchive{payload{packed: data}}}, nil
	case kind.Class == unpack.Unsupported:
		return nil, fmt.Errorf("%w: %w", ErrNoArchive, unpack.ErrUnsupported(kind.Name))
	}
	return nil, ErrNoArchive
}

func headOf(data *io.SectionReader) []byte {
	head := make([]byte, 4096)
	n, _ := data.ReadAt(head, 0) // an error comes again with the next read
	return head[:n]
}

// mayHoldTar is true for data that is too damaged to tell, so that listing it says so.
func mayHoldTar(packed *io.SectionReader) bool {
	contents, err := unpack.Stream(unpack.Buffer(io.NewSectionReader(packed, 0, packed.Size())))
	if err != nil {
		return true
	}
	head, err := io.ReadAll(io.LimitReader(contents, tarBlock))
	return err != nil || unpack.Sniff(head).Class == unpack.Tar
}

// IsNamed reports whether a file has the name of an archive.
func IsNamed(name string) bool {
	name = strings.ToLower(name)
	extension := path.Ext(name)
	switch extension {
	case ".deb", ".ddeb", ".udeb", ".ipk", ".tar", ".tgz", ".txz", ".tbz", ".tbz2", ".tzst",
		".zip", ".apk", ".apks", ".xapk", ".aab", ".aar", ".ipa", ".whl", ".jar", ".war", ".nupkg", ".snupkg", ".conda":
		return true
	case ".rpm":
		return !strings.HasSuffix(name, ".src.rpm")
	case ".gz", ".xz", ".bz2", ".zst":
		return strings.HasSuffix(name, ".tar"+extension)
	}
	return false
}

// A listing collects members within the limits.
type listing struct {
	members     []Member
	seen, bytes int
}

// count is for every entry, listed or not.
func (l *listing) count() error {
	l.seen++
	if l.seen > maxMembers || l.bytes > maxNames {
		return refusal(fmt.Sprintf("the package is over the limit of %d members, or %d MiB of names", maxMembers, maxNames>>20))
	}
	return nil
}

func (l *listing) add(m Member) {
	if len(m.Name) > maxName || len(m.Link) > maxName {
		return
	}
	m.Name = rooted(m.Name)
	l.bytes += len(m.Name) + len(m.Link)
	l.members = append(l.members, m)
}

// rooted drops any ".." that would leave the archive.
func rooted(name string) string { return path.Clean("/" + name) }

// A refusal is an error that needs no further words.
type refusal string

func (r refusal) Error() string { return string(r) }

// explained words the errors of an archive to follow its name.
type explained struct{ Archive }

func (e explained) Preview() (Preview, error) {
	preview, err := e.Archive.Preview()
	return preview, explain(err)
}

func (e explained) Members() ([]Member, error) {
	members, err := e.Archive.Members()
	if err != nil {
		return nil, explain(err)
	}
	return members, nil
}

func (e explained) Contents(m Member) (io.Reader, error) {
	contents, err := e.Archive.Contents(m)
	return &sized{contents, m.Size}, explain(err)
}

// A sized reader fails unless it has as many bytes as were listed.
type sized struct {
	io.Reader
	left int64
}

func (s *sized) Read(p []byte) (int, error) {
	n, err := s.Reader.Read(p)
	s.left -= int64(n)
	if errors.Is(err, io.EOF) && s.left == 0 {
		return n, err
	}
	return n, explain(err)
}

func explain(err error) error {
	switch {
	case err == nil, errors.As(err, new(refusal)), errors.As(err, new(unpack.Unreadable)):
		return err
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, errCutShort):
		return errCutShort
	}
	return fmt.Errorf("the package is damaged: %w", err)
}
