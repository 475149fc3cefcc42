// Package model is what the parts of parse pass among themselves. They cannot
// import parse, which imports them, so each type here has a twin there that
// describes its fields. export.go in parse turns one into the other.
package model

import (
	"time"

	"btfilt/parse/internal/unwrap"
)

// Mark begins each line that btfilt adds to a log.
const Mark = "-> "

// A Batch is what was found in a stretch of a log.
type Batch struct {
	Traces     []Trace
	Candidates []Candidate
	Maps       []Map
	Events     []Event
	Tests      []Test
	Notices    []string
}

// A Trace is one call stack.
type Trace struct {
	Line, Report, PID, Test        int
	Dialect, Title, Crash, Advice  string
	KernelRelease, ABI             string
	Frames                         []Frame
	Origin                         Location
	Excerpt, Bystander, MapFollows bool
	Mappings                       []Mapping
	Profile                        *Profile
}

// A Test is one run of a test.
type Test struct {
	Number int
	Name   string
	Passed bool
}

// A Candidate is numbers that may be a trace.
type Candidate struct {
	Trace             Trace
	Readings          [][]Clue
	Headed, Announced bool
}

// A Clue is what a line says of one frame of a [Candidate].
type Clue struct {
	Frame Frame
	Words []string
}

// A Profile is what a profiler says about one stack.
type Profile struct {
	Count, Period      uint64
	Weights            []Weight
	Event              string
	Labels             []Label
	Types              []string
	Heading            Site
	Annotated, Sampled bool
	Thread             int
	Time               time.Duration
}

// A Measure is something that stacks can be weighed by.
type Measure struct{ Name, Unit string }

// A Weight is what a stack weighs by one measure.
type Weight struct {
	Measure
	Value   uint64
	Default bool
	Advice  string
}

// A Label is a named text.
type Label struct{ Key, Value string }

// A Frame is one entry of a trace.
type Frame struct {
	Address                       Address
	Offset                        Offset
	SymbolOffset, SymbolSize      Size
	Object, Lead, BuildID, Symbol string
	Machine                       string
	Locations                     []Location
	Site                          Site
	APKOffset                     Size
	FunctionIndex                 uint32
	Kind                          Kind
	Position                      Position

	HasAddress, HasSymbolOffset, Reworded bool
	Interrupted, Doubtful, Annotated      bool
	FollowsGap, HasFunctionIndex          bool
}

// A Location is a function and a place in its source.
type Location struct {
	Function, File string
	Line, Column   int
}

// A Site is where something stands in the log.
type Site struct {
	Line               int64
	Start, End, Length int32
	Indent, Quoted     uint8
	Break              unwrap.Break
	Markup             unwrap.Markup
}

// A Mapping says what lay at some addresses.
type Mapping struct {
	Start, End      Address
	Offset          Offset
	Kind            Kind
	Executable      bool
	Object, BuildID string
	Machine         string
}

// A Map is a table of a process's mappings.
type Map struct {
	Start    int64
	Mappings []Mapping
	Partial  bool
}

// An Event is a change to a process in a recording.
type Event struct {
	Line                int
	Time                time.Duration
	Kind                EventKind
	PID, Thread, Parent int
	Mapping             Mapping
}

// Traits are what later stages need to know of a dialect.
type Traits struct {
	Language           Language
	Layout             Layout
	LoneFrameIsPartial bool
	Alternative        Kind
	FaultStep          Size
	FramePointers      bool
	Outside            bool
	WindowsModules     bool
	WebAssembly        bool
}
