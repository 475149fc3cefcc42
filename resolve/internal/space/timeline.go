package space

import (
	"cmp"
	"slices"
	"time"

	"btfilt/parse"
)

// window is how many events and samples can overtake one another.
const window = 1 << 14

// A Timeline puts a recording's events and samples in order of time, and tells
// for each sample what was mapped when it was taken.
type Timeline struct {
	pending   []moment
	samples   []*Sample // in the order of the log, until they are taken
	processes processes
}

// A moment is an event or a sample.
type moment struct {
	time   time.Duration
	line   int
	event  *parse.Event
	sample *Sample
}

// Add takes the events and samples of the next batch, and returns the last
// sample among them, or nil.
func (t *Timeline) Add(batch *parse.Batch) (last *Sample) {
	var arrived []moment
	for _, event := range batch.Events {
		arrived = append(arrived, moment{time: event.Time, line: event.Line, event: &event})
	}
	for i := range batch.Traces {
		trace := &batch.Traces[i]
		if trace.Profile == nil || !trace.Profile.Sampled {
			continue
		}
		last = newSample(trace)
		t.samples = append(t.samples, last)
		arrived = append(arrived, moment{time: trace.Profile.Time, line: trace.Line, sample: last})
	}
	slices.SortStableFunc(arrived, func(a, b moment) int { return cmp.Compare(a.line, b.line) })
	for _, m := range arrived {
		t.pending = append(t.pending, m)
		if len(t.pending) == 2*window {
			t.settle(window)
		}
	}
	return last
}

// Settled reports whether s, and every sample before it in the log, can be taken.
func (t *Timeline) Settled(s *Sample) bool {
	for _, earlier := range t.samples {
		if s == nil || !earlier.settled || earlier == s {
			return s == nil || earlier.settled
		}
	}
	return true
}

// Drain stops waiting for late events.
func (t *Timeline) Drain() { t.settle(len(t.pending)) }

// Take returns the next sample in the order of the log.
func (t *Timeline) Take() *Sample {
	s := t.samples[0]
	t.samples[0] = nil
	t.samples = t.samples[1:]
	return s
}

// settle plays the n earliest pending moments.
func (t *Timeline) settle(n int) {
	slices.SortFunc(t.pending, func(a, b moment) int { return cmp.Or(cmp.Compare(a.time, b.time), cmp.Compare(a.line, b.line)) })
	for _, m := range t.pending[:n] {
		if m.event != nil {
			t.processes.apply(m.event)
		} else {
			t.processes.observe(m.sample)
		}
	}
	t.pending = slices.Delete(t.pending, 0, n)
}
