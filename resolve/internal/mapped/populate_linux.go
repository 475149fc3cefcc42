package mapped

import "golang.org/x/sys/unix"

// Populate prepares whole pages of reserved memory for writing, in one step
// instead of with a fault for each.
func Populate(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_POPULATE_WRITE) // only advice, and new in Linux 5.14
}
