package dialect

// pytorch rewrites glibc's lines:
//
//	frame #2: <unknown function> + 0x121a (0x7f41e4ab121a in /srv/lib/libcart.so)
//	frame #3: cart::poke(int) + 0x1f (0x7f41e4ab114b in /srv/lib/libcart.so)
func pytorch() *Dialect {
	return &Dialect{Name: "pytorch", Extends: "glibc", rules: []rule{
		{hint: "frame #", pattern: `frame #{index}: (?:<unknown function> \+ 0x{elf}|{symbol} \+ (?:0x)?{symoffset}) \(0x{address} in {object}\)$`},
		{hint: "frame #", pattern: `frame #{index}: (?:{object}` + glibcParentheses + `|` + glibcNoObject + `)`},
	}}
}
