package walk

import (
	"errors"
	"fmt"
	"io"

	"btfilt/internal/patherr"
)

// What can come out of one file on disk. Archives in archives multiply, and the
// members of a zip can share their bytes.
const (
	freeBytes  = 1 << 30
	maxRatio   = 1000
	maxMembers = 1_000_000
)

// A budget keeps account of one file on disk.
type budget struct {
	enforced         bool
	packed, unpacked int64
	members          int
}

func (b *budget) check() error {
	switch {
	case b.members > maxMembers:
		return worded{fmt.Errorf("the archive has more than the limit of %d members", maxMembers)}
	case b.enforced && b.unpacked > freeBytes+maxRatio*b.packed:
		return worded{fmt.Errorf("the archive unpacks to more than the limit of %d GiB and %d times its size", freeBytes>>30, maxRatio)}
	}
	return nil
}

func (b *budget) addMember() error {
	b.members++
	return b.check()
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

// credit counts what is read from the file itself.
func (b *budget) credit(file io.Reader) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		n, err := file.Read(p)
		b.packed += int64(n)
		if err != nil && !errors.Is(err, io.EOF) {
			err = worded{patherr.Cause(err)}
		}
		return n, err
	})
}

// charge counts what is unpacked from a layer.
func (b *budget) charge(contents io.Reader, from layer) io.Reader {
	return readerFunc(func(p []byte) (int, error) {
		if err := b.check(); err != nil {
			return 0, err
		}
		n, err := contents.Read(p)
		b.unpacked += int64(n)
		return n, explain(err, from)
	})
}

// A layer is something that lies around a file, as messages call it.
type layer string

const (
	compressedData layer = "the compressed data"
	archive        layer = "the archive"
)

// A worded error has been explained by the layer where it arose.
type worded struct{ error }

// explain words the error of a layer to follow a file's name.
func explain(err error, in layer) error {
	earlier, isWorded := errors.AsType[worded](err)
	switch {
	case isWorded:
		return earlier
	case err == nil, errors.Is(err, io.EOF):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return worded{fmt.Errorf("%s is cut short", in)}
	case in == compressedData:
		return worded{fmt.Errorf("cannot decompress: %w", err)}
	}
	return worded{fmt.Errorf("%s is damaged: %w", in, err)}
}
