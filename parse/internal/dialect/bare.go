package dialect

import "btfilt/parse/internal/model"

// bare is lines of nothing but addresses, as addr2line takes them. They count
// only with [WithBareAddresses], and without 0x only at the start of a log
// or after others.
func bare() *Dialect {
	const anyAddress = `(?:0[xX])?` + hex
	return &Dialect{Name: "addresses", kind: model.AbsoluteOrELF, Position: model.UnknownPosition, NotCrash: true, Opening: 1, rules: []rule{
		{hint: "0x0|0x1|0x2|0x3|0x4|0x5|0x6|0x7|0x8|0x9|0xa|0xb|0xc|0xd|0xe|0xf|0xA|0xB|0xC|0xD|0xE|0xF",
			pattern: `^[\s\[]*(?<list>0x` + hex + `(?:[\s,]+0x` + hex + `)*)[\s,\]]*$`, each: `0x{address}`, do: addFrames},
		{pattern: `^\s*(?<list>(?:0[xX])?[a-fA-F]*\d[0-9a-fA-F]*(?:[\s,]+` + anyAddress + `)*)$`, each: `(?:0[xX])?{address}`, do: addFrames},
	}}
}
