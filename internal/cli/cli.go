// Package cli is the btfilt command: its flags, the loop that takes each log
// through parse, resolve and format, and the console.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/term"

	"btfilt/internal/memory"
	"btfilt/resolve"
)

type exitStatus int

const (
	exitOK exitStatus = iota
	exitFailed
	exitUsage
	exitFailOn
	exitSignal = 128 // plus the signal's number, as shells have it
)

// Run runs the command on the process's standard streams, and returns its exit status.
// Program is the name that it was started by.
func Run(program string, args []string) int {
	tool, args, err := toolFor(program, args)
	switch {
	case err != nil:
		newConsole(normal).fail(err)
		return int(exitUsage)
	case tool != "":
		return standIn(tool, args)
	}
	return int(run(args))
}

func run(args []string) exitStatus {
	config, err := parseFlags(args)
	switch {
	case err != nil:
		newConsole(normal).fail(fmt.Errorf("%w (%s)", err, adviceOn(args)))
		return exitUsage
	case config.help:
		return show(usage())
	case config.version:
		return show(versionText())
	case config.format.Binary && term.IsTerminal(int(os.Stdout.Fd())):
		newConsole(normal).fail(fmt.Errorf("--format %s is binary, and is not written to a terminal; redirect it to a file", config.format.Name))
		return exitUsage
	}
	config.resolveOptions.Memory = uint64(memory.Tune())

	ctx, stop := untilSignal()
	defer stop()
	console := newConsole(config.verbosity)
	status := filterAll(ctx, config, console)
	console.idle()
	if caught, ok := errors.AsType[signalError](context.Cause(ctx)); ok {
		return caught.raise()
	}
	return status
}

func show(text string) exitStatus {
	console := newConsole(normal)
	if _, err := fmt.Fprint(stdout{console}, text); err != nil {
		console.fail(err)
		return exitFailed
	}
	return exitOK
}

func filterAll(ctx context.Context, config *config, console *console) exitStatus {
	options := config.resolveOptions
	options.CacheDir = cacheDir()
	options.Notice = console.notice
	options.Verbose = console.verbose
	options.Progress = console.busy
	resolver, err := resolve.New(ctx, options)
	if err != nil {
		console.fail(err)
		return exitFailed
	}
	defer resolver.Close()
	output, err := newOutput(config, console)
	if err != nil {
		console.fail(err)
		return exitFailed
	}

	f := filter{config: config, console: console, resolver: resolver, output: output, failOn: newFailOn(config.failOn, output.options)}
	f.stdout, _ = os.Stdout.Stat()
	output.options.Unread = func() int { return int(f.unread.Load()) }
	for _, in := range config.inputs {
		if err == nil && ctx.Err() == nil {
			err = f.run(ctx, in)
		}
	}
	if err == nil {
		err = f.finish()
	}
	return f.status(err)
}

func cacheDir() string {
	switch dir := os.Getenv("BTFILT_CACHE"); dir {
	case "off":
		return ""
	case "":
		if root, err := os.UserCacheDir(); err == nil {
			return filepath.Join(root, "btfilt")
		}
		return ""
	default:
		return dir
	}
}
