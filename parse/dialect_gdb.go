package parse

// gdb names libraries, but not the program:
//
//	#2  0x00007ffff7fbc166 in ?? () from /srv/lib/libcart.so
//	#3  0x00005555555551ba in shop::run (n=1) at shop.cc:18
func gdb() *dialect {
	const call = `{symbol} \((?:[\w@#.]+=.*?)?\)(?: from {object}| at (?<file>.+):{line})?$`
	return &dialect{name: "gdb", firstExact: true, mapFollows: true, rules: []rule{
		{hint: "<signal handler called>", pattern: `#{index} +<signal handler called>`, do: signalled},
		{hint: " in |) at ", pattern: `#{index} +(?:0x{address} in )?` + call},
		{hint: " in ", pattern: `^0x{address} in ` + call, do: excerpt},
		{hint: "    at ", pattern: `^    at (?<file>.+):{line}$`, do: placed},
		{hint: " signal SIG", pattern: `(?:Program|Thread \S+(?: ".*")?) (?:received|terminated with) signal {crash}`, do: signal},
		{hint: "LWP |(process ", pattern: `Thread [\d.]+ \(.*\):$`, do: another},
	}}
}
