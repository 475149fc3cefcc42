package dialect

// freeBSD is its kernel's stack(9), and its debugger, whose last number is a stack address:
//
//	#3 0xffffffff80b32a93 at cart_poll+0x43
//	cart_poll() at cart_poll+0x43/frame 0xfffffe00a1b2c600
func freeBSD() *Dialect {
	const function = `(?<symbol>[\w.]+)(?:\+0x{symoffset})?`
	return &Dialect{Name: "freebsd", rules: []rule{
		{hint: "KDB: stack backtrace:", pattern: `KDB: stack backtrace:`, do: announceStack},
		{hint: " 0xffff", pattern: `#{index} 0x(?<address>ffff[0-9a-f]{12}) at (?:\?\?\+0|` + function + `)$`},
		{hint: "/frame 0x", pattern: `\) at (?:0x{address}|` + function + `)/frame 0x`},
		{hint: "--- trap 0x", pattern: `--- trap 0x` + hex + `, [re]ip = `, do: markTrampoline},
	}}
}
