package cli

import (
	"context"
	"io"
	"iter"
	"time"

	"btfilt/internal/logs"
)

// A chunk is the result of one read. Its data is valid until the next chunk is taken.
type chunk struct {
	data []byte
	err  error
}

// A reader opens and reads the logs of an input on a goroutine of its own, so
// that a wait can be cut short. It reads only on request, so that nothing is
// taken and then lost.
type reader struct {
	// opened has the next log once the one before has had a chunk with an error.
	opened   chan logs.Log
	requests chan struct{}
	chunks   chan chunk
	stopped  chan struct{}

	buffer, spare []byte
}

func startReading(all iter.Seq[logs.Log]) *reader {
	const chunkSize = 512 << 10
	r := &reader{
		opened:   make(chan logs.Log),
		requests: make(chan struct{}, 1),
		chunks:   make(chan chunk, 1),
		stopped:  make(chan struct{}),
		buffer:   make([]byte, chunkSize),
		spare:    make([]byte, chunkSize),
	}
	go func() {
		defer close(r.opened)
		all(r.serve)
	}()
	return r
}

func (r *reader) stop() { close(r.stopped) }

// next waits for a log. After a signal, a pipe that has been silent so far may yet get a trace.
func (r *reader) next(ctx context.Context) (log logs.Log, ok bool) {
	select {
	case log, ok = <-r.opened:
	case <-ctx.Done():
		select {
		case log, ok = <-r.opened:
		case <-time.After(silence):
		}
	}
	return log, ok
}

// serve hands over a log and its chunks, and reports whether more are wanted.
func (r *reader) serve(log logs.Log) bool {
	select {
	case r.opened <- log:
		return log.Text == nil || r.serveChunks(log.Text)
	case <-r.stopped:
		return false
	}
}

func (r *reader) serveChunks(text io.Reader) bool {
	for {
		n, err := text.Read(r.buffer)
		if n > 0 {
			r.chunks <- chunk{data: r.buffer[:n]}
			select {
			case <-r.requests:
			case <-r.stopped:
				return false
			}
			r.buffer, r.spare = r.spare, r.buffer
		}
		if err != nil {
			r.chunks <- chunk{err: err}
			return true
		}
	}
}
