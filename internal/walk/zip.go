package walk

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"os"

	"btfilt/internal/patherr"
	"btfilt/internal/unpack"
)

// maxSpooled is the largest zip that is copied to a temporary file.
const maxSpooled = 8 << 30

// zip needs the whole archive, since the list of members is at its end.
func (w *walker) zip(name string, from source) error {
	if from.whole != nil {
		w.budget.packed = from.whole.Size()
		return w.zipMembers(name, from.whole, from.depth)
	}
	spool, err := os.CreateTemp("", "btfilt-*.zip")
	if err != nil {
		return errSpooling(err)
	}
	// Where an open file can be removed, not even a signal leaves it behind.
	if os.Remove(spool.Name()) != nil {
		defer os.Remove(spool.Name())
	}
	defer spool.Close()
	size, err := io.CopyN(spool, from, maxSpooled+1)
	switch {
	case err == nil:
		return fmt.Errorf("a zip in a pipe or an archive is over the limit of %d GiB", maxSpooled>>30)
	case errors.As(err, new(worded)):
		return explain(err, archive)
	case !errors.Is(err, io.EOF):
		return errSpooling(err)
	}
	return w.zipMembers(name, io.NewSectionReader(spool, 0, size), from.depth)
}

func errSpooling(err error) error {
	return fmt.Errorf("cannot copy the zip to %s: %w", os.TempDir(), patherr.Cause(err))
}

func (w *walker) zipMembers(name string, whole *io.SectionReader, depth int) error {
	members, err := zip.NewReader(whole, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return errors.New("the archive is cut short or damaged: its list of members cannot be read")
	}
	const bzip2, zstd, xz = 12, 93, 95 // methods, from section 4.4.5 of PKWARE's APPNOTE
	for _, method := range [...]uint16{bzip2, zstd, xz} {
		members.RegisterDecompressor(method, decompress)
	}
	for _, stored := range members.File {
		if err := w.budget.addMember(); err != nil || w.stopped {
			return err
		}
		f := member(name, stored.Name)
		w.fail(f, w.zipMember(f, stored, depth))
	}
	return nil
}

func (w *walker) zipMember(f File, stored *zip.File, depth int) error {
	const encrypted = 1
	switch {
	case stored.Mode().IsDir():
		return nil
	case stored.Mode()&os.ModeSymlink != 0: // "zip logs.zip -" stores a pipe's data as a FIFO's
		w.skip(f.Name, notRegular)
		return nil
	case stored.Flags&encrypted != 0:
		return errors.New("it is encrypted")
	}
	contents, err := stored.Open()
	switch {
	case errors.Is(err, zip.ErrAlgorithm):
		return errUnsupported(methodName(stored.Method))
	case errors.Is(err, io.EOF):
		return explain(io.ErrUnexpectedEOF, archive)
	case err != nil:
		return explain(err, archive)
	}
	defer contents.Close()
	return w.open(f, source{Reader: w.budget.charge(contents, archive), depth: depth + 1})
}

func methodName(method uint16) string {
	if name, known := map[uint16]string{9: "deflate64", 14: "lzma", 98: "ppmd"}[method]; known {
		return name
	}
	return fmt.Sprintf("zip's method %d", method)
}

func decompress(packed io.Reader) io.ReadCloser {
	contents, err := unpack.Stream(unpack.Buffer(packed))
	if err != nil {
		contents = readerFunc(func([]byte) (int, error) { return 0, err })
	}
	return io.NopCloser(contents)
}
