// Package image says what resolving needs of an object file, whatever its format.
// Each format is a package below this one, and a row in package formats.
package image

import (
	"encoding/binary"
	"iter"
	"strings"

	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// An Image is the contents of an object file, as its format reads them. Its
// methods must run under [mapped.Guard].
type Image interface {
	Describe() Description

	// HasDWARF reports whether the file holds units or line tables of its own.
	HasDWARF() bool
	// DebugSection returns a DWARF section by its standard name, ready to read.
	// It is empty if the file has none.
	DebugSection(name string) section.Section
	// Lines returns the debug info that is not DWARF, or nil if the file has none.
	Lines() Lines
	// HasGoTable reports whether the headers list Go's function table.
	HasGoTable() bool
	// Go returns what it takes to find that table, or nil if the file has no Go code.
	Go() *GoProgram

	// SymbolTables returns the tables that name its functions.
	SymbolTables() []SymbolTable
	// VariableTables returns those that name its data.
	VariableTables() []SymbolTable
	// SectionRange returns the addresses of the section with that name.
	SectionRange(name string) (extent source.Range, found bool)
	// HasFullSymbols reports whether they name more than what the file exports.
	HasFullSymbols() bool
	// FunctionEnd returns the address that a function which starts at start cannot reach.
	FunctionEnd(start source.Address) source.Address
	// PackedSymbols returns further tables, which are slow to unpack.
	PackedSymbols() (tables []SymbolTable, full bool, err error)

	// KernelRelease returns the release of Linux that a kernel or its module was
	// built as, if the file says.
	KernelRelease() string

	// DebugLink returns the name and CRC-32 of the separate debug file, if one is named.
	DebugLink() (name string, crc uint32)
	// SupplementLink returns the path and ID of the file that holds the debug info
	// which this one shares with others, if any.
	SupplementLink() (path, id string)
	// DebugMap lists the object files that still hold its DWARF. It is nil if none is named.
	DebugMap() *DebugMap
	// HasID reports whether this is the file that a link or a store means by id.
	HasID(id string) bool

	// Release gives back the memory that its compressed parts have filled, and saves what is worth caching.
	Release()
}

// A Description is what is known of an image as soon as it is open.
type Description struct {
	BuildID string // lower-case hex, or empty
	// WindowsModule is set for a file that a Windows debugger would name without its extension.
	WindowsModule bool
	// TimeStamp is when it was linked, in hex, if logs know the file by that.
	TimeStamp string
	Layout
	// Code is the instructions. A debug-only file has none.
	Code               machine.Code
	BigEndian, Is32Bit bool
	// NamedAfterObject is set for a debug file that no link names. Where there are
	// no build IDs, only its own name ties it to its object.
	NamedAfterObject bool
	// HasPDB says that its debug link is the path of a PDB, which symbol stores can hold.
	HasPDB bool
	// NamedByExports says that its system names an address by the nearest export
	// below it, however far that is.
	NamedByExports bool
	// NoFileOffsets says that its system tells no program of them. One that logs
	// those elsewhere counts from the load address here, as Boost does.
	NoFileOffsets bool
	// Undecorate takes off what a calling convention has added to a function's name.
	// It is nil where none does.
	Undecorate func(name string) string
	// Remedy is in the terms of its toolchain. It is zero if those are -g and a debug file.
	Remedy Remedy
	// Damage says why some of its headers were ignored, if they were.
	Damage error
	// MachineName is what Apple's tools and logs call its processor. Other formats leave it empty.
	MachineName string
	// Bundled is set if its debug file is kept in a dSYM.
	Bundled bool
	// Module is set for WebAssembly.
	Module *Module
}

// RunsOn is false if the image is known to be for another kind of machine than the
// one named. A variant, such as arm64e of arm64, is of the same kind.
func (d *Description) RunsOn(machine string) bool {
	return strings.HasPrefix(d.MachineName, machine) || strings.HasPrefix(machine, d.MachineName)
}

// A Remedy tells a user how to get an image's debug info.
type Remedy struct {
	// Missing is the advice if none was found, and Flag the option that makes a compiler write it.
	Missing, Flag string
}

// Lines are debug info in a format that only the image knows.
type Lines interface {
	source.Source
	// Functions lists all that it describes, to find them by name. It may read the whole file.
	Functions() SymbolTable
}

// A SymbolTable lists functions or variables, and leaves their names in the file until asked.
type SymbolTable interface {
	// Len returns the most symbols that Symbols can yield.
	Len() int
	Symbols() iter.Seq[Symbol]
	// Name returns a view of a symbol's name.
	Name(NameIndex) []byte
}

// A NameIndex stands for a name in one [SymbolTable].
type NameIndex uint32

// A Symbol is a function, a variable or a label.
type Symbol struct {
	// Range is the most that the symbol can cover, unless it is Sized.
	source.Range
	Name            NameIndex
	Exported, Sized bool
}

// A GoProgram is a file with Go code, as a loader sees it.
type GoProgram struct {
	Data     []byte // the whole file
	Segments []Segment
	Order    binary.ByteOrder
	WordSize int
	// Pointers yields the place and target of each pointer that the loader writes.
	Pointers iter.Seq2[source.Address, source.Address]
	// Table and Module are where the headers put the function table and the
	// runtime's module data. They are zero if the headers do not say.
	Table, Module source.Address
}
