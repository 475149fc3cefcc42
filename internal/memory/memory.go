// Package memory finds out how much of it this process may use, and suits Go's heap to that.
package memory

import (
	"math"
	"runtime/debug"
	"runtime/metrics"
)

// A Size is a number of bytes.
type Size uint64

// Unlimited is the room of a process that nothing limits.
const Unlimited Size = math.MaxInt64

// HeapLimit returns what the collector keeps the heap under: what [Tune] or GOMEMLIMIT has set, or [Unlimited].
func HeapLimit() Size { return Size(debug.SetMemoryLimit(-1)) }

// Live returns how much of the heap the latest collection kept, and that collection's number.
func Live() (kept Size, collection uint64) {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/cycles/total:gc-cycles"}}
	metrics.Read(samples)
	return Size(samples[0].Value.Uint64()), samples[1].Value.Uint64()
}
