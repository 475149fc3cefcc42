package parse

import (
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
)

// Traits are what later stages need to know of a dialect.
type Traits struct {
	// Language is that of the runtime which prints the dialect, if it has one.
	Language Language
	// Layout is set if a format can write the dialect's lines anew.
	Layout Layout
	// LoneFrameIsPartial says that a trace of one frame only shows where the
	// program stopped, as gdb does on loading a core dump.
	LoneFrameIsPartial bool
	// Alternative is the kind of number that some releases of the producer print
	// in the same layout. Absolute, the zero value, means that there is none.
	Alternative Kind
	// FaultStep is the least that the producer takes from the address where a
	// signal struck, if it adjusts that like a return address.
	FaultStep Size
	// FramePointers says that it may unwind by frame pointers. That passes over
	// the frame that a signal stopped, so a caller follows the trampoline.
	FramePointers bool
	// Outside says that it is another party's account of a process's death, such
	// as the kernel's. The process may have reported the same crash itself.
	Outside bool
	// WindowsModules says that its objects are those of Windows, though it may name
	// them without their extensions.
	WindowsModules bool
	// WebAssembly says that its objects are such modules, which it may name by URL or not at all.
	WebAssembly bool
}

// A Language is a programming language whose runtime prints stacks.
type Language uint8

// AnyLanguage is for a dialect that shows native frames, whatever they were written in.
const (
	AnyLanguage = Language(model.AnyLanguage)
	Go          = Language(model.Go)
	Rust        = Language(model.Rust)
	// Kernel is Linux, which is the runtime of its own code.
	Kernel = Language(model.Kernel)
	// Python prints the stacks of its own code, and then perhaps a native one.
	Python = Language(model.Python)
)

// A Layout is a shape of lines that several dialects can share.
type Layout uint8

// OtherLayout is for lines that can only be added to.
const (
	OtherLayout     = Layout(model.OtherLayout)
	SanitizerLayout = Layout(model.SanitizerLayout)
	ThriftLayout    = Layout(model.ThriftLayout)
)

// TraitsOf returns those of a trace's dialect.
func TraitsOf(t *Trace) Traits { return exportTraits(dialect.ForLogs().Traits(t.Dialect)) }
