package model

import "strings"

// Address is an address in the process that printed the log.
type Address uint64

// Offset counts from something in an object.
type Offset uint64

// Size is a number of bytes within one function.
type Size uint32

// A Kind says how a frame or mapping leads into its object.
type Kind uint8

// The values of Kind.
const (
	Absolute Kind = iota
	ELFAddress
	BaseRelative
	FileOffset
	SegmentRelative
	TextRelative
	SymbolRelative
	AbsoluteOrELF
	AbsoluteOrFileOffset
	NameOnly
	FunctionOnly
)

// A Position says how a frame's address relates to the instruction it stands for.
type Position uint8

// The values of Position.
const (
	ReturnAddress Position = iota
	Exact
	Adjusted
	ReturnOrAdjusted
	UnknownPosition
)

// An EventKind says what an [Event] did.
type EventKind uint8

// The values of EventKind.
const (
	Mmap EventKind = iota
	Exec
	Rename
	Fork
	Exit
)

// A Language is a programming language whose runtime prints stacks.
type Language uint8

// The values of Language.
const (
	AnyLanguage Language = iota
	Go
	Rust
	Kernel
	Python
)

// A Layout is a shape of lines that several dialects can share.
type Layout uint8

// The values of Layout.
const (
	OtherLayout Layout = iota
	SanitizerLayout
	ThriftLayout
)

// PageSize is the smallest that any system has.
const PageSize = 4096

// SamePlaceInPage holds for an address and its offset, and for one instruction in
// any two runs, since objects are loaded at whole pages.
func SamePlaceInPage[Number ~uint64](a, b Number) bool { return a%PageSize == b%PageSize }

// IsSignal reports whether a kind of crash is a signal's name.
func IsSignal(crash string) bool { return strings.HasPrefix(crash, "SIG") }
