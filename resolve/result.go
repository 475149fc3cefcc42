package resolve

import (
	"slices"

	"btfilt/parse"
)

// A Batch is a stretch of a log with its traces resolved.
type Batch struct {
	// Text is the log's own bytes, and Start their offset in it.
	Text   []byte
	Start  int64
	Traces []Trace
}

// A Trace has one frame for each that was logged.
type Trace struct {
	Logged *parse.Trace
	// Types are the logged profile's type names, demangled.
	Types  []string
	Frames []Frame
}

// ELFAddress is a link-time address in an object.
type ELFAddress uint64

// A Frame is what was found out about a logged frame.
type Frame struct {
	Logged *parse.Frame
	// Object is the file's name in the log or its memory map, or else the path
	// of the given file that holds the frame.
	Object  string
	BuildID string
	// Locations are innermost first. They are empty if nothing was found, or if
	// the log had already said where the frame is. Frames can share them.
	Locations []Location

	// ELFAddress is where the logged number leads, before any step back.
	ELFAddress    ELFAddress
	HasELFAddress bool
	Problem       Problem
	// Inferred is set if the object's load address was worked out and not read.
	Inferred bool
	// Interrupted is set if a signal stopped this frame, so that the frames
	// before it only handle that signal.
	Interrupted bool
	// System is set if the object is part of the operating system or a toolchain.
	System bool
}

// A Location is one function in a chain of inlined calls. What is unknown is zero.
type Location struct {
	Function, File string
	Line, Column   int
	// SymbolOffset is the distance into the function, for a location with no line.
	SymbolOffset    parse.Offset
	HasSymbolOffset bool
	Inlined         bool
}

// A Problem says why a frame has no line, or may have too few. A frame can have
// both a name and a problem.
type Problem uint8

// The problems that a frame can have.
const (
	NoProblem Problem = iota
	NoObject
	NoDebugInfo
	DamagedDebugInfo
	WrongBinary
	UnknownLoadAddress
	OutsideCode
)

// String returns the problem's name in JSON output.
func (p Problem) String() string {
	return [...]string{"", "no-object", "no-debug-info", "damaged-debug-info", "wrong-binary", "unknown-load-address", "outside-code"}[p]
}

// Known returns the frame's locations or, if there are none, what the log said of it.
func (f *Frame) Known() []Location {
	if len(f.Locations) > 0 && (f.Locations[0].Line != 0 || len(f.Logged.Sources) == 0) {
		return f.Locations
	}
	var known []Location
	for i, s := range f.Logged.Sources {
		known = append(known, Location{Function: s.Function, File: s.File, Line: s.Line, Column: s.Column, Inlined: i < len(f.Logged.Sources)-1})
	}
	if known == nil && trustworthy(f.Logged) {
		known = []Location{{Function: f.Logged.Symbol}}
	}
	return known
}

// Unresolved reports whether the frame has no name, although it is neither in a
// system library nor the junk that ends many stacks.
func (f *Frame) Unresolved() bool {
	return !f.System && !f.isJunk() && !slices.ContainsFunc(f.Known(), func(at Location) bool { return at.Function != "" })
}

func (f *Frame) isJunk() bool {
	return f.Logged.Doubtful || f.Problem == OutsideCode && f.Object == "" && f.Logged.Kind != parse.AbsoluteOrELF
}

// trustworthy reports whether the frame's line has a name that can be believed.
// Producers look up return addresses as they are, so after a function's last
// instruction they find the next function.
func trustworthy(f *parse.Frame) bool {
	return f.Symbol != "" && (!f.HasSymbolOffset || f.SymbolOffset != 0 || f.Position != parse.ReturnAddress)
}
