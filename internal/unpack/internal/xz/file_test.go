package xz

import (
	"bytes"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
)

const blockSize = 1 << 20

// A watched file is eight streams, each of one block.
type watched struct {
	packed, contents []byte
	reads            [8]atomic.Int32
	faults           atomic.Bool // in the last block, as a mapped file does once it has shrunk
}

func (w *watched) ReadAt(p []byte, offset int64) (int, error) {
	i := int(offset) / (len(w.packed) / len(w.reads))
	w.reads[i].Add(1)
	if i == len(w.reads)-1 && w.reads[i].Load() > 1 && w.faults.Load() {
		panic("fault")
	}
	return bytes.NewReader(w.packed).ReadAt(p, offset)
}

// touched returns the blocks that were read since the last call.
func (w *watched) touched() (blocks []int) {
	for i := range w.reads {
		if w.reads[i].Swap(0) > 0 {
			blocks = append(blocks, i)
		}
	}
	return blocks
}

func openWatched(t *testing.T) (*watched, *File) {
	t.Helper()
	data := bytes.Repeat(noise(blockSize/32), 32)
	w := &watched{packed: bytes.Repeat(pack(t, data, 2*blockSize), 8), contents: bytes.Repeat(data, 8)}
	f, err := Open(io.NewSectionReader(w, 0, int64(len(w.packed))), ample())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { f.Close() })
	w.touched()
	return w, f
}

func (w *watched) assertReads(t *testing.T, f *File, offset, size int64) {
	t.Helper()
	got, err := io.ReadAll(io.LimitReader(&inOrder{f, offset}, size))
	if err != nil || !bytes.Equal(got, w.contents[offset:offset+size]) {
		t.Errorf("%d bytes at %d are wrong: %v", size, offset, err)
	}
}

func TestHopsReadOnlyTheirBlocks(t *testing.T) {
	t.Parallel()
	w, f := openWatched(t)
	for _, offset := range []int64{7, 3*blockSize + 9, 3*blockSize + 9000, 6*blockSize - 100, 3 * blockSize} {
		w.assertReads(t, f, offset, 512)
	}
	f.Close()
	if got := w.touched(); !slices.Equal(got, []int{0, 3, 5, 6}) {
		t.Errorf("blocks %v were read", got)
	}
}

func TestALongStretchIsReadAhead(t *testing.T) {
	w, f := openWatched(t)
	w.assertReads(t, f, 0, longStretch+blockSize/2)
	for _, i := range []int{3, 4} {
		f.cursors[i].worker.Wait()
		if len(f.cursors[i].queued) == 0 {
			t.Errorf("block %d is not decoded", i)
		}
	}
	if got := w.touched(); !slices.Equal(got, []int{0, 1, 2, 3, 4}) {
		t.Errorf("blocks %v were read", got)
	}
	w.assertReads(t, f, 4*blockSize+5, 3*blockSize)
	w.assertReads(t, f, 1, 8*blockSize-1)
}

func TestAFaultAheadIsLeftForTheReader(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	w, f := openWatched(t)
	w.faults.Store(true)
	w.assertReads(t, f, 0, 7*blockSize)
	f.cursors[7].worker.Wait()
	w.faults.Store(false)
	w.assertReads(t, f, 7*blockSize, blockSize)
}

func TestTooManyBlocksAreRefused(t *testing.T) {
	t.Parallel()
	numbers := append([]uint64{maxBlocks + 1}, slices.Repeat([]uint64{4, 1}, maxBlocks+1)...)
	packed := append(make([]byte, 8*maxBlocks), withIndex(pack(t, nil, 1), numbers...)...)
	if _, err := indexed(packed); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("it gave %v", err)
	}
}
