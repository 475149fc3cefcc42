package format

import (
	"io"

	"btfilt/parse"
	"btfilt/resolve"
)

// A Format is what a program needs to know to offer one kind of [Writer].
type Format struct {
	// Name is the format's value for --format.
	Name string
	// Style is how it spells names, unless the user asks for another way.
	Style resolve.Style
	// Echoes is set if the output is the log itself, changed, and so has to keep
	// up with a live one.
	Echoes bool
	// ForActions is set if it is meant for a step of GitHub Actions, whose
	// summary page then belongs in the [Options].
	ForActions bool
	// UsesWorkspace is set if it names source files by their paths from the workspace.
	UsesWorkspace bool
	// Weighs is set if it sums up stacks, by the Weight of the [Options].
	Weighs bool
	// Binary is set if the output is no text, and so not for a terminal.
	Binary bool
	// New returns a writer of the format.
	New func(io.Writer, Options) Writer
}

// All returns every format, in the order of the manual.
func All() []Format {
	return []Format{
		{Name: "text", Style: resolve.Readable, Echoes: true, New: Text},
		{Name: "thrift", Style: resolve.Verbose, Echoes: true, New: Thrift},
		{Name: "sanitizer", Style: resolve.Readable, Echoes: true, New: Sanitizer},
		{Name: "json", Style: resolve.Readable, New: JSON},
		{Name: "folded", Style: resolve.Readable, Weighs: true, New: Folded},
		{Name: "summary", Style: resolve.Readable, Weighs: true, New: Summary},
		{Name: "github", Style: resolve.Readable, ForActions: true, UsesWorkspace: true, New: newGitHub},
		{Name: "groups", Style: resolve.Readable, New: Groups},
		{Name: "junit", Style: resolve.Readable, UsesWorkspace: true, New: JUnit},
		{Name: "sarif", Style: resolve.Readable, UsesWorkspace: true, New: SARIF},
		{Name: "pprof", Style: resolve.Readable, Weighs: true, Binary: true, New: Pprof},
		{Name: "flamegraph", Style: resolve.Readable, Weighs: true, New: FlameGraph},
	}
}

// Named returns the format of that name, if there is one.
func Named(name string) (Format, bool) {
	for _, f := range All() {
		if f.Name == name {
			return f, true
		}
	}
	return Format{}, false
}

// Default returns the format for a log whose opening calls for no other.
func Default() Format { return All()[0] }

// WithoutText returns the format to use for an input that has no text to echo,
// such as a binary profile.
func (f Format) WithoutText() Format {
	if !f.Echoes {
		return f
	}
	summary, _ := Named("summary")
	return summary
}

// Suiting tells from a log's next batch which format suits the log. While it is
// not sure yet, it returns the [Default].
func Suiting(batch *parse.Batch) (f Format, sure bool) {
	isThrift, sure := BeginsAsThrift(batch)
	if isThrift {
		return Named("thrift")
	}
	return Default(), sure
}
