package triage

import "btfilt/resolve"

// maxOpenFrames bounds the frames of the reports that are open.
const maxOpenFrames = 100_000

// A tally turns the traces of a log into its crashes, each counted once. A trace
// waits for its test's verdict, then stands for its report if it is the best. The
// report is joined with other accounts of its process, and then of its test.
type tally struct {
	signer *Signer
	queue  Queue
	// open holds the recent reports in order, and byNumber finds them.
	open     []*report
	byNumber map[int]*report
	frames   int // of open
	tests    *testLedger
}

// A report is the best that its traces have shown.
type report struct {
	*Crash
	// joined is set once it has become part of an earlier one.
	joined bool
}

func newTally(signer *Signer, count func(*Crash)) *tally {
	return &tally{signer: signer, byNumber: map[int]*report{}, tests: newTestLedger(count)}
}

func (t *tally) add(batch *resolve.Batch) { t.queue.Add(batch, t.take) }

// end counts all that is open, and makes the tally ready for another log.
func (t *tally) end() {
	t.queue.End(t.take)
	for len(t.open) > 0 {
		t.closeOldest()
	}
	t.tests.end()
}

func (t *tally) take(trace Settled) {
	r := t.byNumber[trace.Logged.Report]
	if trace.Logged.Crash == "" || r != nil && r.weight == decisive {
		return
	}
	crash := t.signer.crashOf(trace)
	switch {
	case r == nil:
		r = &report{Crash: crash}
		t.byNumber[trace.Logged.Report] = r
		t.open = append(t.open, r)
	case crash.weight > r.weight:
		t.frames -= len(r.Trace.Frames)
		r.Crash = crash
	default:
		return
	}
	t.frames += len(crash.Trace.Frames)
	for len(t.open) > recentReports || t.frames > maxOpenFrames {
		t.closeOldest()
	}
}

func (t *tally) closeOldest() {
	r := t.open[0]
	t.open[0] = nil
	t.open = t.open[1:]
	t.frames -= len(r.Trace.Frames)
	delete(t.byNumber, r.Trace.Logged.Report)
	if !r.joined {
		t.tests.add(t.signer.join(takeAccounts(r.Crash, t.open)))
	}
}
