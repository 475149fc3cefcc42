package parse

// gdb names libraries, but not the program:
//
//	#2  0x00007ffff7fbc166 in ?? () from /srv/lib/libcart.so
//	#3  0x00005555555551ba in shop::run (n=1) at shop.cc:18
func gdb() *dialect {
	const (
		arguments = ` \((?:[\w@#.]+=.*?)?\)`
		source    = ` at (?<file>.+):{line}$`
		// On a terminal, long argument lists go on in the next line.
		call = `{symbol}(?:` + arguments + `(?: from {object}$|` + source + `|$)| \((?:[\w@#.]+=.*,)?$)`
	)
	return &dialect{name: "gdb", firstExact: true, mapFollows: true, rules: []rule{
		{hint: "<signal handler called>", pattern: `#{index} +<signal handler called>`, do: signalled},
		{hint: " in ", pattern: `#{index} +0x{address} in ` + call},
		{hint: ") at ", pattern: `#{index} +(?<symbol>[^#]+?)` + arguments + source},
		{hint: " in ", pattern: `^0x{address} in ` + call, do: excerpt},
		{pattern: `#{index}  ?(?<symbol>[A-Za-z_][^#]*?) \((?:[\w@#.]+=.*)?[,)]$`},
		{pattern: `(?:^|\s)   (?:|[\w@#.]+=.*\) )at (?<file>.+):{line}$`, above: `[,()]$`, do: placed},
		{hint: " signal SIG", pattern: `(?:Program|Thread \S+(?: ".*")?) (?:received|terminated with) signal {crash}`, do: signal},
		{hint: "LWP |(process ", pattern: `Thread [\d.]+ \(.*\):$`, do: another},
	}}
}
