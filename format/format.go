// Package format writes resolved batches: as the log with lines added, as JSON,
// as a profile, or as a report of crashes.
//
// Names, paths and titles come from untrusted files. Every format writes them
// so that they stay text.
package format

import (
	"regexp"

	"btfilt/format/internal/sources"
	"btfilt/resolve"
)

// A Writer is one output format.
type Writer interface {
	// Begin starts a log. The name is empty for standard input.
	Begin(log string)
	// Write takes the log's next batch. A format that echoes the log has
	// written all of the batch when it returns, but Thrift's holds an unfinished line.
	Write(batch *resolve.Batch) error
	// Close writes whatever had to wait for the end.
	Close() error
}

// Options adjust the formats that they apply to.
type Options struct {
	// Color adds terminal colours.
	Color bool
	// NoFunctions leaves function names out of the text and Thrift formats.
	NoFunctions bool
	// Context is the number of source lines to show on each side of a location.
	Context int
	// SourcePrefixes rewrite source paths. The first that fits is used.
	SourcePrefixes []Prefix
	// SignatureIgnore matches the whole short names of functions that crash
	// signatures leave out, besides the built-in ones.
	SignatureIgnore []*regexp.Regexp
	// Workspace is the folder under which sources are looked for. The default is
	// the current one.
	Workspace string
	// StepSummary is the page that a [Format] for GitHub Actions reports to.
	StepSummary StepSummary
	// Baseline, if set, holds the known crashes. Reports mark all others as new.
	Baseline *Baseline
	// Weight names what a profile's stacks weigh: one of perf's events, or a sample
	// type such as "alloc_space". The default is the profile's own.
	Weight string
	// Notice, if set, is told what a format has left out, or what could mislead.
	Notice func(message string)
	// Unread, if set, returns how many inputs could not be read. It is called on
	// closing, so that a report that misses some does not pass for an all-clear.
	Unread func() int
}

// A Prefix replaces the leading folders of a path.
type Prefix struct{ Old, New string }

func (o *Options) sources() *sources.Tree {
	tree := sources.New(o.Workspace)
	for _, p := range o.SourcePrefixes {
		tree.AddPrefix(p.Old, p.New)
	}
	return tree
}
