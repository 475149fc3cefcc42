// Package parse finds backtraces in logs. It turns bytes into batches of text,
// traces, memory maps and mapping events, and opens no file.
//
// A frame states what its numbers mean; package resolve turns them into
// addresses in an object.
package parse

import "time"

// A Batch is a stretch of a log and what was found in it.
type Batch struct {
	// Text is the log's own bytes. The batches of a log join up to all of it.
	Text []byte
	// Start is the offset of Text in the log.
	Start int64

	Traces []Trace
	// Candidates are in the order of the log, but apart from Traces: most are none.
	Candidates []Candidate
	Maps       []Map
	Events     []Event
	// Tests tell how the tests that traces refer to have ended. One can come in an
	// earlier batch than its traces, or in a much later one, but comes once by the log's end.
	Tests []Test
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

	// Test is the Number of the [Test] that it came in, or 0.
	Test int

	// PID is the process, if the log says.
	PID int
	// KernelRelease is what "uname -r" says in the kernel whose stack this is, if the log says.
	KernelRelease string
	// ABI is Android's word for the process's machine, such as "arm64", if the log says.
	ABI string
	// Mappings are what the producer itself said of its address space, oldest first.
	Mappings []Mapping
	// MapFollows is set for producers that print a memory map after their traces.
	MapFollows bool

	// Profile is set for an entry of a profile.
	Profile *Profile
}

// A Test is one run of a test, under a runner that the log shows.
type Test struct {
	// Number counts from 1, and is not used again in a log.
	Number int
	// Name is as the runner has it. It is empty if the traces turned out to be in no test
	// that the log names.
	Name string
	// Passed is set if the runner passed it, whatever it printed.
	Passed bool
}

// A Candidate is numbers in a layout that no dialect describes. They are a trace
// only if an object's code confirms one of the readings.
type Candidate struct {
	// Trace has no frames. Unless Headed is set, its Report is the one before it.
	Trace Trace
	// Readings are the ways to take the numbers, each with a clue for every frame.
	Readings [][]Clue
	// Headed is set if it lies below a crash's heading. That crash is among the
	// batch's traces, with no frames, unless the heading only mentions a failure.
	Headed bool
	// Announced is set if it also looks like a stack, so that it is that crash's
	// even if nothing confirms it.
	Announced bool
}

// A Clue is what a line says of one frame of a [Candidate].
type Clue struct {
	// Frame is a first guess. Its Address or Offset may be of another kind, its
	// Symbol may be an object, and its Position is not known.
	Frame Frame
	// Words are the line's other names. One of them may be the object.
	Words []string
}

// A Profile is what a profiler says about one stack.
type Profile struct {
	// Count is the number of calls, samples or live bytes.
	Count uint64
	// Weights are all that the stack weighs, and one of them is Count. They are
	// left out for Thrift's text, which counts calls, and for perf's samples.
	Weights []Weight
	// Event is what a sample of perf is of, and Period how many of those it stands
	// for. Each is zero if the recording does not say.
	Event  string
	Period uint64
	// Labels say more of where the stack was taken, such as in which command.
	Labels []Label
	// Span is that of the whole profile.
	Span Span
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

// A Measure is something that a profile's stacks can be weighed by, in pprof's words:
// "alloc_space" in "bytes", "cpu" in "nanoseconds", or "samples" in "count".
type Measure struct{ Name, Unit string }

// A Weight is what a stack weighs by one measure.
type Weight struct {
	Measure
	Value uint64
	// Default marks the measure that weighs the profile, unless the user asks for another.
	Default bool
	// Advice, if set, says why all stacks can weigh zero by the measure.
	Advice string
}

// A Label is a named text or number.
type Label struct {
	// Value is always set. For a number it is such as "64" or "64 bytes".
	Key, Value string
	IsNumber   bool
	Number     int64
	Unit       string
}

// A Span is when a profile was taken. What it does not say is zero.
type Span struct {
	// Start counts nanoseconds from 1970.
	Start    int64
	Duration time.Duration
}
