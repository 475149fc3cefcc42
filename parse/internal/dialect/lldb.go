package dialect

import "btfilt/parse/internal/model"

// lldb gives offsets in decimal. It repeats the heading that it stopped with above each "bt":
//
//   - thread #1, name = 'shop', stop reason = signal SIGSEGV: address not mapped
//     frame #1: 0x00007f41e4ab114a libcart.so`cart::add(int) + 26
func lldb() *Dialect {
	const (
		function = "`" + `{symbol}(?: \+ {decoffset})?(?: at ` + place + `)?(?: \[\w+\])*`
		frame    = `frame #{index}: 0x{address}(?: (?<object>[^\s` + "`" + `]+)(?:` + function + `)?)?$`
	)
	return &Dialect{Name: "lldb", Traits: model.Traits{LoneFrameIsPartial: true}, FirstExact: true, ManyStacks: true, rules: []rule{
		{hint: "frame #", pattern: frame},
		{hint: "stop reason = signal", pattern: `thread #\d+.*(?<title>stop reason = signal (?<crash>` + fatalName + `).*)`, do: nestReason},
		{hint: "  thread #", pattern: `  thread #\d+(?:, name = |: tid = |, queue = |$)`, do: announceBystander},
		{hint: " launched: | exited with status", pattern: `Process \d+ (?:launched:|exited with status)`, do: endReport},
	}}
}
