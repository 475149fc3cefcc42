package dialect

import (
	"time"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/roster"
	"btfilt/parse/internal/unlisted"
)

// A Kind says what an [Event] tells, and so which of its fields are set.
type Kind uint8

// The kinds of event.
const (
	// Frame is an entry of a stack: Frame and Number. Name, if set, is the
	// dialect's variant, and Mapping the one that holds the frame.
	Frame Kind = iota
	// Excerpt is a Frame that is quoted apart from its stack.
	Excerpt
	// ForeignFrame is an entry of a stack that is not native code.
	ForeignFrame
	// Trampoline stands for the code that a signal handler returns to: Number.
	Trampoline
	// FaultFollows says that the next frame is the faulting instruction,
	// printed some way ahead of its stack.
	FaultFollows
	// Source is where the frame before it lies: Frame.Locations.
	Source
	// FrameDetail says more of the frame before it: Frame.Doubtful, or its program counter in Frame.Address.
	FrameDetail
	// StackEnd says that the next frame starts a trace.
	StackEnd
	// Numbers are in a layout that no dialect lists: Row.
	Numbers

	// Reason is a Heading that says why a program failed.
	Reason
	// ImpliedReason is a Heading that was passed over, and that a stack now confirms.
	ImpliedReason
	// NestedReason is a Heading that can be a consequence of one of the same kind.
	NestedReason
	// Signal is a Heading that says how a program died.
	Signal
	// SecondAccount is a Signal from another party, which knows the PID.
	SecondAccount
	// Restatement is a Signal, unless its producer's report of the same kind still has no stack.
	Restatement
	// Arrival is a Signal in a program's own words.
	Arrival
	// Mention is a Heading only if a stack follows. Its Crash may be empty.
	Mention
	// Death is a Heading from the shell.
	Death
	// Relay is a Heading from any other parent. Name is the words that it has it in.
	Relay
	// Cause is a Reason that its producer can print below the stack.
	Cause
	// Background is a Heading whose stack is no failure.
	Background
	// Message has a better Heading.Title for the heading before it.
	Message
	// Detail has a Heading.Title to add to the heading before it.
	Detail
	// NextStack announces a further stack of the report.
	NextStack
	// BystanderStack announces a stack that is not the failing thread's.
	BystanderStack
	// Thread announces the stack of the thread with a Name.
	Thread
	// FailedThread gives the Name of the thread that failed.
	FailedThread
	// ReportEnd is a report's last line.
	ReportEnd

	// Oops is a Heading that the kernel also prints under one of the same kind.
	Oops
	// Sequel is a Heading that can follow from the report before it. Name, if set,
	// is the only kind of crash that it follows from.
	Sequel
	// DumpStart begins a dump: the registers and the stack of one processor.
	DumpStart
	// NextDump announces a further dump of the report, or is the Heading of one that was asked for.
	NextDump
	// DumpEnd is a ReportEnd that some kernels print ahead of the stack.
	DumpEnd
	// Registers says that the faulting instruction which follows may be part of the report before it.
	Registers
	// Aside is a Frame that a dump mentions outside its stack.
	Aside
	// Release gives that of the kernel in Name.
	Release
	// ABI gives Android's word for the machine in Name.
	ABI

	// MapRow is a Mapping in a memory map, which can serve any trace near it.
	MapRow
	// MapFiller stands between the rows of a memory map.
	MapFiller
	// OwnMapping is a Mapping that a producer prints for its own traces. Name,
	// if set, is that of its Module.
	OwnMapping
	// Module gives a Name the object and build ID in Mapping.
	Module
	// Callers gives the Frame.Position of the callers in a producer's later stacks.
	Callers
	// Preamble stands between a heading and its stack, with any number of others.
	Preamble
	// Reset says that earlier mappings and modules no longer hold.
	Reset

	// ProfileEntry heads a stack that was counted: Profile.
	ProfileEntry
	// ProfileStart says how the stacks that follow are weighed: Weighing.
	ProfileStart
	// ProfileEnd is the Trailer of a profile.
	ProfileEnd
	// CountedStart heads a stack whose weight comes below it. Name, if set, is that of its measure.
	CountedStart
	// CountedFrame is a Frame of such a stack. If it is Plain, the stack needs no heading.
	CountedFrame
	// InlinedCall was inlined into the CountedFrame that follows: Frame.Locations.
	InlinedCall
	// CountedPart stands between the kernel's and the program's frames of such a stack.
	CountedPart
	// Keys say whose such a stack, or a ProfileEntry's, is: Profile.Labels. One with no key is numbered.
	Keys
	// Count ends such a stack with its weight: Profile.Weights, or else Profile.Count.
	Count
	// SampleStart heads a stack of a recording: Sample.
	SampleStart
	// SampledFrame is a Frame of such a stack.
	SampledFrame
	// Node is a Frame of a call tree, with its depth in Number and its count in Profile.
	Node
	// FlatPath says that the nodes right below it are one path, whatever their depth.
	FlatPath
	// ProcessChange is an event of a recording: Change and Sample.
	ProcessChange

	// TestNews is what a test runner says: News.
	TestNews

	// Notice has a message for the user in Name.
	Notice

	// KindCount is the number of kinds.
	KindCount
)

// IsOfStack reports whether events of the kind come from the lines of a stack.
func (k Kind) IsOfStack() bool { return k <= Numbers }

// Unnumbered is the Number of a frame that has none.
const Unnumbered = -1

// An Event is one thing that a line says.
type Event struct {
	Kind    Kind
	Dialect *Dialect
	// PID is the process, if the line says.
	PID    int
	HasPID bool

	Frame  model.Frame
	Number int
	// PositionByHeading says that under a heading of the dialect that this one
	// extends, the frame has that dialect's position.
	PositionByHeading bool
	// Plain says that ordinary text has the line's shape too: alone, and with no
	// heading, it may be no frame, a Death may not be the shell's, and a Relay is only an exit status.
	Plain bool
	// Distinctive says that the line could be nothing else, even with no heading.
	Distinctive bool

	Name     string
	Sample   Sample
	Row      *unlisted.Row
	Heading  *Heading
	Mapping  *model.Mapping
	Profile  *model.Profile
	Change   *model.Event
	Weighing *Weighing
	News     *roster.News
}

// A Heading is what a line says about a whole report.
type Heading struct {
	Crash, Title, Advice string
	Origin               model.Location
}

// A Sample says which thread a line of a recording is about, and when.
type Sample struct {
	Thread             int
	Time               time.Duration
	HasThread, HasTime bool
	// Period is how many of Event the sample stands for.
	Command, Event string
	Period         uint64
}

// A Weighing is what a profile's heading says of the numbers below it.
type Weighing struct {
	// Measure is that of a stack that has only a count.
	Measure model.Measure
	// Rate is how many bytes were allocated for each one that was sampled, or zero.
	Rate uint64
	// CyclesPerSecond is set if times are counted in cycles.
	CyclesPerSecond uint64

	// The rest shows whether the profile is whole. Total, if set, is the sum of its counts,
	// and Trailer names what follows its last stack.
	Total             uint64
	Trailer           string
	EndsWithEmptyLine bool
}
