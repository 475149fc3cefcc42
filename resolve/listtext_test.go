package resolve

import (
	"runtime"
	"strings"
	"testing"
)

func TestAListOfUnknownSizeIsRefusedWithoutBeingHeld(t *testing.T) {
	const limit = 8 * takenOnTrust
	for line, want := range map[string]struct {
		message string
		read    int
	}{
		"7f0000001000 20 add\n": {"larger than the limit", limit},
		"GET / 200\n":           {"not a perf map", takenOnTrust},
	} {
		stream := strings.NewReader(strings.Repeat(line, (limit+takenOnTrust)/len(line)))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readList(stream, 0, limit)
		runtime.ReadMemStats(&after)
		read := int(stream.Size()) - stream.Len()
		allocated := after.TotalAlloc - before.TotalAlloc
		if err == nil || !strings.Contains(err.Error(), want.message) || read > want.read+1<<20 || allocated >= limit {
			t.Errorf("%q: got %v after reading %d bytes and allocating %d", line, err, read, allocated)
		}
	}
}

func TestALongListIsReadWhole(t *testing.T) {
	want := strings.Repeat("7f0000001000 20 add\n", 1<<20)
	for _, size := range []int{0, len(want) - 1000, len(want)} {
		got, err := readList(strings.NewReader(want), int64(size), 1<<30)
		if err != nil || string(got) != want {
			t.Errorf("with %d bytes on disk: got %d bytes of %d, and %v", size, len(got), len(want), err)
		}
	}
}
