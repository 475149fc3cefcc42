package section

import (
	"context"
	"math"
	"sort"
	"sync"
)

// A deflate stream has no index, but a scout can start at any block and guess that
// zeros came before. In .debug_info its mistakes are gone within a few megabytes. It
// leaves a trail of marks, and knows neither their offsets nor which are right. The
// front finds out both when it stands at one with the same history, and then leaps
// to the trail's end. Scouts work backwards from the goal, until they meet the front.

// trails are the work of a section's scouts, each on one leg of the compressed data.
type trails struct {
	mu       sync.Mutex
	byLeg    map[int][]mark // with offsets from the start of that trail
	frontLeg int
	joined   bool // the front has taken the trail of its leg
}

// legSize is in compressed bytes. The start of each leg is inflated twice, and nobody can share the last.
func (z *zlibStream) legSize() int {
	const least, most = 2 << 20, 12 << 20
	return min(max(least, len(z.packed.data)/16), most)
}

func (z *zlibStream) scout(ctx context.Context, offset uint64) {
	if len(z.packed.data) < 3*z.legSize() || z.seekable() || z.passed.Load() >= offset {
		return
	}
	goal := int(float64(len(z.packed.data)) * float64(offset) / float64(z.chunks.size))
	for leg := goal / z.legSize(); leg > 0 && ctx.Err() == nil; leg-- {
		if z.trails.claim(leg) {
			z.scoutLeg(ctx, leg, min(goal, (leg+1)*z.legSize()))
		}
	}
}

func (t *trails) claim(leg int) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if _, taken := t.byLeg[leg]; taken || leg <= t.frontLeg {
		return false
	}
	if t.byLeg == nil {
		t.byLeg = map[int][]mark{}
	}
	t.byLeg[leg] = nil
	return true
}

// scoutLeg leaves a trail up to an offset in the compressed data.
func (z *zlibStream) scoutLeg(ctx context.Context, leg, end int) {
	const maxBlockSize = 1 << 20
	r := newRunner(&z.packed, nil)
	defer r.release()
	start := leg * z.legSize()
	if !r.decoder.Guess(z.packed.data, start, min(end, start+maxBlockSize)) {
		return
	}
	// A leg with many times its share of the output would take too many marks.
	limit := 4 * z.chunks.size / uint64(len(z.packed.data)/z.legSize()+1)
	for due := z.marks.spacing; r.offset < limit && ctx.Err() == nil; {
		if _, err := r.take(math.MaxUint64); err != nil {
			return
		}
		at := r.decoder.Mark()
		isLast := at.Bit/8 >= uint64(end)
		if r.err != nil || !at.BetweenBlocks() || r.offset < due && !isLast {
			continue
		}
		if !z.trails.extend(leg, markOf(&r.decoder, r.offset)) || isLast {
			return
		}
		due = r.offset + z.marks.spacing*7/8 // it takes a while for a block to end
	}
}

// extend reports whether the trail is still of use.
func (t *trails) extend(leg int, next mark) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if leg < t.frontLeg || leg == t.frontLeg && t.joined {
		return false
	}
	t.byLeg[leg] = append(t.byLeg[leg], next)
	return true
}

// followTrail moves the front to the end of a trail, if it has come upon one.
func (z *zlibStream) followTrail() {
	here := mark{offset: z.front.offset + uint64(len(z.front.rest)), Mark: z.front.decoder.Mark()}
	if !here.BetweenBlocks() {
		return
	}
	trail := z.trails.join(int(here.Bit/8)/z.legSize(), here)
	if len(trail) == 0 || trail[len(trail)-1].offset >= z.chunks.size {
		return // a stream that is too long fails when its end is read
	}
	z.marks.adopt(trail)
	z.front.startAt(trail[len(trail)-1])
}

// join returns the marks of a leg's trail from the front's place on, with their true offsets.
func (t *trails) join(leg int, here mark) []mark {
	t.mu.Lock()
	defer t.mu.Unlock()
	for ; t.frontLeg < leg; t.frontLeg++ {
		delete(t.byLeg, t.frontLeg)
		t.joined = false
	}
	trail := t.byLeg[leg]
	trail = trail[sort.Search(len(trail), func(i int) bool { return trail[i].Bit >= here.Bit }):]
	if len(trail) == 0 || !trail[0].Equal(here.Mark) {
		return nil
	}
	delete(t.byLeg, leg)
	t.joined = true
	shift := here.offset - trail[0].offset
	for i := range trail {
		trail[i].offset += shift
	}
	return trail
}
