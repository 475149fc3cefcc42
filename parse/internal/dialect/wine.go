package dialect

import "btfilt/parse/internal/model"

// wine is winedbg's report. A row ends in its frame pointer.
//
//	=>0 0x00000180001000 in cart (+0x1000) (0x0000000011fd08)
//	  1 0x0000018000102d checkout+0x2d() in cart (0x0000000011fd48)
func wine() *Dialect {
	const (
		start   = `(?:^|\s|=>){index} 0x{address}`
		pointer = ` \((?:0x)?[0-9a-f]{8,16}\)$`
		// The offset from a name is left out: releases differ by one, and it can be -1.
		named = start + ` (?<symbol>[^\s(].*?)(?:\+0x` + hex + `)?\(.*\)(?: \[(?<file>.+):{line}\])? in (?<object>[^()]+?)(?:<elf>)?` + pointer
		cause = `(?:(?<exception>page fault|stack overflow|illegal instruction|privileged instruction|di[a-z]+ by zero|assertion failed)|` +
			`(?:exception )?0x` + hexCode + `|[A-Za-z])`
	)
	return &Dialect{Name: "wine", Traits: model.Traits{WindowsModules: true}, FirstExact: true, MapFollows: true, Window: 8, rules: []rule{
		{hint: " (+0x", pattern: start + ` in (?<object>[^()]+?)(?:<elf>)? \(\+0x{base}\)` + pointer, do: addWineFrame},
		{hint: "=>0 0x", pattern: named},
		{hint: "=>0 0x", pattern: start + pointer},
		{pattern: named},
		{pattern: start + pointer},
		{hint: "wine: Unhandled ", pattern: `wine: (?<title>Unhandled ` + cause + `.*?)(?:, starting debugger\.*)?$`, do: giveSignal, crash: otherException},
		{hint: "-bit code (0x", pattern: `(?<title>Unhandled exception: ` + cause + `.* in .*-bit code \(0x\w+\))`, do: restateHeading, crash: otherException},
		{hint: "Debug info", pattern: `Module\s+Address\s+Debug info`, do: ignore},
		{pattern: `(?:^|\s|\\-)PE\s+{start}- *{end}\s+\S+\s+{object}$`, do: addMapRow(model.BaseRelative)},
		{pattern: `(?:^|\s)ELF\s+` + hex + `- *` + hex + `\s`, do: continueMap},
	}}
}

// addWineFrame allows for older releases, which step the offset back but not the address.
func addWineFrame(m *match) {
	f := &m.yieldFrame(Frame).Frame
	if model.SamePlaceInPage(uint64(f.Address), uint64(f.Offset)+1) {
		f.Offset++
	}
}
