package elf

import (
	"errors"
	"fmt"

	"btfilt/internal/unpack"
	"btfilt/resolve/internal/image"
)

const maxMiniDebugInfo = 128 << 20

// PackedSymbols reads the symbols-only file that is kept in .gnu_debugdata.
func (f *file) PackedSymbols() (tables []image.SymbolTable, full bool, err error) {
	packed := f.stored(f.header.Section(".gnu_debugdata"))
	if packed == nil {
		return nil, false, nil
	}
	data, err := unpack.All(packed, maxMiniDebugInfo)
	if err != nil {
		return nil, false, fmt.Errorf(".gnu_debugdata does not inflate: %w", err)
	}
	if !Sniff(data) {
		return nil, false, errors.New(".gnu_debugdata: not an ELF file")
	}
	mini := &file{data: data}
	if err := mini.parse(); err != nil {
		return nil, false, fmt.Errorf(".gnu_debugdata: %w", err)
	}
	return mini.SymbolTables(), mini.HasFullSymbols(), nil
}
