package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"btfilt/format"
	"btfilt/parse"
	"btfilt/resolve"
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

// A filter feeds logs through parse, resolve and format.
type filter struct {
	config   *config
	console  *console
	resolver *resolve.Resolver
	output   *output

	inputFailed, failOnMet bool
}

// A pipeline is the filter at work on one log.
type pipeline struct {
	*filter
	input  input
	parser *parse.Parser

	// The log's first lines can decide its format, so until then they wait here.
	opening []*parse.Batch
	log     *resolve.Log
	writer  format.Writer
}

// run filters one log. It reports a failing input itself, and returns an error
// only if there is no point in going on.
func (f *filter) run(ctx context.Context, in input) error {
	if in.isStdin() && term.IsTerminal(int(os.Stdin.Fd())) {
		f.console.notice("waiting for a log on standard input; paste one and press Ctrl-D, or see btfilt --help")
	}
	p := pipeline{filter: f, input: in, parser: parse.NewParser(parse.Options{BareAddresses: len(f.config.resolve.Objects) > 0})}
	defer func() {
		if p.log != nil {
			p.log.Close()
		}
	}()
	if err := p.read(ctx); err != nil {
		return err
	}
	if err := p.add(p.parser.Close()); err != nil {
		return err
	}
	if err := p.begin(false); err != nil {
		return err
	}
	p.log.End()
	return p.drain()
}

func (p *pipeline) read(ctx context.Context) error {
	r, live := p.input.startReading(), p.output.echoes() && p.input.canPause()
	defer close(r.requests)
	// Only time spent waiting counts, so a fast pipe is treated like a file.
	var waited time.Duration
	for {
		var paused <-chan time.Time
		if !live || !p.pending() {
			waited = 0
		} else if waited < patience {
			paused = time.After(silence)
		} else {
			paused = time.After(min(lull, maxPatience-waited))
		}

		since := time.Now()
		select {
		case c := <-r.chunks:
			waited += time.Since(since)
			last := ctx.Err() != nil
			if !last {
				r.requests <- struct{}{}
			}
			if more, err := p.take(c); !more || last {
				return err
			}
		case <-paused:
			if err := p.pause(); err != nil {
				return err
			}
			waited = 0
		case <-ctx.Done():
			select {
			case c := <-r.chunks: // a read was under way
				_, err := p.take(c)
				return err
			case <-time.After(silence):
				return nil
			}
		}
	}
}

// take reports whether there is more to read.
func (p *pipeline) take(c chunk) (more bool, err error) {
	if c.err == nil {
		err = p.add(p.parser.Feed(c.data))
		return err == nil, err
	}
	if !errors.Is(c.err, io.EOF) {
		p.console.fail(fmt.Errorf("%s: %w", p.input, c.err))
		p.inputFailed = true
	}
	return false, nil
}

func (p *pipeline) pending() bool { return p.parser.Pending() || p.log != nil && p.log.Holding() }

func (p *pipeline) pause() error {
	if err := p.add(p.parser.Flush()); err != nil || p.log == nil {
		return err
	}
	p.log.Pause()
	err := p.drain()
	p.resolver.Complain()
	return err
}

func (p *pipeline) add(batch *parse.Batch) error {
	const maxOpening = 64 << 10
	if batch == nil {
		return nil
	}
	for _, notice := range batch.Notices {
		p.console.notice(fmt.Sprintf("%s: %s", p.input, notice))
	}
	if p.log != nil {
		if err := p.log.Add(batch); err != nil {
			return err
		}
		return p.drain()
	}
	p.opening = append(p.opening, batch)
	if thrift, sure := format.BeginsAsThrift(batch); sure || batch.Start > maxOpening {
		return p.begin(thrift)
	}
	return nil
}

// begin settles the log's format, if that has not been done.
func (p *pipeline) begin(isThrift bool) error {
	if p.log != nil {
		return nil
	}
	name := p.output.formatFor(isThrift)
	writer, err := p.output.writer(name)
	p.log, p.writer = p.resolver.NewLog(p.config.style(name)), writer
	p.writer.Begin(p.input.path)
	for _, batch := range p.opening {
		if err == nil {
			err = p.log.Add(batch)
		}
	}
	if p.opening = nil; err != nil {
		return err
	}
	return p.drain()
}

// drain writes every batch that is ready.
func (p *pipeline) drain() error {
	defer p.console.idle()
	for {
		batch, err := p.log.Next()
		if batch == nil {
			return err
		}
		p.failOnMet = p.failOnMet || p.config.failsOn(batch)
		if err := p.writer.Write(batch); err != nil {
			return err
		}
	}
}

func (c *config) failsOn(batch *resolve.Batch) bool {
	for _, t := range batch.Traces {
		if c.failOnCrash && t.Logged.Crash != "" {
			return true
		}
		for i := 0; c.failOnUnresolved && i < len(t.Frames); i++ {
			if t.Frames[i].Unresolved() {
				return true
			}
		}
	}
	return false
}
