package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// The collector first runs at 4 MiB times its percentage.
const (
	firstGCPercent = 1050 // most jobs end before the first collection
	smallGCPercent = 600
	largeGCPercent = 200
)

// tuneMemory suits the heap to a short run that allocates briskly.
func tuneMemory() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	preferHugePages()
	debug.SetGCPercent(firstGCPercent)
	afterNextCollection()
}

// afterNextCollection lets a small heap grow by more than a large one.
func afterNextCollection() {
	const smallHeap = 4 << 20
	runtime.AddCleanup(new(*byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		if live[0].Value.Uint64() < smallHeap {
			debug.SetGCPercent(smallGCPercent)
		} else {
			debug.SetGCPercent(largeGCPercent)
		}
		afterNextCollection()
	}, struct{}{})
}
