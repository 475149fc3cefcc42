package dialect

// xorg puts a blank before the parenthesis:
//
//	3: /srv/bin/shop (0x55d0c1a00000+0x2b3c4) [0x55d0c1a2b3c4]
//	4: /srv/bin/shop (cart_poll+0x1a) [0x55d0c1a2c01a]
func xorg() *Dialect {
	return &Dialect{Name: "xorg", rules: []rule{
		{hint: ") [0x", pattern: `\b{index}: (?<object>\?|\.?/[^(]*|[\w.-]+) \((?:0x` + hex + `\+0x{base}|\S*\.\.\.\+0x` + hex +
			`|(?<symbol>[^\s()]+)\+0x{symoffset})\) \[0x{address}\]`},
		{hint: ": <signal handler called>", pattern: `\b{index}: <signal handler called>`, do: markTrampoline},
	}}
}
