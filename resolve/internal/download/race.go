package download

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
)

var errMaxTime = errors.New("DEBUGINFOD_MAXTIME has passed")

// A race is the servers' contest to supply one file. All are asked at once, but
// only one at a time downloads. The others stand by in case its file is wrong.
type race struct {
	*Client
	file     *File
	download turn
	finish   context.CancelFunc
}

// askAll returns ErrNotFound only if every server said so.
func (c *Client) askAll(parent context.Context, f *File) (string, error) {
	ctx, finish := context.WithCancel(parent)
	defer finish()
	if c.maxTime > 0 {
		var stop context.CancelFunc
		ctx, stop = context.WithTimeoutCause(ctx, c.maxTime, errMaxTime)
		defer stop()
	}
	r := &race{Client: c, file: f, download: newTurn(), finish: finish}
	paths := make([]string, len(c.service.Servers))
	errs := make([]error, len(c.service.Servers))
	var group sync.WaitGroup
	for i, s := range c.service.Servers {
		group.Go(func() { paths[i], errs[i] = r.ask(ctx, s) })
	}
	group.Wait()

	var failures []string
	for i, err := range errs {
		if err == nil {
			return paths[i], nil
		}
		if !errors.Is(err, ErrNotFound) {
			failures = append(failures, fmt.Sprintf("%s: %v", c.service.Servers[i].Name, err))
		}
	}
	switch {
	case parent.Err() != nil:
		return "", parent.Err()
	case len(failures) > 0:
		return "", fmt.Errorf("fetching %s: %s", f, strings.Join(failures, "; "))
	}
	return "", ErrNotFound
}

// ask gets the file from s, with retries, and draws the lesson from a failure.
func (r *race) ask(ctx context.Context, s *Server) (string, error) {
	for retries := r.retries; s.alive.Err() == nil; retries-- {
		r.report.trace("asking %s for %s", s.Name, r.file)
		path, err := r.try(ctx, s)
		if err == nil {
			r.report.trace("saved %s from %s as %s", r.file, s.Name, path)
			return path, nil
		}
		if ctx.Err() != nil && !errors.Is(context.Cause(ctx), errMaxTime) {
			return "", ctx.Err() // another server won, or the caller left
		}
		r.report.trace("no %s from %s: %v", r.file, s.Name, err)
		switch failure, _ := errors.AsType[failure](err); {
		case failure.retry && retries > 0:
			continue
		case failure.fatal:
			s.giveUp(err)
			s.farewell.Do(func() { r.report.notice("giving up on %s: %v", s.Name, context.Cause(s.alive)) })
		case !errors.Is(err, ErrNotFound):
			s.complaint.Do(func() { r.report.notice("no %s from %s: %v", r.file, s.Name, err) })
		}
		return "", err
	}
	return "", context.Cause(s.alive)
}
