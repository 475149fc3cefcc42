package macho

import (
	"encoding/binary"

	"btfilt/resolve/internal/image"
)

func (f *file) HasGoTable() bool {
	table := f.section("__gopclntab")
	return table != nil && table.isStored() && f.kind != typeDSYM && f.Linkage != image.Unlinked
}

func (f *file) Go() *image.GoProgram {
	if !f.HasGoTable() {
		return nil
	}
	program := &image.GoProgram{
		Data: f.data, Segments: f.Segments, Order: binary.LittleEndian, WordSize: 8,
		Pointers: f.chainedPointers, Table: f.section("__gopclntab").Start,
	}
	if module := f.section("__go_module"); module != nil { // since Go 1.26
		program.Module = module.Start
	}
	return program
}
