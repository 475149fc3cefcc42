// Package parse finds backtraces in logs. It turns bytes into batches of text,
// traces, memory maps and mapping events, and opens no file.
//
// A frame states what its numbers mean, but no arithmetic is done on them here.
package parse

import (
	"time"

	"btfilt/parse/internal/unwrap"
)

// A Batch is a stretch of a log and what was found in it.
type Batch struct {
	// Text is the log's own bytes. The batches of a log join up to all of it.
	Text []byte
	// Start is the offset of Text in the log.
	Start int64

	Traces []Trace
	Maps   []Map
	Events []Event
	// Notices tell of input that was passed through unread.
	Notices []string
}

// A Trace is one call stack, innermost frame first. It has no frames if it is a
// crash or a profile entry that printed none.
type Trace struct {
	Line    int // where it starts, counting from 1
	Dialect string
	Frames  []Frame

	// Report numbers, from 1, the crash or profile entry that the trace is part of.
	Report int
	// Title is the report's heading, or else the line before the trace.
	Title string
	// Crash is the kind of crash, such as "SIGSEGV", "panic" or "leak", and
	// "backtrace" if the log does not say. It is empty for profiles and for
	// lists of addresses.
	Crash string
	// Origin is the place that the heading names, if any.
	Origin Location
	// Advice names the setting that makes this kind of report print a stack.
	Advice string
	// Excerpt marks a single frame that is quoted apart from the report's stack.
	Excerpt bool
	// Bystander marks a stack that the report shows of another thread than the one that failed.
	Bystander bool

	// PID is the process, if the log says.
	PID int
	// Mappings are what the producer itself said of its address space, oldest first.
	Mappings []Mapping
	// MapFollows is set for producers that print a memory map after their traces.
	MapFollows bool

	// Profile is set for an entry of a profile.
	Profile *Profile
}

// A Profile is what a profiler says about one stack.
type Profile struct {
	// Count is the number of calls, samples or live bytes.
	Count uint64
	// Types are Thrift's mangled type names: one for a virtual call, and two
	// for a generic protocol.
	Types []string
	// Heading is where the entry's first line is.
	Heading Site
	// Annotated is set if btfilt's own lines already follow the heading.
	Annotated bool

	// Sampled is set if the stack was taken from Thread at Time, and is placed
	// by the log's events.
	Sampled bool
	Thread  int
	Time    time.Duration
}

// Address is an address in the process that printed the log.
type Address uint64

// Offset is a number that is relative to something in an object, as a [Kind] says.
type Offset uint64

// Size is a number of bytes within one function.
type Size uint32

// A Kind says how a frame or mapping leads into its object.
type Kind uint8

const (
	// Absolute means that there is only an [Address].
	Absolute Kind = iota
	// ELFAddress means that the offset is a link-time virtual address.
	ELFAddress
	// BaseRelative counts from the object's lowest mapping.
	BaseRelative
	// FileOffset counts from the start of the file.
	FileOffset
	// SegmentRelative counts from the start of the executable mapping.
	SegmentRelative
	// TextRelative counts from the start of the .text section.
	TextRelative
	// SymbolRelative means that the frame's symbol and symbol offset say where.
	SymbolRelative
	// AbsoluteOrELF is an [Address] that may be a link-time address instead.
	AbsoluteOrELF
	// AbsoluteOrFileOffset is an [Address] that may be a file offset instead.
	AbsoluteOrFileOffset
	// NameOnly means that the line has no number to go by.
	NameOnly
)

// A Position says how a frame's address relates to the instruction it stands for.
type Position uint8

const (
	// ReturnAddress is the instruction after a call.
	ReturnAddress Position = iota
	// Exact is the instruction that was running.
	Exact
	// Adjusted is a return address that was already moved back into its call.
	Adjusted
	// ReturnOrAdjusted is one or the other; the line does not say which.
	ReturnOrAdjusted
	// UnknownPosition is for addresses that came with no explanation.
	UnknownPosition
)

// A Frame is one entry of a trace.
type Frame struct {
	Address Address
	Offset  Offset
	// SymbolOffset is the distance from Symbol, and SymbolSize that symbol's size.
	SymbolOffset, SymbolSize Size

	// Object is the file as the line names it. If only the file system can tell
	// where the name starts, it is the last word, and Lead the text before it.
	Object, Lead string
	BuildID      string // in lower case
	// Symbol is the function as the line names it.
	Symbol string
	// Locations are the places that the log already gives, innermost first.
	Locations []Location

	Site     Site
	Kind     Kind
	Position Position

	HasAddress, HasSymbolOffset bool
	// Interrupted marks the frame that a signal stopped; those before it handle the signal.
	Interrupted bool
	// Doubtful marks a value that the producer found on the stack but does not vouch for.
	Doubtful bool
	// Annotated is set if btfilt's own lines already follow the frame.
	Annotated bool
}

// A Location is a function and a place in its source. What is unknown is zero.
type Location struct {
	Function, File string
	Line, Column   int
}

// A Site is where something stands in the log, and how to add lines there.
type Site struct {
	// Line is the offset of the line in the log. Lines can be folded into a
	// longer one, or lie inside a JSON string.
	Line int64
	// Start and End enclose the frame itself, and Length is the line's without
	// its terminator. All count from Line.
	Start, End, Length int32
	// Indent is the number of blanks that the line starts with.
	Indent uint8
	// Quoted is how many times added text has to be escaped for JSON.
	Quoted uint8
	Break  LineBreak
}

// A LineBreak is a way to end a line.
type LineBreak uint8

// The last two fold many lines into one.
const (
	LF             = LineBreak(unwrap.LF)
	CRLF           = LineBreak(unwrap.CRLF)
	CR             = LineBreak(unwrap.CR)
	SyslogBreak    = LineBreak(unwrap.Syslog)
	BackslashBreak = LineBreak(unwrap.Backslash)
)

// String returns the bytes of the line break.
func (b LineBreak) String() string { return [...]string{"\n", "\r\n", "\r", "#012", `\n`}[b] }

// A Mapping says that part of an object, or anonymous memory, lay at some addresses.
type Mapping struct {
	// Start and End enclose the addresses. An End of zero means that the mapping
	// holds all of Object, wherever that begins and ends.
	Start, End Address
	// Offset, read as Kind says, is the place in the object that lay at Start.
	Offset     Offset
	Kind       Kind
	Executable bool
	Object     string
	BuildID    string
}

// Contains reports whether a lies between Start and End.
func (m *Mapping) Contains(a Address) bool { return m.Start <= a && a < m.End }

// A Map is a table of a process's mappings, in ascending order.
type Map struct {
	Start    int64 // offset in the log
	Mappings []Mapping
	// Partial is set if the table leaves out some code, as a list of libraries does.
	Partial bool
}

// An Event is a change to a process in a recording.
type Event struct {
	Line        int
	Time        time.Duration
	Kind        EventKind
	PID, Thread int
	Parent      int     // of a Fork
	Mapping     Mapping // of an Mmap
}

// An EventKind says what an [Event] did.
type EventKind uint8

// A Fork whose Parent is its own PID starts a thread.
const (
	Mmap EventKind = iota
	Exec
	Rename
	Fork
	Exit
)
