package assemble

import (
	"slices"

	"btfilt/parse/internal/model"
)

// This file is about a stack that is printed twice, as by two handlers of one crash.

// A sighting is what is compared of a report with the one after it.
type sighting struct {
	report report
	draft  *draft // its last trace
}

// sightingBefore returns the speaker's report, if one that starts now could repeat it.
func (s *stream) sightingBefore() *sighting {
	r := &s.report
	if r.Crash == "" || r.deathNoted || r.ended || s.draft == nil || s.draft.Report != r.number || !r.within(preambleWindow, s.now) {
		return nil
	}
	before := &sighting{*r, s.draft}
	before.report.before = nil
	return before
}

// finish is called once a trace has all its frames.
func (d *draft) finish() {
	if d.finished {
		return
	}
	d.finished = true
	if d.Crash == "" {
		return
	}
	d.addresses = addressesOf(d.Frames)
	r := &d.stream.report
	if before := r.before; before != nil && r.number == d.Report && d.repeats(before) {
		heard := r.heard
		*r = before.report
		r.heard = heard
		r.describe(&d.Trace)
	}
}

func addressesOf(frames []model.Frame) (addresses []model.Address) {
	const enough = 24
	frames = frames[:min(len(frames), enough)]
	addresses = make([]model.Address, 0, len(frames))
	for i := range frames {
		if frames[i].HasAddress {
			addresses = append(addresses, frames[i].Address)
		}
	}
	return addresses
}

// repeats reports whether a report's first trace is the stack before it again.
// One program can crash twice at the same addresses, but not in two ways of saying so.
func (d *draft) repeats(before *sighting) bool {
	earlier, later := &before.report, &d.stream.report
	switch {
	case later.stacks != 1 || earlier.pid != 0 && later.pid != 0 && earlier.pid != later.pid:
		return false
	case later.opening != byFrame && earlier.opening != byFrame:
		isSameCrash := later.Crash == earlier.Crash || later.Crash == "SIGABRT"
		if !isSameCrash || later.hasReason() || sameWords(earlier.Title, later.Title) {
			return false
		}
	case (later.opening == earlier.opening || earlier.opening == byFrame) && d.family == before.draft.family && !later.dialect.PrintsTwice:
		return false
	}
	return shareStack(before.draft.addresses, d.addresses)
}

// shareStack allows for the frames of each handler, and for one of them stepping back.
func shareStack(a, b []model.Address) bool {
	const handlerFrames, least = 3, 3
	shared := 0
	for _, address := range a {
		if slices.ContainsFunc(b, func(other model.Address) bool { return max(address, other)-min(address, other) <= 4 }) {
			shared++
		}
	}
	return shared >= max(least, min(len(a), len(b))-handlerFrames)
}
