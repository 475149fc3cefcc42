package archive

import (
	"errors"
	"fmt"
	"io"

	"btfilt/internal/unpack"
)

// A payload may unpack to freeBytes, and maxRatio times its own size.
const (
	freeBytes = 1 << 30
	maxRatio  = 1000
)

// A payload is a tar or cpio stream, compressed or not. It is opened on first use.
type payload struct {
	packed *io.SectionReader
	// start is the offset of packed in the package.
	start int64

	contents   io.ReadSeeker
	compressed io.Closer // nil for a plain payload
	position   int64
}

func (p *payload) open() error {
	if p.contents != nil {
		return nil
	}
	kind := unpack.Sniff(headOf(p.packed))
	switch {
	case kind.Class == unpack.Compressed:
		contents := unpack.Open(p.packed)
		p.contents, p.compressed = contents, contents
	case kind.Class == unpack.Unsupported && kind.Name != "cpio":
		return unpack.ErrUnsupported(kind.Name)
	default:
		p.contents = io.NewSectionReader(p.packed, 0, p.packed.Size())
	}
	return nil
}

func (p *payload) Close() {
	if p.compressed != nil {
		_ = p.compressed.Close() // it has only been read
	}
}

// Read takes the end for an error, since both formats have a mark for theirs.
func (p *payload) Read(into []byte) (int, error) {
	if err := p.reaches(p.position); err != nil {
		return 0, err
	}
	n, err := p.contents.Read(into)
	p.position += int64(n)
	if errors.Is(err, io.EOF) && n > 0 {
		return n, nil
	}
	if errors.Is(err, io.EOF) {
		return n, errCutShort
	}
	return n, err
}

// Seek is how the members that nobody wants are passed over.
func (p *payload) Seek(offset int64, whence int) (int64, error) {
	if whence == io.SeekCurrent {
		offset += p.position
	}
	if err := p.reaches(offset); err != nil {
		return 0, err
	}
	p.position = offset
	return p.contents.Seek(offset, io.SeekStart)
}

func (p *payload) reaches(position int64) error {
	if position < 0 || position > freeBytes+maxRatio*p.packed.Size() {
		return refusal(fmt.Sprintf("the package unpacks to more than the limit of %d GiB and %d times its size", freeBytes>>30, maxRatio))
	}
	return nil
}

func (p *payload) rewind() error {
	if err := p.open(); err != nil {
		return err
	}
	_, err := p.Seek(0, io.SeekStart)
	return err
}

// finish reads on to the checksum of the compression.
func (p *payload) finish() error {
	if p.compressed == nil {
		return nil
	}
	// Padding is short. What else may follow is no part of this archive.
	const maxPadding = 16 << 20
	_, err := io.Copy(io.Discard, io.LimitReader(p.contents, maxPadding))
	return err
}

// fileHere returns the member whose bytes come next.
func (p *payload) fileHere(name string, size int64) Member {
	if p.compressed == nil {
		return Member{Name: name, Size: size, Position: p.start + p.position, InPlace: true}
	}
	return Member{Name: name, Size: size, Position: p.position}
}

func (p *payload) Contents(m Member) (io.Reader, error) {
	if err := p.open(); err != nil {
		return nil, err
	}
	if m.InPlace {
		m.Position -= p.start
	}
	_, err := p.Seek(m.Position, io.SeekStart)
	return io.LimitReader(p, m.Size), err
}
