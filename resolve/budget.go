package resolve

import (
	"cmp"
	"math"

	"btfilt/internal/memory"
)

// A budget shares out the memory that a resolver may use. Past any share only speed suffers.
type budget struct {
	// inflated is for the chunks of compressed sections, and held for batches that wait for a memory map.
	inflated, held uint64
	// One pass over the objects serves up to so much of a log.
	passFrames, passBytes int
	// So many addresses, and bytes of names, are remembered from one pass to the next.
	answers, spelled int

	crowdedAt  memory.Size
	collection uint64 // the latest that found the heap crowded
}

func newBudget(limit uint64) budget {
	// A frame with its chain of inlined calls and their names takes about this much.
	const frameSize = 4 << 10
	limit = cmp.Or(limit, math.MaxInt64)
	share := func(part, most uint64) uint64 { return max(1, min(limit/part, most)) }
	return budget{
		inflated: share(4, 4<<30), held: share(16, 64<<20),
		passFrames: int(share(8*frameSize, 200_000)), passBytes: int(share(32, 16<<20)),
		answers: int(share(16*frameSize, 500_000)), spelled: int(share(16, 256<<20)),
		crowdedAt: memory.Size(limit / 4 * 3),
	}
}

// isCrowded reports, once for each collection, that what no share counts has filled the heap.
func (b *budget) isCrowded() bool {
	if b.crowdedAt > memory.Unlimited/2 {
		return false
	}
	live, collection := memory.Live()
	// The collection that was under way when the objects were closed has still counted them.
	if live < b.crowdedAt || collection <= b.collection+1 {
		return false
	}
	b.collection = collection
	return true
}
