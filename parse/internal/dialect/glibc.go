package dialect

import (
	"bytes"

	"btfilt/parse/internal/pattern"
)

// glibc is backtrace_symbols and backtrace_symbols_fd, which omits the blank:
//
//	libcart.so(_ZN4cart4pokeEPii+0x1f) [0x7f41e4ab114b]
//	./shop(+0x121a) [0x55a2a71d221a]
//	./shop() [0x401206]
//	./shop[0x401206]
//	[0x401636]
//
// A program's name is its argv[0], so it can hold anything.
func glibc() *Dialect {
	// Other programs pad such numbers, or use them for small ones.
	const codeAddress = `[1-9a-f][0-9a-f]{4,15}`
	const longFixed = `\[0x(?<fixed>` + codeAddress + `)\]$`
	// What stands before such an address is only a prefix. A plus there is a time zone's.
	const noOffset = `^(?:[^+]|\+\d\d)*`
	return &Dialect{Name: "glibc", Announced: true, Decorated: true, rules: []rule{
		{hint: ") [0x|)[0x", pattern: `(?:^|\s){word}` + glibcParentheses, each: `(?<object>[^\s()\[\],;|>]+)` + glibcParentheses, do: addFrameOrList},
		// Ordinary text has brackets too, so these need a path, a line of their
		// own, or a trace just before them.
		{hint: "[0x", pattern: `(?:^|\s)(?<word>[^\s/]*/\S*[^\s)])` + longFixed, do: addPlainFrame},
		{hint: "[0x", pattern: `^\s*(?<object>[\w.+-]+)` + longFixed, do: addPlainFrame},
		{hint: " [0x", pattern: `^\s*(?<object>\.?/[^\s()]+) \[0x(?<address>` + codeAddress + `)\]$`, do: addPlainFrame}, // before 2.12
		{hint: "[0x", pattern: `^\s*\[0x(?<address>` + codeAddress + `)\]$`, do: addPlainFrame},
		{pattern: noOffset + `[^a-z+] +\[0x(?<address>` + codeAddress + `)\]$`, fallback: true},
		{pattern: `(?:^|` + noOffset + `\s)` + glibcNoObject, above: `\[(?:0x` + codeAddress + `|\(nil\))\]$`, fallback: true},
		{pattern: `\s(?<word>[\w.+-]+)` + longFixed, fallback: true},
		// Until 2.26, a trace and a memory map followed these.
		{hint: "*** Error in |*** glibc detected", pattern: `\*\*\* (?:Error in .*':|glibc detected \*\*\*(?: \S+:)?) {title}: 0x` + hex + ` \*\*\*`,
			do: giveReason, crash: "heap-corruption"},
	}}
}

// addFrameOrList allows for a program that has joined the lines, as with " -> ".
func addFrameOrList(m *match) {
	const shortestList = 3
	if bytes.Count(m.text[m.whole.Start:], []byte("[0x")) < shortestList {
		m.yieldFrame(Frame)
		return
	}
	m.spans[fList] = pattern.Span{Start: m.whole.Start, End: int32(len(m.text))}
	addFrame(m)
}

// libSegFault prints glibc's lines from the faulting instruction on, and then a memory map.
func libSegFault() *Dialect {
	return &Dialect{Name: "libsegfault", Extends: "glibc", FirstExact: true, MapFollows: true, rules: []rule{
		{hint: "Register dump:", pattern: `Register dump:$`, above: `\*\*\* (?<title>(?<crash>[A-Z][a-z ]+))$`, do: giveSignal},
	}}
}

const (
	glibcAddress = ` ?\[0x{address}\]`
	// Offset zero is "+0". The rare negative offset leaves only the address to go by.
	// A form that was sent in a URL has a blank for each plus.
	glibcPlus        = `(?:\+(?:0x)?| 0x)`
	glibcParentheses = `\((?:(?:` + glibcPlus + `{elf}|(?<symbol>[^\s()]+)` + glibcPlus + `{symoffset}|[^\s()]+-0x` + hex + `)\)` + glibcAddress +
		`|\) ?\[0x{fixed}\])`
	glibcNoObject = `\[(?:0x{address}|\(nil\))\]$`
)
