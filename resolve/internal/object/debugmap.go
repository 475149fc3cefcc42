package object

import (
	"btfilt/resolve/internal/debug/debugmap"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// findDebugMap returns nil if the DWARF has been gathered, or there is no map.
func (o *Object) findDebugMap() *debugmap.Map {
	debug, _ := o.debug()
	if debug != nil && debug.HasDWARF() {
		return nil
	}
	// A stripped program has lost its map, but a copy that serves as its debug file has not.
	for _, file := range o.files() {
		if m := file.DebugMap(); m != nil {
			return debugmap.New(m, func(input image.Input) ([]debugmap.Input, error) { return o.openInput(file, input) })
		}
	}
	return nil
}

func (o *Object) loadDebugMap() (source.Source, error) {
	if m := o.debugMap(); m != nil {
		return m, nil
	}
	return nil, nil
}

func (o *Object) openInput(program *image.File, input image.Input) (inputs []debugmap.Input, err error) {
	files, err := o.finder.Inputs(program, input)
	for _, file := range files {
		inputs = append(inputs, debugmap.Input{
			Lines:   dwarf.New(sectionsOf(file, ""), dwarf.Text{Ranges: file.Text}, companions{o, file}, file.Slot),
			Symbols: symtab.New(file.SymbolTables(), true),
		})
	}
	return inputs, err
}
