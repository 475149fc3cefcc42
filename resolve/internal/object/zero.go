package object

import (
	"slices"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/source"
)

// A linker keeps the debug info of a function that it discards, at address 0 or 1.
// Firmware can have real code there. So debug info that starts at those addresses
// is read last, and is believed only where the symbols bear it out.

// pastDummies is the lowest address that no linker gives to discarded code.
const pastDummies source.Address = 2

// hasCodeAtZero is false for an unlinked file, from which nothing was discarded.
func hasCodeAtZero(file *image.File) bool {
	return file.Linkage != image.Unlinked && file.Text.Contains(0)
}

func textPastDummies(file *image.File) dwarf.Text {
	if !hasCodeAtZero(file) {
		return dwarf.Text{Ranges: file.Text}
	}
	ranges := slices.Clone(file.Text)
	for i := range ranges {
		ranges[i].Start = max(ranges[i].Start, pastDummies)
	}
	return dwarf.Text{Ranges: ranges}
}

// dwarfAtZero is the source for code whose debug info starts at address 0.
type dwarfAtZero struct {
	data    *dwarf.Data
	symbols *symtab.Table
}

func (o *Object) loadDWARFAtZero() (source.Source, error) {
	debug, _ := o.debug()
	if debug == nil || !debug.HasDWARF() || !hasCodeAtZero(debug) {
		return nil, nil
	}
	symbols := o.Symbols()
	text := dwarf.Text{Ranges: debug.Text, EndsFromZero: symbols.IsEnd}
	return dwarfAtZero{dwarf.New(sectionsOf(debug, ""), text, companions{o, debug}, cache.Slot{}), symbols}, nil
}

// Answer implements [source.Source].
func (z dwarfAtZero) Answer(queries []source.Query) error {
	trials := make([]source.Query, len(queries))
	for i := range queries {
		trials[i].Address = queries[i].Address
	}
	err := z.data.Answer(trials)
	for i, trial := range trials {
		if len(queries[i].Chain) == 0 && trial.HasLine() && !z.misnames(trial) {
			queries[i] = trial
		}
	}
	return err
}

func (z dwarfAtZero) misnames(q source.Query) bool {
	outermost := q.Chain[len(q.Chain)-1].Function
	return z.symbols.Compare(q.Address, names.Function(outermost, names.Short)) == symtab.Differs
}
