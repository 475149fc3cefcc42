package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// Tune suits the heap to a short run that allocates briskly, and to the process's
// limits. It returns the room that they and GOMEMLIMIT leave for the heap.
func Tune() Size {
	limits, cores := readLimits().afterThreads(runtime.GOMAXPROCS(0))
	if cores < runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(cores)
	}
	room := limits.room()
	if room != Unlimited {
		// The collector's limit is soft, and freed memory does not always serve again.
		debug.SetMemoryLimit(int64(min(HeapLimit(), room/4*3)))
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1)
		claimAddresses(limits, room)
		pace()
	}
	return min(room, HeapLimit())
}

// pace sets when the next collection runs, and runs again after it. A collection
// costs as much as the heap has pointers, so a heap of plain bytes may grow less.
func pace() {
	const leastGrowth = 4 << 20
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, withPointers := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	growth := max(leastGrowth, 2*withPointers, live/8)
	// Go takes a heap of under 4 MiB for one of that size, with nothing live.
	debug.SetGCPercent(int(100 * growth / max(live, 4<<20)))
	runtime.AddCleanup(new(*byte), func(struct{}) { pace() }, struct{}{})
}
