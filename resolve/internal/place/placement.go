// Package place decides, for each frame of a trace, which object it lies in and
// at what address. Where the log leaves a choice, the object's code decides.
package place

import (
	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/object"
	"btfilt/resolve/internal/source"
)

// A Placement is where a frame lies, or why that is not known.
type Placement struct {
	// Object is the file's name in the log or its memory map, or else the path of
	// the given file that holds the frame.
	Object, BuildID string
	// In is the object to look the frame up in. It is nil unless the frame is in its code.
	In *object.Object
	// Address is where the logged number leads, and Step how far before that the
	// instruction lies that the frame stands for.
	Address    source.Address
	HasAddress bool
	Step       address.Step

	Problem Problem
	Cause   *Cause

	// These are as in a resolved frame.
	Inferred, Interrupted, Trampoline, System bool
}

// A Problem is the kind of reason why a frame has no line.
type Problem uint8

// Package resolve exports these.
const (
	NoProblem Problem = iota
	NoObject
	NoDebugInfo
	DamagedDebugInfo
	WrongBinary
	UnknownLoadAddress
	OutsideCode
	InternalError
	OutOfMemory
)

// A Cause adds to what a Problem says. Any of it can be empty.
type Cause struct {
	Detail, Advice string
	Generated      bool // the frame is in generated code
	Normal         bool // nobody would expect the frame to have a line
}

// Needed is false for a frame that has a line already, or no number.
func Needed(f *parse.Frame) bool {
	return f.Kind != parse.NameOnly && (len(f.Locations) == 0 || f.Annotated)
}
