package dialect

import "btfilt/parse/internal/model"

// bare is lines of nothing but addresses, as addr2line takes them. They count
// only with [WithBareAddresses], and without 0x, or as a symbol and an offset, only
// at the start of a log or after others.
func bare() *Dialect {
	const anyAddress = `(?:0[xX])?` + hex
	return &Dialect{Name: "addresses", kind: model.AbsoluteOrELF, Position: model.UnknownPosition, NotCrash: true, JoinsCrash: true, Opening: 1, rules: []rule{
		{hint: hexPrefixes,
			pattern: `^[\s\[]*(?<list>0x` + hex + `(?:[\s,]+0x` + hex + `)*)[\s,\]]*$`, each: `0x{address}`, do: addFrames, fallback: true},
		{pattern: `^\s*(?<list>(?:0[xX])?[a-fA-F]*\d[0-9a-fA-F]*(?:[\s,]+` + anyAddress + `)*)$`, each: `(?:0[xX])?{address}`, do: addFrames, fallback: true},
		{pattern: `^\s*(?<symbol>[A-Za-z_?][^\s(]*(?:\(.*\)(?: const)?)?)\+0x{symoffset}$`, do: addSymbolAndOffset, fallback: true},
	}}
}

// addSymbolAndOffset is for "add+0x5".
func addSymbolAndOffset(m *match) { m.yieldFrame(Frame).Frame.Kind = model.SymbolRelative }
