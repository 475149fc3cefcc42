package parse

// gdb names libraries, but not the program:
//
//	#2  0x00007ffff7fbc166 in ?? () from /srv/lib/libcart.so
//	#3  0x00005555555551ba in shop::run (n=1) at shop.cc:18
func gdb() *dialect {
	const (
		arguments = ` \((?:[\w@#.]+=.*?)?\)`
		source    = ` at (?<file>.+):{line}$`
		thread    = `(?<thread>[\d.]+)`
		// On a terminal, long argument lists go on in the next line.
		call = `{symbol}(?:` + arguments + `(?: from {object}$|` + source + `|$)| \((?:[\w@#.]+=.*,)?$)`
	)
	return &dialect{name: "gdb", traits: Traits{LoneFrameIsPartial: true}, firstExact: true, manyStacks: true, mapFollows: true, rules: []rule{
		{hint: "<signal handler called>", pattern: `#{index} +<signal handler called>`, do: signalled},
		{hint: " in ", pattern: `#{index} +0x{address} in ` + call},
		{hint: ") at ", pattern: `#{index} +(?<symbol>[^#]+?)` + arguments + source},
		{hint: " in ", pattern: `^0x{address} in ` + call, do: excerpt},
		{pattern: `#{index}  ?(?<symbol>[A-Za-z_][^#]*?) \((?:[\w@#.]+=.*)?[,)]$`},
		{pattern: `(?:^|\s)   (?:|[\w@#.]+=.*\) )at (?<file>.+):{line}$`, above: `[,()]$`, do: placed},
		{hint: " signal SIG", pattern: `(?:Program|Thread ` + thread + `(?: ".*")?) (?:received|terminated with) signal {crash}`, do: threadSignalled},
		{hint: "[Current thread is ", pattern: `\[Current thread is ` + thread, do: threadFailed},
		{hint: "LWP |(process ", pattern: `Thread ` + thread + ` \(.*\):$`, do: threadShown},
	}}
}

func threadSignalled(s *stream, m *match) {
	signal(s, m)
	threadFailed(s, m)
}

func threadFailed(s *stream, m *match) { s.report.thread = m.string(fThread) }

// threadShown is for a heading of "thread apply all bt", which takes no account of who failed.
func threadShown(s *stream, m *match) {
	another(s, m)
	s.report.bystander = s.report.thread != "" && s.report.thread != m.string(fThread)
}
