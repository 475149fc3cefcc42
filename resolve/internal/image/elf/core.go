package elf

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"btfilt/parse"
)

// maxHead bounds what is read of each object in a core. The kernel dumps one page.
const maxHead = 64 << 10

// maxKeptImages bounds the memory for the images that may turn out to be the vdso.
const maxKeptImages = 16 << 20

// A Core is what a core file says of its process's memory.
type Core struct {
	Mappings []parse.Mapping // in ascending order
	// VDSO is the image of the kernel's library, if the core has it.
	VDSO []byte
	// Loss says what could not be read, if anything.
	Loss error
}

// A coreReader gathers a core's parts in the order of the file: the kernel writes
// the notes first, and gcore last.
type coreReader struct {
	encoding
	in    io.ReaderAt
	loads []elf.ProgHeader

	files     map[uint64]mappedFile // by start; nil until the notes have been read
	vdsoStart uint64
	heads     map[uint64]*head // by start
	kept      int
}

// ReadCore reads the notes of a core, and the headers of the objects in it. It
// never reads backwards, so in may be a stream, and stops when all is known.
func ReadCore(in io.ReaderAt) (*Core, error) {
	e, headers, err := readProgramHeaders(in)
	if err != nil {
		return nil, fmt.Errorf("the core's headers: %w", describeLoss(err))
	}
	r := &coreReader{encoding: e, in: in, heads: map[uint64]*head{}}
	core := &Core{Loss: r.readParts(headers)}
	switch {
	case core.Loss != nil && r.files == nil:
		core.Loss = fmt.Errorf("%w, so the core names no files", describeLoss(core.Loss))
	case core.Loss != nil:
		core.Loss = fmt.Errorf("%w, so some build IDs may be missing", describeLoss(core.Loss))
	case r.files == nil:
		core.Loss = errors.New("the core names no files")
	}
	if r.files == nil && len(r.heads) == 0 {
		return nil, core.Loss
	}
	core.Mappings = r.mappings()
	if vdso := r.heads[r.vdsoStart]; vdso != nil {
		core.VDSO = vdso.image
	}
	return core, nil
}

func describeLoss(err error) error {
	if isEnd(err) {
		return errors.New("the file is cut short")
	}
	return err
}

func isEnd(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// readParts stops at the first failure, since all that follows is lost too.
func (r *coreReader) readParts(headers []elf.ProgHeader) (err error) {
	slices.SortStableFunc(headers, func(a, b elf.ProgHeader) int { return cmp.Compare(a.Off, b.Off) })
	var end uint64 // of the parts so far
	for _, p := range headers {
		if p.Type == elf.PT_LOAD && p.Vaddr+p.Memsz > p.Vaddr {
			r.loads = append(r.loads, p)
		}
		switch {
		case err != nil || p.Off < end: // no byte is read twice
		case p.Type == elf.PT_NOTE && r.files == nil:
			err = r.readNotes(p)
		case p.Type == elf.PT_LOAD && p.Filesz >= headerSize && r.mayStartObject(p.Vaddr):
			err = r.readHead(p)
		}
		if p.Filesz > 0 {
			end = max(end, p.Off+min(p.Filesz, ^p.Off))
		}
	}
	return err
}

func (r *coreReader) mayStartObject(start uint64) bool {
	file, named := r.files[start]
	return r.files == nil || named && file.offset == 0 || start == r.vdsoStart
}

// readHead notes the object that a segment starts with, if any.
func (r *coreReader) readHead(p elf.ProgHeader) error {
	magic, err := readAt(r.in, p.Off, uint64(len(elf.ELFMAG)))
	if err != nil || !Sniff(magic) {
		return err
	}
	size := min(p.Filesz, maxHead)
	rest, err := readAt(r.in, p.Off+uint64(len(magic)), size-uint64(len(magic)))
	data := slices.Concat(magic, rest)
	h := parseHead(data)
	if h == nil {
		return err
	}
	r.heads[p.Vaddr] = h
	if err == nil && size == p.Memsz && p.Flags&elf.PF_X != 0 && r.kept < maxKeptImages {
		h.image = data
		r.kept += len(data)
	}
	return err
}

// readAt returns what there is of size bytes, and an error if that is not all.
func readAt(in io.ReaderAt, offset, size uint64) ([]byte, error) {
	if offset > math.MaxInt64-size {
		return nil, io.EOF
	}
	data := make([]byte, size)
	n, err := in.ReadAt(data, int64(offset))
	if n == len(data) {
		return data, nil
	}
	return data[:n], err
}
