package cli

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

	"btfilt/internal/logs"
	"btfilt/parse"
	"btfilt/resolve"
)

// A filter feeds logs through parse, resolve and format.
type filter struct {
	config   *config
	console  *console
	resolver *resolve.Resolver
	output   *output
	failOn   *failOn
	stdout   fs.FileInfo // as it was before the run, or nil

	// unread counts the inputs, and the files in them, that were not read to their end.
	unread atomic.Int64
}

// run filters the logs of an input. It reports one that fails itself, and
// returns an error only if there is no point in going on.
func (f *filter) run(ctx context.Context, in input) error {
	if in.isStdin && term.IsTerminal(int(os.Stdin.Fd())) {
		f.console.notice("waiting for a log on standard input; paste one and press Ctrl-D, or see btfilt --help")
	}
	r := startReading(in.logs(f.stdout, f.parseOptions()))
	defer r.stop()
	for ctx.Err() == nil {
		log, ok := r.next(ctx)
		switch {
		case !ok:
			return nil
		case log.Err != nil:
			f.failToRead(log, log.Err)
		case log.Skipped != "":
			f.console.verbose(log.Name + ": skipped: " + log.Skipped)
		case log.Profile != nil:
			if err := f.runProfile(ctx, in, log); err != nil {
				return err
			}
		default:
			if err := f.runLog(ctx, in, log, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *filter) parseOptions() parse.Options {
	given := &f.config.resolveOptions
	return parse.Options{BareAddresses: len(given.Objects) > 0 || f.resolver.HasCore(), Memory: given.Memory}
}

func (f *filter) failToRead(log logs.Log, err error) {
	f.console.fail(fmt.Errorf("%s: %w", log.Name, err))
	f.unread.Add(1)
}

// runLog parses on one goroutine while it resolves and writes on another.
func (f *filter) runLog(ctx context.Context, in input, log logs.Log, r *reader) error {
	defer f.console.idle()
	const readAhead = 4
	parsed := make(chan delivery, readAhead)
	stages, ctx := errgroup.WithContext(ctx)
	feed := feeder{
		parser: parse.NewParser(f.parseOptions()),
		piped:  log.Live,
		echoed: f.config.format.Echoes,
		out:    parsed,
	}
	stages.Go(func() error {
		defer close(parsed)
		if err := feed.from(ctx, r); err != nil {
			f.failToRead(log, err)
		}
		return nil
	})
	stages.Go(func() error {
		p := pipeline{filter: f, name: log.Name, path: in.nameInOutput(log), silent: !feed.piped && !feed.echoed}
		err := p.consume(parsed)
		go func() { // after a failure, until the feeder has noticed
			for range parsed {
				continue
			}
		}()
		return err
	})
	return stages.Wait()
}

// runProfile resolves and writes a binary profile.
func (f *filter) runProfile(ctx context.Context, in input, log logs.Log) error {
	defer f.console.idle()
	p := pipeline{filter: f, name: log.Name, path: in.nameInOutput(log), silent: true}
	defer p.close()
	if err := p.begin(f.config.format.WithoutText()); err != nil {
		return err
	}
	for batch := range log.Profile {
		if ctx.Err() != nil {
			break
		}
		if err := p.add(batch); err != nil {
			return err
		}
	}
	return p.end()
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
	met := f.failOn.met()
	// A reader may leave early, unless --fail-on is then left undecided.
	undecided := f.config.failOn != conditions{} && !met
	switch {
	case err != nil && (undecided || !isBrokenPipe(err)):
		f.console.fail(err)
		return exitFailed
	case f.unread.Load() > 0:
		return exitFailed
	case met:
		return exitFailOn
	}
	return exitOK
}
