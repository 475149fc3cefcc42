package section

import (
	"sync"
	"sync/atomic"
)

// A Pool bounds the inflated chunks of many sections. Past its budget it drops those
// that have gone unread for longest. A reader keeps what it was handed.
type Pool struct {
	budget uint64

	mu   sync.Mutex
	held uint64
	ring chunk // whose newer is the oldest chunk, and whose older the newest
}

// A chunk is one piece of a compressed section.
type chunk struct {
	data     atomic.Pointer[[]byte] // nil unless it is in the ring
	read     atomic.Bool            // since the pool last looked
	expected atomic.Bool

	older, newer *chunk
}

// NewPool returns a pool that holds up to so many bytes.
func NewPool(budget uint64) *Pool {
	p := &Pool{budget: budget}
	p.ring.older, p.ring.newer = &p.ring, &p.ring
	return p
}

// Fits reports whether so many bytes can be held with room to spare for others.
func (p *Pool) Fits(size uint64) bool { return p == nil || size <= p.budget/2 }

// Budget returns how many bytes it may hold, or zero for no pool.
func (p *Pool) Budget() uint64 {
	if p == nil {
		return 0
	}
	return p.budget
}

func (p *Pool) add(c *chunk, data []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.data.Load() != nil {
		return // another reader was quicker
	}
	for p.held > 0 && p.held+uint64(len(data)) > p.budget {
		oldest := p.ring.newer
		if oldest.read.Swap(false) {
			oldest.unlink()
			p.link(oldest)
		} else {
			p.take(oldest)
		}
	}
	c.data.Store(&data)
	p.held += uint64(len(data))
	p.link(c)
}

func (p *Pool) remove(c *chunk) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if c.data.Load() != nil {
		p.take(c)
	}
}

func (p *Pool) take(c *chunk) {
	p.held -= uint64(len(*c.data.Swap(nil)))
	c.unlink()
}

// link makes c the newest.
func (p *Pool) link(c *chunk) {
	c.older, c.newer = p.ring.older, &p.ring
	c.older.newer = c
	p.ring.older = c
}

func (c *chunk) unlink() {
	c.older.newer, c.newer.older = c.newer, c.older
	c.older, c.newer = nil, nil
}
