package cli

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"btfilt/format"
	"btfilt/parse"
	"btfilt/resolve"
)

// A filter feeds logs through parse, resolve and format.
type filter struct {
	config   *config
	console  *console
	resolver *resolve.Resolver
	output   *output

	inputFailed, failOnMet bool
}

// run filters one log, parsing on one goroutine while it resolves and writes on
// another. It reports a failing input itself, and returns an error only if
// there is no point in going on.
func (f *filter) run(ctx context.Context, in input) error {
	if in.isStdin && term.IsTerminal(int(os.Stdin.Fd())) {
		f.console.notice("waiting for a log on standard input; paste one and press Ctrl-D, or see btfilt --help")
	}
	defer f.console.idle()
	const readAhead = 4
	parsed := make(chan *parse.Batch, readAhead)
	stages, ctx := errgroup.WithContext(ctx)
	feed := feeder{
		parser: parse.NewParser(parse.Options{BareAddresses: len(f.config.resolve.Objects) > 0}),
		piped:  in.canPause(),
		echoed: f.output.echoes(),
		out:    parsed,
	}
	stages.Go(func() error {
		defer close(parsed)
		if err := feed.from(ctx, in); err != nil {
			f.console.fail(fmt.Errorf("%s: %w", in, err))
			f.inputFailed = true
		}
		return nil
	})
	stages.Go(func() error {
		err := (&pipeline{filter: f, input: in, silent: !feed.piped && !feed.echoed}).consume(parsed)
		go func() { // after a failure, until the feeder has noticed
			for range parsed {
				continue
			}
		}()
		return err
	})
	return stages.Wait()
}

// A pipeline resolves and writes one log.
type pipeline struct {
	*filter
	input  input
	silent bool // it is a file, and the output does not echo it

	// The log's first lines can decide its format, so until then they wait here.
	opening []*parse.Batch
	log     *resolve.Log
	writer  format.Writer
}

// consume takes what a [feeder] sends.
func (p *pipeline) consume(parsed <-chan *parse.Batch) (err error) {
	defer func() {
		if p.log != nil {
			p.log.Close()
		}
	}()
	for batch := range parsed {
		if batch != nil {
			err = p.add(batch)
		} else if p.log != nil {
			p.log.Pause()
			err = p.drain()
			p.resolver.Complain()
		}
		if err != nil {
			return err
		}
	}
	if p.log == nil {
		if err := p.begin(false); err != nil {
			return err
		}
	}
	p.log.End()
	return p.drain()
}

func (p *pipeline) add(batch *parse.Batch) error {
	const maxOpening = 64 << 10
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
	if thrift, sure := format.BeginsAsThrift(batch); sure || batch.Start > maxOpening || p.config.formatName != "auto" {
		return p.begin(thrift)
	}
	return nil
}

// begin settles the log's format.
func (p *pipeline) begin(isThrift bool) error {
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

// showProgress follows the work on objects. Reading is worth showing only if
// nothing else appears meanwhile, and the wait is not for a writer.
func (p *pipeline) showProgress() {
	if p.silent {
		p.console.busy("reading " + p.input.String())
	} else {
		p.console.idle()
	}
}

// drain writes every batch that is ready.
func (p *pipeline) drain() error {
	defer p.showProgress()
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

// finish writes what had to wait for the end, and says what went unresolved.
func (f *filter) finish() error {
	if err := f.output.close(); err != nil {
		return err
	}
	f.resolver.Complain()
	for _, path := range f.resolver.Unused() {
		f.console.notice(path + ": given with -e, but it served no frame")
	}
	return nil
}

// status reports the error that ended the run, if there was one.
func (f *filter) status(err error) exitStatus {
	// A reader may leave early, unless --fail-on then has no verdict.
	undecided := (f.config.failOnCrash || f.config.failOnUnresolved) && !f.failOnMet
	switch {
	case err != nil && (undecided || !isBrokenPipe(err)):
		f.console.fail(err)
		return exitFailed
	case f.inputFailed:
		return exitFailed
	case f.failOnMet:
		return exitFailOn
	}
	return exitOK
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
