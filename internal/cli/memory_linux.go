// The race detector would take long to shadow the range.

//go:build !race

package cli

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages marks the address range that the heap will grow into. Page
// faults otherwise take a fifth of a run, where the system only gives huge
// pages on request.
func preferHugePages() {
	for _, resource := range [...]int{unix.RLIMIT_AS, unix.RLIMIT_DATA} {
		var limit unix.Rlimit
		if unix.Getrlimit(resource, &limit) != nil || limit.Cur != unix.RLIM_INFINITY {
			return // even untouched, the range would count against the limit
		}
	}
	_ = unix.Madvise(make([]byte, 256<<20), unix.MADV_HUGEPAGE) // only advice
	runtime.GC()
}
