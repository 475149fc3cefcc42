package dialect

// ruby looks like glibc, but with no symbol the parentheses repeat the address:
//
//	/usr/lib/libruby.so.3.1(0x7f22ef464998) [0x7f22ef464998]
func ruby() *Dialect {
	return &Dialect{Name: "ruby", Extends: "glibc", MapFollows: true, rules: []rule{
		{hint: ") [0x", pattern: `(?:^|\s){word}\(0x` + hex + `\)` + glibcAddress},
		{hint: ") [0x", pattern: `(?:^|\s){word}\((?<symbol>[^\s()]+)\+0x{symoffset}\)` + glibcAddress + ` ` + place + `$`},
		{hint: "[BUG] ", pattern: `(?:^|: )(?<title>\[BUG\] (?<crash>Segmentation fault|Aborted|Bus error|Illegal instruction).*)`, do: giveSignal},
		{hint: "[BUG] ", pattern: `(?:\S:\d+|\S\.rb|ruby|<main>|-e): (?<title>\[BUG\] .*)`, do: giveSignal, crash: "assertion"},
	}}
}
