package memory

import "testing"

func TestThreadsComeOutOfTheRoom(t *testing.T) {
	const mib = 1 << 20
	for name, test := range map[string]struct {
		limits
		cores int
		room  Size
	}{
		"no limit":                  {limits{Unlimited, Unlimited, Unlimited, 8 * mib}, 64, Unlimited},
		"a cgroup counts no stacks": {limits{256 * mib, Unlimited, Unlimited, 8 * mib}, 64, 256 * mib},
		"Go's own threads":          {limits{Unlimited, 256 * mib, Unlimited, 0}, 64, 256 * mib},
		"the C library's threads":   {limits{Unlimited, 256 * mib, Unlimited, 8 * mib}, 4, 208 * mib},
		"address space":             {limits{Unlimited, Unlimited, 640 * mib, 8 * mib}, 10, 544 * mib / 3},
		"next to nothing":           {limits{Unlimited, mib, Unlimited, 8 * mib}, 1, 8 * mib},
	} {
		left, cores := test.afterThreads(64)
		if cores != test.cores || left.room() != test.room {
			t.Errorf("%s: %d cores and %d bytes, want %d and %d", name, cores, left.room(), test.cores, test.room)
		}
	}
}
