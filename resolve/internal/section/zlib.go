package section

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"io"
	"sync"
	"sync/atomic"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/inflate"
	"btfilt/resolve/internal/mapped"
)

const (
	// Up to this size a section is inflated whole, so that its checksum can be
	// verified. In a larger one that would undo the gain of stopping early.
	checkedSize = 4 * chunkSize
	// Up to this size it is cheaper to keep every chunk than to inflate some twice.
	keptSize = 8 << 20
	// Compressed data is read once, so it is evicted after every so many chunks.
	evictionPeriod = 64
)

// A decoder is larger than most sections, and a log can name hundreds of objects.
var decoders = sync.Pool{New: func() any { return new(inflate.Decoder) }}

// Zlib returns a section that inflates a plain one to size bytes. Restart points
// found on the way are kept in slot for later runs.
func Zlib(packed Section, size uint64, slot cache.Slot) Section {
	const header, trailer = 2, 4
	name, in := packed.name, packed.data
	if len(in) < header+trailer || in[0]&0x0f != 8 || binary.BigEndian.Uint16(in)%31 != 0 {
		return Broken(name, errors.New("does not inflate: bad zlib header"))
	}
	return compressed(name, size, len(in), func(out []byte) stream {
		z := &zlibStream{packed: packed, in: in[header:], out: out, chunks: make([]chunkState, chunks(out))}
		z.keeping.Store(size <= keptSize)
		if size <= keptSize {
			slot = cache.Slot{}
		}
		z.start = sync.OnceValue(func() error {
			z.marks.load(slot, len(z.in), len(z.chunks))
			z.passed.Store(int64(z.marks.cached()))
			return z.verify()
		})
		return z
	})
}

// A zlibStream has a front decoder that runs ahead through the compressed data,
// keeps only the chunks that are asked for, and leaves marks. A chunk behind the
// front is inflated from the nearest mark, on any core.
type zlibStream struct {
	packed  Section
	in, out []byte
	steps   atomic.Int64
	chunks  []chunkState
	marks   marks
	keeping atomic.Bool // every chunk that the front passes
	kept    atomic.Int64
	start   func() error

	passed   atomic.Int64 // the front's next chunk
	frontMu  sync.Mutex
	front    *inflate.Decoder
	frontErr error
}

type chunkState struct {
	mu    sync.Mutex // held while the chunk is written
	valid atomic.Bool
}

func (z *zlibStream) verify() error {
	if len(z.out) > checkedSize {
		return nil
	}
	if err := z.advancePast(len(z.chunks) - 1); err != nil {
		return err
	}
	// In a PE file, objcopy leaves zeros after the checksum.
	sum := binary.BigEndian.AppendUint32(nil, adler32.Checksum(z.out))
	if !bytes.HasSuffix(bytes.TrimRight(z.in, "\x00"), bytes.TrimRight(sum, "\x00")) {
		return errors.New("wrong checksum")
	}
	return nil
}

func (z *zlibStream) fill(first, last int) error {
	err := z.start()
	var d *inflate.Decoder
	standsAt := -1 // the chunk that d inflates next
	for i := first; i <= last && err == nil; i++ {
		if z.chunks[i].valid.Load() {
			continue
		}
		err = z.advancePast(i)
		if err != nil || z.chunks[i].valid.Load() {
			continue
		}
		if d == nil {
			d = decoders.Get().(*inflate.Decoder)
			defer decoders.Put(d)
			mapped.Expect(z.out[i*chunkSize : min(len(z.out), (last+1)*chunkSize)])
		}
		if standsAt != i {
			err = z.seek(d, i)
		}
		if err == nil {
			err = z.step(d, i, true)
		}
		standsAt = i + 1
	}
	return err
}

// seek leaves d about to inflate chunk i.
func (z *zlibStream) seek(d *inflate.Decoder, i int) error {
	at, mark := z.marks.nearest(i)
	err := d.Reset(z.in, mark)
	for ; err == nil && at < i; at++ {
		err = z.step(d, at, false)
	}
	return err
}

// step inflates chunk i, at which d stands.
func (z *zlibStream) step(d *inflate.Decoder, i int, keep bool) error {
	z.marks.note(i, d)
	data, err := d.Next()
	if z.steps.Add(1)%evictionPeriod == 0 {
		z.packed.Done(0, z.packed.Size())
	}
	place := chunk(z.out, i)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return err
	case len(data) != len(place):
		return errors.New("its size is not the stated one")
	case keep:
		state := &z.chunks[i]
		state.mu.Lock()
		defer state.mu.Unlock()
		if !state.valid.Load() {
			mapped.Populate(place)
			copy(place, data)
			state.valid.Store(true)
			z.kept.Add(1)
		}
	}
	return nil
}

// advancePast moves the front past chunk i, which it keeps.
func (z *zlibStream) advancePast(i int) error {
	for int(z.passed.Load()) <= i {
		if err := z.advanceOnce(i, true); err != nil {
			return err
		}
	}
	return nil
}

// advanceOnce moves the front by one chunk, unless it has passed goal.
func (z *zlibStream) advanceOnce(goal int, keepGoal bool) error {
	z.frontMu.Lock()
	defer z.frontMu.Unlock()
	at := int(z.passed.Load())
	if at > goal {
		return nil
	}
	if z.front == nil && z.frontErr == nil {
		z.front = decoders.Get().(*inflate.Decoder)
		z.frontErr = z.seek(z.front, at)
	}
	if z.frontErr == nil {
		z.frontErr = z.step(z.front, at, keepGoal && at == goal || z.keeping.Load())
	}
	if z.frontErr == nil {
		z.passed.Add(1)
	}
	if z.front != nil && (z.frontErr != nil || at == len(z.chunks)-1) {
		decoders.Put(z.front)
		z.front = nil
	}
	return z.frontErr
}

// With marks from an earlier run, the front has little left to pass.
func (z *zlibStream) seekable() bool { return z.start() == nil && z.marks.cached() > 0 }

func (z *zlibStream) keepAll() { z.keeping.Store(true) }

func (z *zlibStream) prefetch(ctx context.Context) {
	if z.start() != nil || z.seekable() {
		return
	}
	for last := len(z.chunks) - 1; int(z.passed.Load()) <= last; {
		if ctx.Err() != nil {
			return
		}
		if err := z.advanceOnce(last, false); err != nil {
			return
		}
	}
}

func (z *zlibStream) inflated() int { return int(z.kept.Load()) }

func (z *zlibStream) close() {
	// Passing the last few chunks now spares a later run from writing the marks again.
	if last := len(z.chunks) - 1; z.marks.worthSaving() && int(z.passed.Load()) > last*3/4 {
		for int(z.passed.Load()) <= last {
			if err := z.advanceOnce(last, false); err != nil {
				break
			}
		}
	}
	z.marks.save()
}
