package mapped

import (
	"reflect"
	"runtime"
	"sync"
	"sync/atomic"
)

// blockSize is the most that the kernel maps for the sake of one byte.
const blockSize = 2 << 20

// A WorkingSet keeps little of a large mapping in this process's memory: reading a
// new block evicts the oldest. It grows while evicted blocks are read again.
// A nil WorkingSet evicts nothing.
type WorkingSet struct {
	data   []byte
	skew   int // from the start of data's first block to data
	blocks []block

	mu      sync.Mutex
	queue   []int // of the resident blocks, oldest first
	least   int   // blocks that it has been widened by
	returns int   // of evicted blocks
}

type block struct {
	resident atomic.Bool
	evicted  bool
}

// NewWorkingSet takes part of a [File] that is on disk.
func NewWorkingSet(data []byte) *WorkingSet {
	if len(data) <= blockSize {
		return nil
	}
	skew := int(reflect.ValueOf(data).Pointer() % blockSize)
	return &WorkingSet{data: data, skew: skew, blocks: make([]block, (skew+len(data))/blockSize+1)}
}

// Visit notes a read at an offset, and returns how many bytes the note is good for.
func (w *WorkingSet) Visit(offset uint64) (extent uint64) {
	if w == nil || offset >= uint64(len(w.data)) {
		return ^uint64(0)
	}
	at := offset + uint64(w.skew)
	if i := int(at / blockSize); !w.blocks[i].resident.Load() {
		w.admit(i)
	}
	return blockSize - at%blockSize
}

// Widen makes room for so many bytes.
func (w *WorkingSet) Widen(size uint64) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.least = max(w.least, int(size/blockSize))
	}
}

func (w *WorkingSet) admit(i int) {
	const returnsPerBlock, maxBlocks = 32, 128
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.blocks[i].resident.Swap(true) {
		return
	}
	if w.blocks[i].evicted {
		w.returns++
	}
	w.queue = append(w.queue, i)
	if len(w.queue) <= runtime.GOMAXPROCS(0)+min(1+w.least+w.returns/returnsPerBlock, maxBlocks) {
		return
	}
	oldest := w.queue[0]
	w.queue = w.queue[1:]
	w.blocks[oldest].resident.Store(false)
	w.blocks[oldest].evicted = true
	start := oldest*blockSize - w.skew
	Evict(w.data[max(0, start):min(len(w.data), start+blockSize)])
}
