package resolve

import (
	"errors"
	"io"
	"slices"

	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image/elf"
	"btfilt/resolve/internal/space"
)

// readCore takes the memory map of a core file.
func (r *Resolver) readCore(path string, contents io.ReaderAt) error {
	core, err := elf.ReadCore(contents)
	if err != nil {
		return err
	}
	if core.Loss != nil {
		r.options.Notice(path + ": " + core.Loss.Error())
	}
	dumped := space.New(core.Mappings)
	dumped.IsCore = true
	r.spaces = append(r.spaces, dumped)
	if core.VDSO != nil {
		r.finder.AdoptBlob(container.Bytes(elf.VDSOName, core.VDSO))
	}
	return nil
}

// HasCore reports whether a core file is among Options.Maps, so that any bare address can be placed.
func (r *Resolver) HasCore() bool {
	return slices.ContainsFunc(r.spaces, func(s *space.Space) bool { return s.IsCore })
}

// A forwardReader reads a stream at ascending offsets, and drops what lies between.
type forwardReader struct {
	stream io.Reader
	offset int64
}

// ReadAt implements [io.ReaderAt].
func (r *forwardReader) ReadAt(p []byte, offset int64) (int, error) {
	if offset < r.offset {
		return 0, errors.New("its parts overlap")
	}
	skipped, err := io.CopyN(io.Discard, r.stream, offset-r.offset)
	r.offset += skipped
	if err != nil {
		return 0, err
	}
	n, err := io.ReadFull(r.stream, p)
	r.offset += int64(n)
	return n, err
}
