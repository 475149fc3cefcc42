package image

import "btfilt/resolve/internal/source"

// A DebugMap says which object file each function was linked from. Apple's linker
// leaves the DWARF in those files, until dsymutil gathers it.
type DebugMap struct {
	Inputs []Input
	// Functions are in any order.
	Functions []LinkedFunction
	// Names has their names, spelled as the inputs' own symbols are.
	Names SymbolTable
}

// An Input is an object file that the linker read.
type Input struct {
	// Path is that of a static library if Member is set.
	Path, Member string
	// Modified is its time then, in seconds since 1970, or zero if the linker did not say.
	Modified int64
}

func (in Input) String() string {
	if in.Member == "" {
		return in.Path
	}
	return in.Path + "(" + in.Member + ")"
}

// A LinkedFunction is where the linker put a function.
type LinkedFunction struct {
	source.Range
	Name  NameIndex
	Input int // an index into Inputs
}
