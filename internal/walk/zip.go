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
	members, err := unpack.OpenZip(whole)
	if err != nil {
		return err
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
	switch {
	case stored.Mode().IsDir():
		return nil
	case stored.Mode()&os.ModeSymlink != 0: // "zip logs.zip -" stores a pipe's data as a FIFO's
		w.skip(f.Name, notRegular)
		return nil
	}
	contents, err := unpack.ZipMember(stored)
	switch {
	case errors.As(err, new(unpack.Unreadable)):
		return err
	case err != nil:
		return explain(err, archive)
	}
	defer contents.Close()
	return w.open(f, source{Reader: w.budget.charge(contents, archive), depth: depth + 1})
}
