package section

import (
	"errors"
	"io"
	"sync"

	"btfilt/resolve/internal/inflate"
)

// A runner is a decoder that knows its offset in a zlib section.
type runner struct {
	decoder inflate.Decoder
	packed  *Section
	marks   *marks // where it leaves marks, or nil
	offset  uint64
	rest    []byte // of the decoder's latest step, which starts at offset
	err     error  // that came with that step
}

// A runner is larger than most sections, and a log can name hundreds of objects.
var idleRunners = sync.Pool{New: func() any { return new(runner) }}

func newRunner(packed *Section, marks *marks) *runner {
	r := idleRunners.Get().(*runner)
	r.packed, r.marks = packed, marks
	r.offset, r.rest, r.err = 0, nil, nil
	return r
}

func (r *runner) release() {
	r.packed, r.marks = nil, nil
	idleRunners.Put(r)
}

func (r *runner) startAt(from mark) {
	r.offset, r.rest = from.offset, nil
	r.err = r.decoder.Reset(r.packed.data, from.Mark)
}

// take returns up to limit bytes, and none at the end of a step that had none.
func (r *runner) take(limit uint64) ([]byte, error) {
	if len(r.rest) == 0 {
		switch {
		case errors.Is(r.err, io.EOF):
			return nil, errWrongSize
		case r.err != nil:
			return nil, r.err
		case r.marks != nil:
			r.marks.note(&r.decoder, r.offset)
		}
		r.packed.resident.Visit(r.decoder.Mark().Bit / 8)
		r.rest, r.err = r.decoder.Next()
	}
	piece := r.rest[:min(limit, uint64(len(r.rest)))]
	r.rest = r.rest[len(piece):]
	r.offset += uint64(len(piece))
	return piece, nil
}

// readTo returns a copy of all up to an offset.
func (r *runner) readTo(end uint64) ([]byte, error) {
	data := make([]byte, 0, end-r.offset)
	for r.offset < end {
		piece, err := r.take(end - r.offset)
		if err != nil {
			return nil, err
		}
		data = append(data, piece...)
	}
	return data, nil
}

// checkEnd fails unless the stream ends where r stands.
func (r *runner) checkEnd() error {
	for len(r.rest) == 0 && r.err == nil {
		r.rest, r.err = r.decoder.Next()
	}
	switch {
	case len(r.rest) > 0:
		return errWrongSize
	case errors.Is(r.err, io.EOF):
		return nil
	}
	return r.err
}
