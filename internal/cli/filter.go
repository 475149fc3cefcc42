package cli

import (
	"context"
	"fmt"
	"os"

	"golang.org/x/sync/errgroup"
	"golang.org/x/term"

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

	inputFailed bool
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
	parsed := make(chan delivery, readAhead)
	stages, ctx := errgroup.WithContext(ctx)
	feed := feeder{
		parser: parse.NewParser(parse.Options{BareAddresses: len(f.config.resolveOptions.Objects) > 0}),
		piped:  in.canPause(),
		echoed: f.config.format.Echoes,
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
		p := pipeline{filter: f, input: in, silent: !feed.piped && !feed.echoed}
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
	case f.inputFailed:
		return exitFailed
	case met:
		return exitFailOn
	}
	return exitOK
}
