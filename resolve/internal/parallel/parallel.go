// Package parallel shares numbered jobs among the cores.
package parallel

import (
	"iter"
	"runtime"
	"sync"
	"sync/atomic"
)

// Share runs a worker on each core that there are jobs for, and waits for them. Each
// job below count goes to one worker, in order. The caller is a worker too, so a single
// job wakes no thread, which would take longer than the answer to one address.
func Share(count int, worker func(jobs iter.Seq[int])) {
	var next atomic.Int64
	jobs := func(yield func(int) bool) {
		for {
			job := int(next.Add(1)) - 1
			if job >= count || !yield(job) {
				return
			}
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), count) - 1 {
		others.Go(func() { worker(jobs) })
	}
	worker(jobs)
	others.Wait()
}
