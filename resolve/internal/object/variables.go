package object

import (
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

func (o *Object) loadVariables() *symtab.Table {
	var tables []image.SymbolTable
	for _, file := range o.files() {
		tables = append(tables, file.VariableTables()...)
	}
	return symtab.New(tables, true)
}

// Variables returns the symbols that are not in code. It must run under [mapped.Guard].
func (o *Object) Variables() *symtab.Table { return o.variables() }

// Declaration returns where the variable that starts at an address is declared, if
// DWARF says. It must run under [mapped.Guard].
func (o *Object) Declaration(start source.Address) (path string, line int) {
	loaded, _ := o.dwarf()
	if data, ok := loaded.(*dwarf.Data); ok {
		return data.Declaration(start)
	}
	return "", 0
}
