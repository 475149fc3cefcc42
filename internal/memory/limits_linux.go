package memory

import (
	"io/fs"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

func readLimits() limits {
	root := os.DirFS("/")
	return limits{
		cgroup:     cgroupRoom(root),
		data:       leftUnder(unix.RLIMIT_DATA, root, "VmData:"),
		addresses:  leftUnder(unix.RLIMIT_AS, root, "VmSize:"),
		threadSize: threadSize(),
	}
}

// threadSize is that of the stack which the C library gives a thread. Go's own are tiny.
func threadSize() Size {
	const withoutLimit = 2 << 20
	var stack unix.Rlimit
	switch {
	case !hasCLibrary:
		return 0
	case unix.Getrlimit(unix.RLIMIT_STACK, &stack) != nil || stack.Cur >= uint64(Unlimited):
		return withoutLimit
	}
	return Size(stack.Cur)
}

// leftUnder takes what Go's runtime has mapped already off a limit of the process.
func leftUnder(resource int, root fs.FS, usedName string) Size {
	var limit unix.Rlimit
	if unix.Getrlimit(resource, &limit) != nil || limit.Cur >= uint64(Unlimited) {
		return Unlimited
	}
	usedKiB, _ := numberIn(root, "proc/self/status", usedName)
	return Size(limit.Cur) - min(Size(limit.Cur), usedKiB<<10)
}

// claimAddresses maps the range that the heap will grow into. Go never gives that back.
func claimAddresses(l limits, room Size) {
	switch {
	case l.addresses != Unlimited:
		// Then it is an object that cannot be mapped, which is an error and not the end.
		runtime.KeepAlive(make([]byte, min(room, 1<<30)/4*3))
	case room == Unlimited && !hasRaceDetector:
		// Page faults take a fifth of a run, where the system only gives huge pages on request.
		_ = unix.Madvise(make([]byte, 256<<20), unix.MADV_HUGEPAGE) // only advice
	default:
		return
	}
	runtime.GC()
}
