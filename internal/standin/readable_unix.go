//go:build unix

package standin

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// isReadable reports whether a read would return within some time.
func isReadable(file *os.File, patience time.Duration) bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(file.Fd()), Events: unix.POLLIN}}, int(patience.Milliseconds()))
	return err == nil && ready > 0
}
