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
		// A row of "image list". An ELF file's build ID is mostly longer than a UUID.
		image = `\[ *\d+\] (?<buildid>` + uuid + `(?:-[0-9A-F]{8})?) 0x{start} {object}(?: ?\(0x` + hex + `\))?$`
	)
	return &Dialect{Name: "lldb", Traits: model.Traits{LoneFrameIsPartial: true}, FirstExact: true, ManyStacks: true, rules: []rule{
		{hint: "frame #", pattern: frame},
		{hint: "stop reason = signal", pattern: `thread #\d+.*(?<title>stop reason = signal (?<crash>` + fatalName + `).*)`, do: nestReason},
		{hint: "stop reason = EXC_", pattern: `thread #\d+.*(?<title>stop reason = (?<type>EXC_\w+).*)`, do: nestMachException},
		{hint: ") image list", pattern: `\(lldb\) image list`, do: ignore},
		{hint: "[  0] ", pattern: image, do: addImage},
		{pattern: image, do: addImage},
		{hint: "  thread #", pattern: `  thread #\d+(?:, name = |: tid = |, queue = |$)`, do: announceBystander},
		{hint: " launched: | exited with status", pattern: `Process \d+ (?:launched:|exited with status)`, do: endReport},
	}}
}

func nestMachException(m *match) {
	m.yieldHeading(NestedReason).Heading.Crash = machCrash(m.string(fType), "")
}
