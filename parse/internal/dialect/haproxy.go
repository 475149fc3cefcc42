package dialect

// haproxy shows the code at each address. Code that has no name counts from
// main, or from its library, whose name is cut at the first dot:
//
//	| 0x55d0c1a0121a [85 c0 7e 4d 48 8d 5c 24]: main-0xd0
//	| 0x7f41e4ab114a [48 83 c4 08 c3 53 89 fb]: libcart:cart_add+0x1a/0x40
//	| 0x7f41e4a2724a [89 c7 e8 2f 74 01 00 e8]: libc:+0x2724a
func haproxy() *Dialect {
	const where = `(?:(?:[\w+-]+:)?(?<symbol>[\w.]+)\+0x{symoffset}/0x` + hex + `|[\w+-]+:\+0x{base}|\S*)`
	return &Dialect{Name: "haproxy", rules: []rule{
		{hint: "FATAL: bug condition", pattern: `FATAL: (?<title>bug condition ".*") matched at ` + place, do: giveReason, crash: "assertion"},
		{hint: "about to kill the process", pattern: `Thread \d+ is about to kill the process`, do: giveReason, crash: "timeout"},
		{hint: "]: |>: ", pattern: `\| +0x{address} [\[<](?:[0-9a-f]{2} ?){8}[\]>]: ` + where, also: '|'},
	}}
}
