package resolve

import (
	"iter"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/place"
)

// A Batch is a stretch of a log with its traces resolved.
type Batch struct {
	// Text is the log's own bytes, and Start their offset in it.
	Text   []byte
	Start  int64
	Traces []Trace
	// Tests are those of the parsed batch.
	Tests []parse.Test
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
	// Logged is the frame as the log has it. If there are no Locations, its names
	// are in the log's style, in a copy if need be.
	Logged *parse.Frame
	// Object is the file's name in the log or its memory map, or else the path
	// of the given file that holds the frame.
	Object  string
	BuildID string
	// Locations are innermost first, and all but the last are inlined. They are
	// empty if nothing was found, or if the log had already said where the frame
	// is. Frames can share them.
	Locations []parse.Location
	// ELFAddress is where the logged number leads, before any step back.
	ELFAddress ELFAddress
	// SymbolOffset is the distance into the last location's function. It is only
	// given if that location has no line.
	SymbolOffset                   parse.Size
	HasELFAddress, HasSymbolOffset bool

	Problem Problem
	// Inferred is set if the object's load address was worked out and not read.
	Inferred bool
	// Interrupted is set if a signal stopped this frame, so that the frames
	// before it only handle that signal.
	Interrupted bool
	// Trampoline is set for the code that a signal handler returns to.
	Trampoline bool
	// System is set if the object is part of the operating system or a toolchain.
	System bool
}

// IsSystem reports whether a frame in the object with this name has System set.
func IsSystem(object string) bool { return locate.IsSystem(object) }

// A Problem says why a frame has no line, or may have too few. A frame can have
// both a name and a problem.
type Problem uint8

// The problems that a frame can have.
const (
	NoProblem          = Problem(place.NoProblem)
	NoObject           = Problem(place.NoObject)
	NoDebugInfo        = Problem(place.NoDebugInfo)
	DamagedDebugInfo   = Problem(place.DamagedDebugInfo)
	WrongBinary        = Problem(place.WrongBinary)
	UnknownLoadAddress = Problem(place.UnknownLoadAddress)
	OutsideCode        = Problem(place.OutsideCode)
	// InternalError is a bug in this package. It says nothing about the files.
	InternalError = Problem(place.InternalError)
	// OutOfMemory says that reading the debug info takes more than [Options] allow.
	OutOfMemory = Problem(place.OutOfMemory)
)

// String returns the problem's name in JSON output.
func (p Problem) String() string {
	return [...]string{
		"", "no-object", "no-debug-info", "damaged-debug-info", "wrong-binary", "unknown-load-address", "outside-code", "internal-error",
		"out-of-memory",
	}[p]
}

// A Call is one of a frame's locations, with what its place in the chain says about it.
type Call struct {
	parse.Location
	SymbolOffset             parse.Size
	HasSymbolOffset, Inlined bool
}

// Calls yields the locations that [Frame.Known] returns.
func (f *Frame) Calls() iter.Seq[Call] {
	return func(yield func(Call) bool) {
		chain := f.Known()
		for i, at := range chain {
			inlined := i < len(chain)-1
			if !yield(Call{at, f.SymbolOffset, f.HasSymbolOffset && !inlined && at.Line == 0, inlined}) {
				return
			}
		}
	}
}

// Known returns the frame's locations or, if there are none, what the log said of it.
func (f *Frame) Known() []parse.Location {
	logged := f.Logged.Locations
	switch {
	case len(f.Locations) > 0 && (f.Locations[0].Line != 0 || len(logged) == 0):
		return f.Locations
	case len(logged) == 0 && trustworthy(f.Logged):
		return []parse.Location{{Function: f.Logged.Symbol}}
	default:
		return logged
	}
}

// Unresolved reports whether the frame has no name, although it is neither in a
// system library nor the junk that ends many stacks.
func (f *Frame) Unresolved() bool {
	return !f.System && !f.isJunk() && !slices.ContainsFunc(f.Known(), func(at parse.Location) bool { return at.Function != "" })
}

func (f *Frame) isJunk() bool {
	return f.Logged.Doubtful || f.Trampoline && f.Object == "" || f.Problem == OutsideCode && f.Object == "" && f.Logged.Kind != parse.AbsoluteOrELF
}

// trustworthy reports whether the frame's line has a name that can be believed.
// Producers look up return addresses as they are, so after a function's last
// instruction they find the next function.
func trustworthy(f *parse.Frame) bool {
	return f.Symbol != "" && (!f.HasSymbolOffset || f.SymbolOffset != 0 || f.Position != parse.ReturnAddress)
}
