package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// A signalError is why a run was cut short.
type signalError syscall.Signal

func (s signalError) Error() string { return syscall.Signal(s).String() }

// untilSignal returns a context that SIGINT or SIGTERM cancels. A second signal
// ends the process at once.
func untilSignal() (context.Context, func()) {
	// A closed pipe is then an error like any other, and the cache still gets written.
	signal.Ignore(syscall.SIGPIPE)

	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	if !signal.Ignored(os.Interrupt) { // as it is in a script's background job
		signal.Notify(signals, os.Interrupt)
	}
	go func() {
		select {
		case caught := <-signals:
			signal.Stop(signals)
			number, _ := caught.(syscall.Signal)
			cancel(signalError(number))
		case <-ctx.Done():
		}
	}()
	return ctx, func() { cancel(nil) }
}

// raise ends the process by the signal, which a shell must see to stop a loop.
// Where that cannot be done, it returns the status that a shell would report.
func (s signalError) raise() exitStatus {
	self, err := os.FindProcess(os.Getpid())
	if err == nil {
		err = self.Signal(syscall.Signal(s))
	}
	if err == nil {
		time.Sleep(time.Second) // another thread may be the one to get it
	}
	return exitSignal + exitStatus(s)
}
