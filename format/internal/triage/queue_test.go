package triage

import (
	"fmt"
	"slices"
	"testing"

	"btfilt/parse"
	"btfilt/resolve"
)

// batchOf has a crash in each of the tests with these numbers.
func batchOf(numbers ...int) *resolve.Batch {
	batch := new(resolve.Batch)
	for _, number := range numbers {
		batch.Traces = append(batch.Traces, *inTest(number, "SIGSEGV", "a"))
	}
	return batch
}

func TestTracesWaitInOrderForTheirTests(t *testing.T) {
	var q Queue
	var got []string
	take := func(s Settled) { got = append(got, fmt.Sprintf("%d %s %v", s.Logged.Test, s.Test.Name, s.Expected())) }
	for _, step := range []struct {
		name  string
		batch *resolve.Batch
		want  []string
	}{
		{"only what is ahead of a test passes", batchOf(0, 1, 0, 2), []string{"0  false"}},
		{"a later test's end frees nothing", &resolve.Batch{Tests: []parse.Test{{Number: 2, Name: "till", Passed: true}}}, nil},
		{"the first one's does", &resolve.Batch{Tests: []parse.Test{{Number: 1, Name: "cart"}}}, []string{"1 cart false", "0  false", "2 till true"}},
		{"a test can end ahead of its trace", batchOf(2, 3), []string{"2 till true"}},
	} {
		got = nil
		q.Add(step.batch, take)
		assertEqual(t, step.name, got, step.want)
	}
	got = nil
	q.End(take)
	q.Add(batchOf(2), take)
	assertEqual(t, "the log's end frees all, and forgets its tests", got, []string{"3  false"})
}

func TestAFullQueueLetsItsOldestGo(t *testing.T) {
	var q Queue
	var got []parse.Test
	take := func(s Settled) { got = append(got, s.Test) }
	batch := batchOf(1, 1)
	for i := range batch.Traces {
		batch.Traces[i].Frames = slices.Repeat(stack("a"), maxWaiting/2)
	}
	q.Add(batch, take)
	q.Add(&resolve.Batch{Tests: []parse.Test{{Number: 1, Name: "cart", Passed: true}}}, take)
	assertEqual(t, "tests", got, []parse.Test{{}, {Number: 1, Name: "cart", Passed: true}})
}

func TestAWaitingTraceIsApartFromItsBatch(t *testing.T) {
	var q Queue
	batch := batchOf(1)
	q.Add(batch, nil)
	q.End(func(s Settled) {
		original := &batch.Traces[0]
		if s.Logged == original.Logged || &s.Frames[0] == &original.Frames[0] || s.Frames[0].Logged == original.Frames[0].Logged {
			t.Error("it points into the batch")
		}
		assertEqual(t, "frames", s.Frames, original.Frames)
	})
}

func TestTheStackNamesATestThatTheRunnerDoesNot(t *testing.T) {
	for _, c := range [][3]string{
		{"cart", "", "cart"},
		{"", "Cart.Total", "Cart.Total"},
		{"cart_tests", "Cart.Total", "Cart.Total"},
		{"Cart/0.Total", "Cart.Total", "Cart/0.Total"},
		{"tests::total", "shop::tests::total", "tests::total"},
		{"TestTotal/empty", "TestTotal", "TestTotal/empty"},
	} {
		assertEqual(t, c[0]+" and "+c[1], testOf(c[0], c[1]), c[2])
	}
}
