package download

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"
)

// SlowFailure is how long a server may take to fail and still be asked again.
const SlowFailure = time.Second

// An attempt is one request to one server.
type attempt struct {
	*race
	server *Server
	cancel context.CancelCauseFunc
}

func (r *race) try(ctx context.Context, s *Server) (path string, err error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a := attempt{r, s, cancel}

	offer, err := a.request(ctx)
	if err != nil {
		return "", err
	}
	defer offer.body.Close()
	if r.exceedsLimit(offer.size) {
		return "", errTooLarge
	}
	if err := r.download.take(ctx); err != nil {
		return "", err
	}
	defer r.download.release()
	path, err = a.save(ctx, offer)
	if err == nil {
		r.finish()
	}
	return path, err
}

func (s *settings) exceedsLimit(size int64) bool { return s.maxSize > 0 && size > s.maxSize }

// watch cancels the attempt unless stop is called within the timeout. Only time
// spent waiting for the server is watched.
func (a attempt) watch(symptom string) (stop func() bool) {
	if a.timeout == 0 {
		return func() bool { return true }
	}
	return time.AfterFunc(a.timeout, func() {
		err := fmt.Errorf("%s for %v (DEBUGINFOD_TIMEOUT sets this wait)", symptom, a.timeout)
		a.cancel(failure{error: err, fatal: true})
	}).Stop
}

func (a attempt) request(ctx context.Context) (offer, error) {
	defer a.watch("no response")()
	// Once one request has found the server dead, the others need not wait.
	defer context.AfterFunc(a.server.alive, func() { a.cancel(context.Cause(a.server.alive)) })()

	start := time.Now()
	offer, err := a.server.get(ctx, a.http, a.headers, a.file)
	if f, failed := errors.AsType[failure](err); failed {
		if ctx.Err() != nil {
			return offer, failure{error: context.Cause(ctx), fatal: true}
		}
		if time.Since(start) > SlowFailure {
			return offer, failure{error: f.error, fatal: true}
		}
	}
	return offer, err
}

// save downloads an offer, and lets it into the cache if it is the right file.
func (a attempt) save(ctx context.Context, offer offer) (path string, err error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	temp, err := a.cache.create(a.file)
	if err != nil {
		return "", err
	}
	defer func() {
		if err != nil {
			temp.Close()
			os.Remove(temp.Name())
		}
	}()
	if err := a.receive(ctx, temp, offer); err != nil {
		return "", err
	}
	if err := temp.Close(); err != nil {
		return "", err
	}
	if err := a.file.Verify(temp.Name()); err != nil {
		return "", wrongFile(err)
	}
	return publish(temp.Name(), a.file)
}

// headSize is how much of a file shows its kind.
const headSize = 4 << 10

// check waits for enough to go by. A shorter file is soon verified whole.
func (a attempt) check(head []byte) error {
	if len(head) < headSize {
		return nil
	}
	if err := a.options.Check(head); err != nil {
		return wrongFile(err)
	}
	return nil
}

func wrongFile(why error) error { return fmt.Errorf("it sent a wrong file: %w", why) }

func (a attempt) receive(ctx context.Context, to io.Writer, offer offer) error {
	buffer := make([]byte, 256<<10)
	var done int64
	var reported time.Time
	var head []byte
	for {
		stop := a.watch("the download stalled")
		n, readErr := offer.body.Read(buffer)
		stop()
		done += int64(n)
		if a.exceedsLimit(done) {
			return errTooLarge
		}
		if len(head) < headSize {
			head = append(head, buffer[:n]...)
			if err := a.check(head); err != nil {
				return err
			}
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return err
		}
		if n > 0 && time.Since(reported) >= a.report.interval {
			a.report.progress(a.file, a.server, done, offer.size)
			reported = time.Now()
		}
		if readErr == io.EOF && done < offer.size {
			// A cut file can still have the right build ID.
			readErr = io.ErrUnexpectedEOF
		}
		switch {
		case readErr == io.EOF:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case readErr != nil:
			return failure{error: fmt.Errorf("the download broke off: %w", readErr), retry: true}
		}
	}
}
