package dialect

import "btfilt/parse/internal/model"

// gdb names libraries, but not the program:
//
//	#2  0x00007ffff7fbc166 in ?? () from /srv/lib/libcart.so
//	#3  0x00005555555551ba in shop::run (n=1) at shop.cc:18
func gdb() *Dialect {
	const (
		arguments = ` \((?:[\w@#.]+=.*?)?\)`
		source    = ` at (?<file>.+):{line}$`
		thread    = `(?<thread>[\d.]+)`
		// On a terminal, long argument lists go on in the next line.
		call = `{symbol}(?:` + arguments + `(?: from {object}$|` + source + `|$)| \((?:[\w@#.]+=.*,)?$)`
	)
	return &Dialect{Name: "gdb", Traits: model.Traits{LoneFrameIsPartial: true}, FirstExact: true, ManyStacks: true, MapFollows: true, Imitated: true, rules: []rule{
		{hint: "<signal handler called>", pattern: `#{index} +<signal handler called>`, do: markTrampoline},
		{hint: " in ", pattern: `#{index} +0x{address} (?:\[PAC\] )?in ` + call},
		{hint: ") at ", pattern: `#{index} +(?<symbol>[^#]+?)` + arguments + source},
		{hint: " in ", pattern: `^0x{address} in ` + call, do: quoteFrame},
		{pattern: `#{index}  ?(?<symbol>[A-Za-z_][^#]*?) \((?:[\w@#.]+=.*)?[,)]$`},
		{pattern: `(?:^|\s)   (?:|[\w@#.]+=.*\) )at (?<file>.+):{line}$`, above: `[,()]$`, do: giveSource},
		{hint: " signal SIG", pattern: `(?:Program|Thread ` + thread + `(?: ".*")?) (?:received|terminated with) signal {crash}`, do: inOrder(giveSignal, blameThread)},
		{hint: "terminated with signal ", pattern: `Program terminated with signal (?<crash>` + fatalSignal + `), `, do: giveSignal}, // in old releases
		{hint: "[Current thread is ", pattern: `\[Current thread is ` + thread, do: blameThread},
		{hint: "LWP |(process ", pattern: `Thread ` + thread + ` \(.*\):$`, do: announceThread},
	}}
}

// blameThread is for a line that says which thread failed.
func blameThread(m *match) { m.yield(FailedThread).Name = m.string(fThread) }

// announceThread is for a heading of "thread apply all bt", which takes no account of who failed.
func announceThread(m *match) { m.yield(Thread).Name = m.string(fThread) }
