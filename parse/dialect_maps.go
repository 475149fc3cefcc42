package parse

// memoryMaps is /proc/PID/maps, as programs copy it into their logs, and gdb's
// "info proc mappings" and "info sharedlibrary".
func memoryMaps() *dialect {
	const (
		proc = `\b{start}-{end} {permissions} {fileoffset} \w+:\w+ +\d+(?: +{object})?$`
		gdb  = `\b0x{start} +0x{end} +0x` + hex + ` +(?:0x)?{fileoffset}(?: +{permissions})?(?: +{object})?$`
	)
	return &dialect{name: "maps", rules: []rule{
		{hint: "-xp |wxp |-xs |wxs ", pattern: proc, do: tableRow(FileOffset)},
		{pattern: proc, do: tableRow(FileOffset)},
		{pattern: gdb, do: tableRow(FileOffset)},
		{pattern: `\b0x{start} +0x{end} +(?:Yes|No)(?: \(\*\))? +{object}$`, do: tableRow(TextRelative)},
		{pattern: `(?:^|\s)[A-Z]\w+: +\d+ kB$`, do: withinTable}, // of smaps
		{hint: "Start Addr |Syms Read", pattern: `Start Addr +End Addr|From +To +Syms Read`, do: cue},
	}}
}
