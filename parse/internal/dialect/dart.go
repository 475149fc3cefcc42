package dialect

// dart counts from the object if it has no name:
//
//	pc 0x000055d0c1a0121a fp 0x00007ffd00001000 /srv/shop+0x121a
//	pc 0x000055d0c1a012bb fp 0x00007ffd00001040 cart::add(int)+0x1a
func dart() *Dialect {
	const where = `(?:(?<object>\S*/\S+)\+0x{base}|{symbol}\+0x{symoffset}|Unknown symbol|(?:\[\w+\] )?{symbol})$`
	return &Dialect{Name: "dart", FirstExact: true, rules: []rule{
		{hint: "si_signo=", pattern: `si_signo=(?:[\w ]+\()?(?<crash>` + fatalSignal + `)\)?, si_code=`, above: `=== CRASH ===`, do: giveSignal},
		{hint: " fp 0x", pattern: `\bpc 0x{address} fp 0x` + hex + `(?: sp 0x` + hex + `)? ` + where},
	}}
}
