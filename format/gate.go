package format

import (
	"slices"

	"btfilt/format/internal/triage"
	"btfilt/resolve"
)

// A Gate tells whether logs hold a crash, counting as the reports do. It takes
// the same batches as a [Writer] of any format, and holds none of them up.
type Gate struct {
	groups  grouper[struct{}]
	onlyNew bool
}

// NewGate returns a gate that any crash trips, unless it was expected. With
// onlyNew, nor does one that the baseline of the options has.
func NewGate(options Options, onlyNew bool) *Gate {
	return &Gate{newGrouper(options, func(*triage.Crash) struct{} { return struct{}{} }), onlyNew}
}

// Begin starts a log.
func (g *Gate) Begin() { g.groups.Begin("") }

// Add takes the log's next batch.
func (g *Gate) Add(batch *resolve.Batch) {
	if g.onlyNew || g.groups.Len() == 0 {
		g.groups.Add(batch)
	}
}

// Tripped ends the log, and gives the answer for all logs so far.
func (g *Gate) Tripped() bool {
	return slices.ContainsFunc(g.groups.Groups(), func(group *triage.Group[struct{}]) bool { return !g.onlyNew || !g.groups.isKnown(group) })
}
