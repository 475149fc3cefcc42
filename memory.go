package main

import (
	"os"
	"runtime"
	"runtime/debug"
)

// tuneMemory suits the heap to a short run that allocates briskly. Call done at its end.
func tuneMemory() (done func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	debug.SetGCPercent(-1)
	// The collector counts the ballast, but its pages are never touched. So an
	// ordinary job ends before the first collection.
	ballast := make([]byte, 16<<20)
	preferHugePages()
	debug.SetGCPercent(200)
	return func() { runtime.KeepAlive(ballast) }
}
