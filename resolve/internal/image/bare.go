package image

import (
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

// Bare is an image that has nothing but its description. A format embeds it, and
// then implements only what its files can have.
type Bare struct{}

// HasDWARF implements [Image].
func (Bare) HasDWARF() bool { return false }

// DebugSection implements [Image].
func (Bare) DebugSection(string) section.Section { return section.Section{} }

// Lines implements [Image].
func (Bare) Lines() Lines { return nil }

// HasGoTable implements [Image].
func (Bare) HasGoTable() bool { return false }

// Go implements [Image].
func (Bare) Go() *GoProgram { return nil }

// SymbolTables implements [Image].
func (Bare) SymbolTables() []SymbolTable { return nil }

// VariableTables implements [Image].
func (Bare) VariableTables() []SymbolTable { return nil }

// SectionRange implements [Image].
func (Bare) SectionRange(string) (source.Range, bool) { return source.Range{}, false }

// HasFullSymbols implements [Image].
func (Bare) HasFullSymbols() bool { return false }

// FunctionEnd implements [Image].
func (Bare) FunctionEnd(source.Address) source.Address { return ^source.Address(0) }

// PackedSymbols implements [Image].
func (Bare) PackedSymbols() ([]SymbolTable, bool, error) { return nil, false, nil }

// KernelRelease implements [Image].
func (Bare) KernelRelease() string { return "" }

// DebugLink implements [Image].
func (Bare) DebugLink() (name string, crc uint32) { return "", 0 }

// SupplementLink implements [Image].
func (Bare) SupplementLink() (path, id string) { return "", "" }

// DebugMap implements [Image].
func (Bare) DebugMap() *DebugMap { return nil }

// Release implements [Image].
func (Bare) Release() {}
