package section

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/adler32"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/inflate"
	"btfilt/resolve/internal/mapped"
)

// A smaller section is inflated in less time than its marks take to save.
const minCachedSize = 8 << 20

// Zlib returns a section that inflates a plain one to size bytes. Restart points
// found on the way are kept in slot for later runs.
func Zlib(packed Section, size uint64, pool *Pool, slot cache.Slot) Section {
	const header, trailer = 2, 4
	if in := packed.data; len(in) < header+trailer || in[0]&0x0f != 8 || binary.BigEndian.Uint16(in)%31 != 0 {
		return Broken(packed.name, errors.New("does not inflate: bad zlib header"))
	}
	if size <= minCachedSize {
		slot = cache.Slot{}
	}
	return compressed(packed, size, pool, func(c *chunks) stream {
		z := &zlibStream{packed: packed, chunks: c}
		z.packed.data = packed.data[header:]
		z.marks.spacing = spacingFor(size, packed.size, c.pool)
		z.start = sync.OnceFunc(func() {
			z.marks.load(slot, size)
			z.cached = z.marks.last().offset
			z.passed.Store(z.cached)
		})
		return z
	})
}

// spacingFor keeps a section's marks within twice its packed size, and a sixth of a pool's budget.
func spacingFor(size, packedSize uint64, pool *Pool) uint64 {
	const least = 240 << 10
	room := max(1, min(2*packedSize, pool.budget/6))
	return max(least, size*inflate.Window/room)
}

// A zlibStream has a front runner that goes ahead through the compressed data,
// keeps only the chunks that are wanted, and leaves marks. A chunk behind the
// front is inflated from the nearest mark, on any core.
type zlibStream struct {
	packed Section
	chunks *chunks
	marks  marks
	trails trails
	start  func()
	cached uint64 // the offset up to which the marks came from the cache

	passed   atomic.Uint64 // the front's offset
	frontMu  sync.Mutex
	front    *runner
	frontErr error

	parkedMu sync.Mutex
	parked   []*runner // behind the front, where the next read may go on; the latest last
}

func (z *zlibStream) inflate(i int) ([]byte, error) {
	z.start()
	start, _ := z.chunks.extent(i)
	for z.passed.Load() <= start {
		if data, err := z.advanceFront(i, start); data != nil || err != nil {
			return data, err
		}
	}
	if data := z.chunks.held(i); data != nil {
		return data, nil
	}
	r := z.runnerBefore(start)
	for {
		data, err := z.advance(r, i)
		if err != nil {
			r.release()
			return nil, err
		}
		if data != nil {
			z.park(r)
			return data, nil
		}
	}
}

// advance takes r through a chunk that is wanted, or through a step that is not. If
// that was the chunk numbered goal, it returns it.
func (z *zlibStream) advance(r *runner, goal int) ([]byte, error) {
	i := int(r.offset / z.chunks.each)
	start, end := z.chunks.extent(i)
	if r.offset > start || i != goal && !z.chunks.wanted(i) {
		_, err := r.take(end - r.offset)
		return nil, err
	}
	data, err := r.readTo(end)
	if err == nil && end == z.chunks.size {
		err = r.checkEnd()
	}
	if err == nil && len(z.chunks.all) == 1 {
		err = z.verify(data)
	}
	if err != nil {
		return nil, err
	}
	z.chunks.keep(i, data)
	if i != goal {
		return nil, nil
	}
	return data, nil
}

func (z *zlibStream) verify(whole []byte) error {
	// In a PE file, objcopy leaves zeros after the checksum.
	sum := binary.BigEndian.AppendUint32(nil, adler32.Checksum(whole))
	if !bytes.HasSuffix(bytes.TrimRight(z.packed.data, "\x00"), bytes.TrimRight(sum, "\x00")) {
		return errors.New("wrong checksum")
	}
	return nil
}

// advanceFront is advance for the front, unless that has passed an offset.
func (z *zlibStream) advanceFront(goal int, offset uint64) (data []byte, err error) {
	z.frontMu.Lock()
	defer z.frontMu.Unlock()
	if z.frontErr != nil || z.passed.Load() > offset {
		return nil, z.errorUpTo(offset)
	}
	if z.front == nil {
		z.front = newRunner(&z.packed, &z.marks)
		z.front.startAt(z.marks.before(z.passed.Load()))
	}
	z.frontErr = mapped.ErrChanged // stays if reading the file faults, which leaves the front anywhere
	data, z.frontErr = z.advance(z.front, goal)
	if z.frontErr != nil {
		return nil, z.frontErr
	}
	z.followTrail()
	z.passed.Store(max(z.passed.Load(), z.front.offset))
	if z.front.offset >= z.chunks.size {
		z.front.release()
		z.front = nil
	}
	return data, nil
}

// errorUpTo returns the front's error, unless it had passed an offset before.
func (z *zlibStream) errorUpTo(offset uint64) error {
	if z.passed.Load() > offset {
		return nil
	}
	return z.frontErr
}

// runnerBefore returns the runner that has the shortest way to an offset.
func (z *zlibStream) runnerBefore(offset uint64) *runner {
	if r := z.unpark(z.marks.nearest(offset), offset); r != nil {
		return r
	}
	r := newRunner(&z.packed, &z.marks)
	r.startAt(z.marks.before(offset))
	return r
}

// unpark returns the last runner between two offsets, or nil.
func (z *zlibStream) unpark(from, to uint64) (best *runner) {
	z.parkedMu.Lock()
	defer z.parkedMu.Unlock()
	for _, r := range z.parked {
		if from <= r.offset && r.offset <= to {
			best, from = r, r.offset
		}
	}
	z.parked = slices.DeleteFunc(z.parked, func(r *runner) bool { return r == best })
	return best
}

func (z *zlibStream) park(r *runner) {
	if r.offset == z.chunks.size {
		r.release()
		return
	}
	z.parkedMu.Lock()
	defer z.parkedMu.Unlock()
	z.parked = append(z.parked, r)
	if len(z.parked) > runtime.GOMAXPROCS(0) {
		z.parked[0].release()
		z.parked = slices.Delete(z.parked, 0, 1)
	}
}

// With marks from an earlier run, the front has little left to pass.
func (z *zlibStream) seekable() bool {
	z.start()
	return z.cached > 0
}

func (z *zlibStream) prefetch(ctx context.Context) {
	if !z.seekable() {
		z.runFrontToEnd(ctx)
	}
}

// runFrontToEnd keeps any failure for those who read that far.
func (z *zlibStream) runFrontToEnd(ctx context.Context) {
	last := len(z.chunks.all) - 1
	start, _ := z.chunks.extent(last)
	for z.passed.Load() <= start && ctx.Err() == nil {
		if _, err := z.advanceFront(last, start); err != nil {
			return
		}
	}
}

func (z *zlibStream) close() {
	// Passing the last few chunks now spares a later run from writing the marks again.
	if z.marks.worthSaving() && z.passed.Load() > z.chunks.size*3/4 {
		z.runFrontToEnd(context.Background())
	}
	z.marks.save()
}
