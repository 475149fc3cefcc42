package unpack

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
)

// Unreadable is the error for data that is whole, but is packed in a way that is not read.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

// ErrUnsupported returns the error for a way to pack files that is not read.
func ErrUnsupported(packing string) error {
	return Unreadable("it is packed with " + packing + ", which btfilt does not read; unpack it first")
}

// OpenZip reads the list of a zip's members. Their names are not checked.
func OpenZip(whole *io.SectionReader) (*zip.Reader, error) {
	members, err := zip.NewReader(whole, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errors.New("the archive is cut short or damaged: its list of members cannot be read")
	}
	const bzip2, zstd, xz = 12, 93, 95 // methods, from section 4.4.5 of PKWARE's APPNOTE
	for _, method := range [...]uint16{bzip2, zstd, xz} {
		members.RegisterDecompressor(method, decompress)
	}
	return members, nil
}

// IsEncrypted reports whether a member needs a password.
func IsEncrypted(member *zip.File) bool { return member.Flags&1 != 0 }

// ZipMember returns the contents of a member.
func ZipMember(member *zip.File) (io.ReadCloser, error) {
	if IsEncrypted(member) {
		return nil, Unreadable("it is encrypted")
	}
	contents, err := member.Open()
	switch {
	case errors.Is(err, zip.ErrAlgorithm):
		return nil, ErrUnsupported(methodName(member.Method))
	case errors.Is(err, io.EOF):
		return nil, io.ErrUnexpectedEOF
	}
	return contents, err
}

func methodName(method uint16) string {
	if name, known := map[uint16]string{9: "deflate64", 14: "lzma", 98: "ppmd"}[method]; known {
		return name
	}
	return fmt.Sprintf("zip's method %d", method)
}

func decompress(packed io.Reader) io.ReadCloser {
	contents, err := Stream(Buffer(packed))
	if err != nil {
		contents = failed{err}
	}
	return io.NopCloser(contents)
}

type failed struct{ err error }

func (f failed) Read([]byte) (int, error) { return 0, f.err }
