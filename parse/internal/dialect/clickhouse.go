package dialect

import "btfilt/parse/internal/model"

// clickHouseFrame ends in a link-time address and its object, or in a number that
// is one or the other, by the version.
const clickHouseFrame = `(?:(?<file>\S+):{line}(?::{column})?: )?{symbol} @ 0x(?:{elf} in (?<object>\S+)|{address})$`

// clickHouseFatal is its signal handler, which prints one stack up to three times.
// The numbers do not start at 0, but the first frame is the faulting instruction:
//
//	<Fatal> BaseDaemon: Stack trace: 0x000055d0c1a0121a 0x000055d0c1a012bb
//	<Fatal> BaseDaemon: 2. Cart::add(int) @ 0x121a in /srv/shop
func clickHouseFatal() *Dialect {
	const fatal = `<Fatal> \w*: `
	return &Dialect{Name: "clickhouse", FirstExact: true, ManyStacks: true, kind: model.AbsoluteOrELF, rules: []rule{
		{hint: "<Fatal> ", pattern: fatal + `.*(?<title>Received signal (?:[\w ]+ \()?(?<crash>` + fatalSignal + `)\)?)$`, do: nestReason},
		{hint: "<Fatal> ", pattern: fatal + `Stack trace:(?<list>(?: 0x` + hex + `)+)$`, each: `0x{address}`},
		{hint: "<Fatal> ", pattern: fatal + `\d+\. ` + clickHouseFrame},
		{hint: "<Fatal> ", pattern: fatal + `\d+\.\d+\. inlined from `, do: passForeignFrame},
	}}
}

// clickHouse is the stack of an exception, which has the same lines and no prefix.
func clickHouse() *Dialect {
	return &Dialect{Name: "clickhouse", kind: model.AbsoluteOrELF, rules: []rule{
		{hint: " @ 0x", pattern: `(?:^|\s){index}\. ` + clickHouseFrame},
	}}
}
