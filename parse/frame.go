package parse

import (
	"fmt"

	"btfilt/parse/internal/model"
)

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
	Absolute = Kind(model.Absolute)
	// ELFAddress means that the offset is a link-time virtual address.
	ELFAddress = Kind(model.ELFAddress)
	// BaseRelative counts from the object's lowest mapping.
	BaseRelative = Kind(model.BaseRelative)
	// FileOffset counts from the start of the file.
	FileOffset = Kind(model.FileOffset)
	// SegmentRelative counts from the start of the executable mapping.
	SegmentRelative = Kind(model.SegmentRelative)
	// TextRelative counts from the start of the .text section.
	TextRelative = Kind(model.TextRelative)
	// SymbolRelative means that the frame's symbol and symbol offset say where.
	SymbolRelative = Kind(model.SymbolRelative)
	// AbsoluteOrELF is an [Address] that may be a link-time address instead.
	AbsoluteOrELF = Kind(model.AbsoluteOrELF)
	// AbsoluteOrFileOffset is an [Address] that may be a file offset instead.
	AbsoluteOrFileOffset = Kind(model.AbsoluteOrFileOffset)
	// NameOnly means that the line has no number to go by.
	NameOnly = Kind(model.NameOnly)
	// FunctionOnly means that it has only a function's index, and no place in that function.
	FunctionOnly = Kind(model.FunctionOnly)
)

// String returns the kind's name in lower case, such as "file-offset".
func (k Kind) String() string {
	return nameOf(uint8(k), "Kind", "absolute", "elf-address", "base-relative", "file-offset", "segment-relative", "text-relative",
		"symbol-relative", "absolute-or-elf", "absolute-or-file-offset", "name-only", "function-only")
}

// A Position says how a frame's address relates to the instruction it stands for.
type Position uint8

const (
	// ReturnAddress is the instruction after a call.
	ReturnAddress = Position(model.ReturnAddress)
	// Exact is the instruction that was running.
	Exact = Position(model.Exact)
	// Adjusted is a return address that was already moved back into its call.
	Adjusted = Position(model.Adjusted)
	// ReturnOrAdjusted is one or the other; the line does not say which.
	ReturnOrAdjusted = Position(model.ReturnOrAdjusted)
	// UnknownPosition is for addresses that came with no explanation.
	UnknownPosition = Position(model.UnknownPosition)
)

// String returns the position's name in lower case, such as "return-address".
func (p Position) String() string {
	return nameOf(uint8(p), "Position", "return-address", "exact", "adjusted", "return-or-adjusted", "unknown")
}

func nameOf(value uint8, typeName string, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("%s(%d)", typeName, value)
}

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
	// Machine picks a slice of a file that holds several, by Apple's name for it, such as "arm64e".
	Machine string
	// Symbol is the function as the line names it.
	Symbol string
	// Locations are the places that the log already gives, innermost first.
	Locations []Location

	Site Site
	// APKOffset is where the library starts in the APK that Object names, or zero.
	APKOffset Size
	// FunctionIndex is the number of its function in a WebAssembly module, if HasFunctionIndex is set.
	FunctionIndex uint32
	Kind          Kind
	Position      Position

	HasAddress, HasSymbolOffset, HasFunctionIndex bool
	// Interrupted marks the frame that a signal stopped; those before it handle the signal.
	Interrupted bool
	// Doubtful marks a value that the producer found on the stack but does not vouch for.
	Doubtful bool
	// Reworded marks a line in no listed layout, which stands among a dialect's
	// frames. It is a frame only as far as the object's code bears that out.
	Reworded bool
	// FollowsGap is set if a frame may be missing before it: other lines stand
	// between, or a number was skipped.
	FollowsGap bool
	// Annotated is set if btfilt's own lines already follow the frame.
	Annotated bool
}

// A Location is a function and a place in its source. What is unknown is zero.
type Location struct {
	Function, File string
	Line, Column   int
}
