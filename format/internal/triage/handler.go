package triage

import (
	"slices"
	"strings"

	"btfilt/resolve"
)

// afterHandler returns the first frame past a signal's handler, where only its name shows
// it. That is so in a log from another machine, whose trampoline cannot be seen:
//
//	shop(_Z13crash_handleri+0x2d)[0x4ae7fd]
//	/lib/libc.so.6(+0x354c0)[0x7f5df8df24c0]
func afterHandler(t *resolve.Trace) int {
	const maxHandlerFrames = 6
	isMarked := func(f resolve.Frame) bool { return f.Trampoline || f.Interrupted }
	if !strings.HasPrefix(t.Logged.Crash, "SIG") || slices.ContainsFunc(t.Frames, isMarked) {
		return 0
	}
	for i := 1; i < min(len(t.Frames)-1, maxHandlerFrames); i++ {
		if t.Frames[i].System && isHandlerName(t.Frames[i-1].Logged.Symbol) {
			return i + 1
		}
	}
	return 0
}

func isHandlerName(name string) bool {
	name = strings.ToLower(name)
	has := func(word string) bool { return strings.Contains(name, word) }
	return has("handle") && slices.ContainsFunc([]string{"sig", "segv", "crash", "fault", "fatal"}, has)
}
