package triage

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve"
)

const (
	// maxWaiting counts frames, and one more for each trace.
	maxWaiting = 200_000
	// maxVerdicts is how many ended tests are remembered for traces that are yet to come.
	maxVerdicts = 100_000
)

// A Settled trace is one whose test has ended. The test is zero if it is in none.
type Settled struct {
	*resolve.Trace
	Test parse.Test
}

// Expected reports whether it is of a crash in a test that passed all the same.
func (s Settled) Expected() bool { return s.Test.Passed && s.Logged.Crash != "" }

// A Queue holds a log's traces until their tests have ended, and keeps their order.
type Queue struct {
	waiting  []*resolve.Trace
	size     int // of waiting
	verdicts map[int]parse.Test
	ended    []int // the keys of verdicts, oldest first
}

// Add takes the log's next batch, and hands on the traces that need not wait.
func (q *Queue) Add(batch *resolve.Batch, take func(Settled)) {
	q.remember(batch.Tests)
	for i := range batch.Traces {
		q.waiting = append(q.waiting, &batch.Traces[i])
		q.size += sizeOf(&batch.Traces[i])
	}
	q.release(maxWaiting, take)
	for i := max(0, len(q.waiting)-len(batch.Traces)); i < len(q.waiting); i++ {
		q.waiting[i] = detach(q.waiting[i], len(q.waiting[i].Frames))
	}
	for len(q.ended) > maxVerdicts {
		delete(q.verdicts, q.ended[0])
		q.ended = q.ended[1:]
	}
}

// End hands on all that still waits, and makes the queue ready for another log.
func (q *Queue) End(take func(Settled)) {
	q.release(0, take)
	*q = Queue{}
}

func (q *Queue) remember(tests []parse.Test) {
	if q.verdicts == nil {
		q.verdicts = map[int]parse.Test{}
	}
	for _, test := range tests {
		number := test.Number
		if test.Name == "" && !test.Passed {
			test = parse.Test{}
		}
		q.verdicts[number] = test
		q.ended = append(q.ended, number)
	}
}

// release gives up on the oldest trace's test while more than room is taken.
func (q *Queue) release(room int, take func(Settled)) {
	for len(q.waiting) > 0 {
		t := q.waiting[0]
		test, ended := q.verdicts[t.Logged.Test]
		if t.Logged.Test != 0 && !ended && q.size <= room {
			return
		}
		q.waiting[0] = nil
		q.waiting = q.waiting[1:]
		q.size -= sizeOf(t)
		take(Settled{t, test})
	}
}

func sizeOf(t *resolve.Trace) int { return 1 + len(t.Frames) }

// detach copies a trace's first frames, so that keeping them does not keep their batch.
func detach(t *resolve.Trace, limit int) *resolve.Trace {
	frames := slices.Clone(t.Frames[:min(len(t.Frames), limit)])
	logged := *t.Logged
	logged.Mappings = nil
	logged.Frames = make([]parse.Frame, len(frames))
	for i := range frames {
		logged.Frames[i] = *frames[i].Logged
		frames[i].Logged = &logged.Frames[i]
	}
	return &resolve.Trace{Logged: &logged, Types: t.Types, Frames: frames}
}
