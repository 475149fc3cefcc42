package dialect

import "btfilt/parse/internal/model"

// xorg puts a blank before the parenthesis:
//
//	3: /srv/bin/shop (0x55d0c1a00000+0x2b3c4) [0x55d0c1a2b3c4]
//	4: /srv/bin/shop (cart_poll+0x1a) [0x55d0c1a2c01a]
//
// With libunwind, older releases add the offset to the start of the frame's own
// function, though it counts from the last exported one. The address is then false.
func xorg() *Dialect {
	return &Dialect{Name: "xorg", Traits: model.Traits{Alternative: model.SymbolRelative}, rules: []rule{
		{hint: ") [0x", pattern: `\b{index}: (?<object>\?|\.?\.?/[^(]*|[\w.-]+) \((?:0x` + hex + `\+0x{base}|\S*\.\.\.\+0x` + hex +
			`|(?<symbol>[^\s()]+)\+0x{symoffset})\) \[0x{address}\]`},
		{hint: ": <signal handler called>", pattern: `\b{index}: <signal handler called>`, do: markTrampoline},
	}}
}
