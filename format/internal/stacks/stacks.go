// Package stacks adds up the traces of any input into its distinct stacks, and
// weighs them. It holds memory in proportion to those, and not to the traces.
package stacks

import (
	"btfilt/parse"
)

// A Profile is the sum of some traces.
type Profile struct {
	// Measures are all that the stacks can be weighed by, and Weight the index of the one that is.
	// There is always one.
	Measures []Measure
	Weight   int
	// Total is the weight of all stacks.
	Total  uint64
	Stacks []Stack
	Frames []Frame
	// Span has the earliest start of the profiles that were summed, and all their durations.
	Span parse.Span
	// Notices tell the user what was left out, or what could mislead.
	Notices []string
}

// A Stack stands for all the traces that have the same frames.
type Stack struct {
	// Frames are innermost first. There are none only if there are Types, or outside a profile.
	Frames []FrameID
	// Types are Thrift's, ready to show, or empty.
	Types  string
	Labels []parse.Label
	// Weight can be zero, if only other measures count the stack.
	Weight uint64

	values []value
}

// A value is what a stack weighs by one measure.
type value struct {
	measure int
	amount  uint64
}

// By returns the stack's weight by the measure with that index.
func (s *Stack) By(measure int) uint64 {
	for _, v := range s.values {
		if v.measure == measure {
			return v.amount
		}
	}
	return 0
}

// A FrameID is an index into a profile's Frames.
type FrameID uint32

// A Frame is a place that stacks go through.
type Frame struct {
	// Calls are innermost first, and all but the last are inlined. There is at least one,
	// and each has a function: if it is not known, the object's name in brackets.
	Calls  []parse.Location
	Object string
	// System is set if the object is part of the operating system or a toolchain.
	System bool
	// These two are only kept for [Addresses]. The address is a link-time one if
	// that is known, and a caller's lies inside its call.
	BuildID string
	Address uint64
}

// A Detail says what tells two frames apart.
type Detail uint8

// Each detail includes those before it.
const (
	// Names keeps only the functions of a [Frame].
	Names Detail = iota
	Lines
	// Addresses also tells stacks apart by their labels.
	Addresses
)

// Sum adds two weights. It sticks at the most that pprof's signed numbers can hold.
func Sum(a, b uint64) uint64 {
	const most = 1<<63 - 1
	return min(min(a, most)+min(b, most), most)
}
