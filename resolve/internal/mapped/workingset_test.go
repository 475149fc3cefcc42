package mapped

import (
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func TestAWorkingSetStaysSmallUntilBlocksComeBack(t *testing.T) {
	least := runtime.GOMAXPROCS(0) + 1
	blocks := least + 3
	file, err := Open(testenv.Write(t, filepath.Join(t.TempDir(), "object"), strings.Repeat("x", blocks*blockSize)))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	set := NewWorkingSet(file.Data)
	sweep := func() {
		for at := uint64(0); at < uint64(len(file.Data)); at += set.Visit(at) {
			if file.Data[at] != 'x' {
				t.Fatalf("eviction changed the byte at %d", at)
			}
		}
	}
	sweep()
	if len(set.queue) != least {
		t.Errorf("one sweep left %d blocks, want %d", len(set.queue), least)
	}
	for range 100 {
		sweep()
	}
	if len(set.queue) < blocks {
		t.Errorf("many sweeps left only %d of %d blocks", len(set.queue), blocks)
	}
}
