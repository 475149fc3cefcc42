package download

import (
	"fmt"
	"sync"
	"time"
)

// A reporter passes messages to the program, one at a time.
type reporter struct {
	label      string
	mutex      sync.Mutex
	onNotice   func(string)
	onProgress func(string)
	interval   time.Duration // between progress messages
	verbose    bool
}

func newReporter(options Options) *reporter {
	r := &reporter{
		label:      options.Label,
		onNotice:   options.Notice,
		onProgress: options.Progress,
		interval:   250 * time.Millisecond,
		verbose:    options.Getenv("DEBUGINFOD_VERBOSE") != "",
	}
	if options.Getenv("DEBUGINFOD_PROGRESS") != "" {
		// Each notice takes a line, so send fewer.
		r.onProgress = r.onNotice
		r.interval = 2 * time.Second
	}
	return r
}

func (r *reporter) send(to func(string), message string) {
	if to != nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		to(message)
	}
}

func (r *reporter) notice(format string, args ...any) {
	r.send(r.onNotice, r.label+": "+fmt.Sprintf(format, args...))
}

func (r *reporter) trace(format string, args ...any) {
	if r.verbose {
		r.notice(format, args...)
	}
}

// progress tells that done bytes have come, of a total that is unknown unless
// it is positive.
func (r *reporter) progress(f *File, from *Server, done, total int64) {
	unit, name := int64(1e6), "MB"
	if max(done, total) < 10*unit {
		unit, name = 1e3, "kB"
	}
	amount := fmt.Sprint(done / unit)
	if total >= done {
		amount += fmt.Sprint(" of ", total/unit)
	}
	r.send(r.onProgress, fmt.Sprintf("downloading %s from %s: %s %s", f, from.Name, amount, name))
}
