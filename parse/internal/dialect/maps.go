package dialect

import "btfilt/parse/internal/model"

// memoryMaps is /proc/PID/maps, as programs copy it into their logs, and gdb's
// "info proc mappings" and "info sharedlibrary".
func memoryMaps() *Dialect {
	const (
		proc = `\b{start}-{end} {permissions} {fileoffset} \w+:\w+ +\d+(?: +{object})?$`
		gdb  = `\b0x{start} +0x{end} +0x` + hex + ` +(?:0x)?{fileoffset}(?: +{permissions})?(?: +{object})?$`
	)
	return &Dialect{Name: "maps", rules: []rule{
		{hint: "-xp |wxp |-xs |wxs ", pattern: proc, do: addMapRow(model.FileOffset)},
		{pattern: proc, do: addMapRow(model.FileOffset)},
		{pattern: gdb, do: addMapRow(model.FileOffset)},
		{pattern: `\b0x{start} +0x{end} +(?:Yes|No)(?: \(\*\))? +{object}$`, do: addMapRow(model.TextRelative)},
		{pattern: `(?:^|\s)[A-Z]\w+: +\d+ kB$`, do: continueMap}, // of smaps
		{hint: "Start Addr |Syms Read", pattern: `Start Addr +End Addr|From +To +Syms Read`, do: ignore},
	}}
}
