package spool

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
)

func TestBatchesComeBackInOrderFromDisk(t *testing.T) {
	q := Queue{MaxInMemory: 1 << 10}
	defer q.Close()
	batch := func(n int64) *parse.Batch {
		return &parse.Batch{Start: n, Text: []byte("text"), Traces: []parse.Trace{{Profile: &parse.Profile{}, Frames: []parse.Frame{{Address: 7}}}}}
	}
	if err := q.Push(&parse.Batch{Text: make([]byte, q.MaxInMemory)}); err != nil {
		t.Fatal(err)
	}
	var pushed, popped int64
	// Reading catches up with the end of the file, which then grows.
	for i, step := range "++--+-+--++--" {
		if step == '+' {
			pushed++
			if err := q.Push(batch(pushed)); err != nil {
				t.Fatalf("step %d: %v", i, err)
			}
			if i == 0 && q.onDisk == 0 {
				t.Fatalf("step %d did not reach the disk", i)
			}
			continue
		}
		got, err := q.Pop()
		if err != nil {
			t.Fatalf("step %d: %v", i, err)
		}
		if popped > 0 {
			if diff := cmp.Diff(batch(popped), got); diff != "" {
				t.Errorf("step %d (-want +got):\n%s", i, diff)
			}
		}
		popped++
	}
}
