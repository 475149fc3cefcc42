package dialect

import "btfilt/parse/internal/model"

// libbacktrace steps back, and is what GCC prints its own stack with:
//
//	0x55d0c1a01219 ???
//		???:0
func libbacktrace() *Dialect {
	// Valgrind's redirections end in the same way, after another address.
	const firstAddress = beforeAnyAddress + `0x(?<address>[0-9a-f]{5,16})`
	return &Dialect{Name: "libbacktrace", Position: model.Adjusted, rules: []rule{
		{hint: "internal compiler error: ", do: giveReason, crash: "internal-compiler-error", pattern: `internal compiler error: `},
		{hint: " ???", pattern: firstAddress + ` \?\?\?$`},
		{pattern: firstAddress + ` (?<symbol>[A-Za-z_(][^/]*)$`, fallback: true},
		{pattern: `(?:^|\s)` + place + `$`, above: `0x` + hex + ` `, do: giveSource, fallback: true},
	}}
}

// cpptrace steps back. After "at" comes the source if it knows that, or else the object:
//
//	#4  0x00007f41e4ab1149 in cart::add(int) at /srv/libcart.so
func cpptrace() *Dialect {
	const where = ` at (?:(?<file>.+?):{line}(?::{column})?|{object})$`
	return &Dialect{Name: "cpptrace", Position: model.Adjusted, rules: []rule{
		{hint: " 0x0000", pattern: `#{index} +0x(?<address>[0-9a-f]{16})(?: in {symbol})?` + where},
		{hint: " (inlined)  ", pattern: `#{index} +\(inlined\) +in {symbol}` + where},
	}}
}
