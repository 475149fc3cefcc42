package mapped

import "golang.org/x/sys/unix"

// Populate prepares whole pages of reserved memory for writing, in one step
// instead of with a fault for each.
func Populate(memory []byte) {
	_ = unix.Madvise(memory, unix.MADV_POPULATE_WRITE) // only advice, and new in Linux 5.14
}

// Expect says that all of some reserved memory is about to be written. It can
// then come in huge pages, which are quicker to get and to give back.
func Expect(memory []byte) {
	const hugePage = 2 << 20
	if len(memory) >= hugePage {
		_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // only advice
	}
}
