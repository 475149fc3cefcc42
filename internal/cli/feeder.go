package cli

import (
	"context"
	"errors"
	"io"
	"time"

	"btfilt/parse"
)

// On a pipe, what is pending goes out once the input has been silent for a
// while. A stream that never is gets flushed all the same, if possible in a
// lull, so as not to cut a trace in two.
const (
	silence     = 100 * time.Millisecond
	patience    = 200 * time.Millisecond
	lull        = 5 * time.Millisecond
	maxPatience = 300 * time.Millisecond
)

// A writer that stops inside a line of a report has more to say, and is given this long.
const midReportPatience = 2 * time.Second

// A signal to a pipeline reaches the program before btfilt too, which may then
// print a trace. So a pipe is read on until it is silent, or for this long.
const grace = 500 * time.Millisecond

// A delivery is a batch, or else word that the input has paused.
type delivery struct {
	batch  *parse.Batch
	paused bool
}

// A feeder parses a log, and delivers its batches and pauses.
type feeder struct {
	parser *parse.Parser
	piped  bool // reading can wait on a writer
	echoed bool // the output follows the input, so pauses matter
	out    chan<- delivery

	pending bool // something was read since the last pause
	// waited is for how long, since then, it has waited for input. Time spent
	// working does not count, so a fast pipe is treated like a file.
	waited  time.Duration
	stopped time.Time // when it was told to stop
}

// from reads until the log ends or ctx is cancelled, and sends all it has read.
func (f *feeder) from(ctx context.Context, r *reader) error {
	err := f.feed(ctx, r)
	f.send(f.parser.Close())
	if errors.Is(err, io.EOF) {
		return f.parser.Err()
	}
	return err
}

// feed returns [io.EOF] at the log's end, and nil if it was cancelled.
func (f *feeder) feed(ctx context.Context, r *reader) error {
	for {
		c, last := f.next(ctx, r)
		if errors.Is(c.err, io.EOF) {
			return c.err
		}
		last = last || c.err != nil
		if !last {
			r.requests <- struct{}{}
		}
		f.send(f.parser.Feed(c.data))
		f.pending = true
		if last {
			return c.err
		}
	}
}

func (f *feeder) send(batch *parse.Batch) {
	if batch != nil {
		f.out <- delivery{batch: batch}
	}
}

// next waits for a chunk, and reports whether ctx has made it the last.
func (f *feeder) next(ctx context.Context, r *reader) (c chunk, last bool) {
	for {
		since := time.Now()
		select {
		case c := <-r.chunks:
			if f.pending {
				f.waited += time.Since(since)
			}
			return c, ctx.Err() != nil && f.graceIsOver()
		case <-f.pause():
			f.send(f.parser.Flush())
			f.out <- delivery{paused: true}
			f.pending = false
			f.waited = 0
		case <-ctx.Done():
			select {
			case c := <-r.chunks: // a read was under way
				return c, f.graceIsOver()
			case <-time.After(silence):
				return chunk{}, true
			}
		}
	}
}

func (f *feeder) graceIsOver() bool {
	if f.stopped.IsZero() {
		f.stopped = time.Now()
	}
	return !f.piped || time.Since(f.stopped) > grace
}

func (f *feeder) pause() <-chan time.Time {
	switch {
	case !f.echoed || !f.piped || !f.pending:
		return nil
	case f.parser.MidReport():
		return time.After(midReportPatience - f.waited)
	case f.waited < patience:
		return time.After(silence)
	}
	return time.After(min(lull, maxPatience-f.waited))
}
