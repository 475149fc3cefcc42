package cli

import (
	"slices"

	"btfilt/format"
	"btfilt/resolve"
)

// A failOn watches the logs for the conditions of --fail-on, whatever the format.
type failOn struct {
	conditions
	crashes       *format.Gate // nil if no crash can meet them
	sawUnresolved bool
}

func newFailOn(c conditions, options format.Options) *failOn {
	f := &failOn{conditions: c}
	if c.crash || c.newCrash {
		f.crashes = format.NewGate(options, !c.crash)
	}
	return f
}

// begin starts a log.
func (f *failOn) begin() {
	if f.crashes != nil {
		f.crashes.Begin()
	}
}

func (f *failOn) add(batch *resolve.Batch) {
	if f.crashes != nil {
		f.crashes.Add(batch)
	}
	if f.unresolved && !f.sawUnresolved {
		f.sawUnresolved = slices.ContainsFunc(batch.Traces, hasUnresolved)
	}
}

func hasUnresolved(t resolve.Trace) bool {
	return slices.ContainsFunc(t.Frames, func(f resolve.Frame) bool { return f.Unresolved() })
}

// met is asked once, when no more will be read.
func (f *failOn) met() bool { return f.sawUnresolved || f.crashes != nil && f.crashes.Tripped() }
