// Package parse finds backtraces in logs. It turns bytes into batches of text,
// traces, memory maps and mapping events, and opens no file.
//
// A frame states what its numbers mean; package resolve turns them into
// addresses in an object.
package parse

import "btfilt/parse/internal/model"

// These types are defined, and their fields described, in [model].
type (
	// A Batch is a stretch of a log and what was found in it.
	Batch = model.Batch
	// A Trace is one call stack, innermost frame first.
	Trace = model.Trace
	// A Profile is what a profiler says about one stack.
	Profile = model.Profile
	// A Frame is one entry of a trace.
	Frame = model.Frame
	// Address is an address in the process that printed the log.
	Address = model.Address
	// Offset is a number that is relative to something in an object, as a [Kind] says.
	Offset = model.Offset
	// Size is a number of bytes within one function.
	Size = model.Size
	// A Kind says how a frame or mapping leads into its object.
	Kind = model.Kind
	// A Position says how a frame's address relates to the instruction it stands for.
	Position = model.Position
	// A Location is a function and a place in its source.
	Location = model.Location
	// A Site is where something stands in the log, and how to add lines there.
	Site = model.Site
	// A LineBreak is a way to end a line.
	LineBreak = model.LineBreak
	// A Mapping says that part of an object, or anonymous memory, lay at some addresses.
	Mapping = model.Mapping
	// A Map is a table of a process's mappings, in ascending order.
	Map = model.Map
	// An Event is a change to a process in a recording.
	Event = model.Event
	// An EventKind says what an [Event] did.
	EventKind = model.EventKind
	// Traits are what later stages need to know of a dialect.
	Traits = model.Traits
	// A Language is a programming language whose runtime prints stacks.
	Language = model.Language
	// A Layout is a shape of lines that several dialects can share.
	Layout = model.Layout
)

// Mark begins each line that btfilt adds to a log, after at least four blanks.
const Mark = model.Mark

// The values of [Kind].
const (
	Absolute             = model.Absolute
	ELFAddress           = model.ELFAddress
	BaseRelative         = model.BaseRelative
	FileOffset           = model.FileOffset
	SegmentRelative      = model.SegmentRelative
	TextRelative         = model.TextRelative
	SymbolRelative       = model.SymbolRelative
	AbsoluteOrELF        = model.AbsoluteOrELF
	AbsoluteOrFileOffset = model.AbsoluteOrFileOffset
	NameOnly             = model.NameOnly
)

// The values of [Position].
const (
	ReturnAddress    = model.ReturnAddress
	Exact            = model.Exact
	Adjusted         = model.Adjusted
	ReturnOrAdjusted = model.ReturnOrAdjusted
	UnknownPosition  = model.UnknownPosition
)

// The values of [LineBreak].
const (
	LF             = model.LF
	CRLF           = model.CRLF
	CR             = model.CR
	SyslogBreak    = model.SyslogBreak
	BackslashBreak = model.BackslashBreak
)

// The values of [EventKind].
const (
	Mmap   = model.Mmap
	Exec   = model.Exec
	Rename = model.Rename
	Fork   = model.Fork
	Exit   = model.Exit
)

// The values of [Language].
const (
	AnyLanguage = model.AnyLanguage
	Go          = model.Go
	Rust        = model.Rust
)

// The values of [Layout].
const (
	OtherLayout     = model.OtherLayout
	SanitizerLayout = model.SanitizerLayout
	ThriftLayout    = model.ThriftLayout
)
