package dialect

import "bytes"

// Failure names the dialect of the crashes that no producer of stacks has told of.
const Failure = "failure"

// GDBAdvice is how to get a stack from any program.
const GDBAdvice = "gdb -batch -ex run -ex bt --args PROGRAM"

// failures are headings that many programs print, whatever prints their stack.
func failures() *Dialect {
	const (
		// What glibc's allocator says before it aborts.
		heap = `(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): (?:invalid|double free|corrupted|unaligned) [a-z][\w ()>-]*|` +
			`double free or corruption \(\S+\)|corrupted (?:size vs\. prev_size|double-linked list)[\w ()]*`
		appleDeath = `Segmentation fault|Abort trap|Bus error|Illegal instruction|Trace/BPT trap|Floating point exception`
		zshDeath   = `segmentation fault|abort|bus error|illegal hardware instruction|trace trap|floating point exception`
		// command is the one that a shell says has died.
		command = `(?:\w+=\S* )*(?:\S*/)?(?<symbol>[\w.+-]+)(?: |$)`
		// V8's release builds leave the file out.
		v8 = `# Fatal error in (?:{file}, line {line})?`
	)
	return &Dialect{Name: Failure, rules: []rule{
		{hint: ": Assertion ", pattern: `(?:^|\s)` + place + `: .*?(?<title>Assertion .* failed)`, do: giveReason, crash: "assertion", advice: GDBAdvice},
		{hint: "), function ", pattern: `(?<title>Assertion failed: \(.*\)), function .+, file (?<file>.+), line {line}\.`, do: giveReason, crash: "assertion"}, // Apple's
		{hint: ": Assertion failed|: Precondition failed", pattern: `(?<file>\S+\.swift):{line}: (?<title>(?:Assertion|Precondition) failed.*)`, do: giveReason, crash: "assertion"},
		{hint: ": Fatal error", pattern: `(?<file>\S+\.swift):{line}: (?<title>Fatal error.*)`, do: giveReason, crash: "fatal-error"},
		{hint: ".swift, line ", pattern: `(?<title>[Ff]atal error: .*?):? file (?<file>.+\.swift), line {line}$`, do: giveReason, crash: "fatal-error"},
		// Microsoft's C library.
		{hint: "Assertion failed: ", pattern: `(?<title>Assertion failed: .*), file (?<file>.+), line {line}$`, do: giveReason, crash: "assertion"},
		{hint: "SEH exception with", pattern: `SEH exception with code 0x` + hexCode + ` thrown in `, do: giveSignal, crash: otherException}, // GoogleTest
		{hint: "Check failed: |DCHECK failed: |NOTREACHED hit", do: giveReason, crash: "assertion",
			pattern: `(?:^|[\s:\[])(?<file>[^\s:\[]+\.\w+)[:(]{line}\)?[\]:] +(?<title>(?:Check failed: |DCHECK failed: |NOTREACHED hit).*)`},
		{hint: "RAW: Check ", pattern: `\[{file} ?: ?{line}\] RAW: (?<title>Check .* failed: .*)`, do: giveReason, crash: "assertion"}, // Abseil
		{hint: "heck failed: ", pattern: `# +(?<title>(?:Debug c|C)heck failed: .*)`, above: v8, do: giveReason, crash: "assertion"},
		{hint: "# unreachable code|# unimplemented code", pattern: `# (?<title>un\w+ code)$`, above: v8, do: giveReason, crash: "assertion"},
		// GLib's tests say it again after "Bail out!".
		{hint: ": assertion failed|code should not be", do: giveReason, crash: "assertion", advice: GDBAdvice,
			pattern: `(?:^|[^!] )(?:[\w-]+:)?ERROR:{file}:{line}:.*?: (?<title>assertion failed.*|code should not be reached)`},
		// The letter is the severity of glog, Abseil and klog, and the digits start a date.
		{hint: "F00|F01|F02|F03|F04|F05|F06|F07|F08|F09|F10|F11|F12|F20", do: giveReason, crash: "fatal-error",
			pattern: `(?:^|\s)F\d{4,8} \d\d:[\d:.]+ +\d+ {file}:{line}\] {title}`},
		{hint: "terminate called ", pattern: `terminate called (?:after throwing|without an active).*`, do: giveReason, crash: "exception", advice: GDBAdvice},
		{hint: "terminating due to uncaught|terminating with uncaught", pattern: `terminating (?:due to|with) uncaught exception.*`, do: giveReason, crash: "exception", advice: GDBAdvice},
		{hint: "what():", pattern: `what\(\): +{title}`, do: extendTitle},
		{hint: " detected ***", pattern: `\*\*\* (?<title>(?<crash>stack smashing|buffer overflow) detected) \*\*\*`, do: giveReason, advice: GDBAdvice},
		{hint: "(): invalid|(): unaligned|double free |corrupted ", pattern: `(?:^|\s)(?<title>` + heap + `)$`, do: giveReason,
			crash: "heap-corruption", advice: GDBAdvice},

		// On Apple's systems the signal's number follows its words.
		{hint: "fault: 11| trap: |Bus error: 10|instruction: 4|exception: 8", do: noteDeath, advice: GDBAdvice,
			pattern: `(?:^|: +{pid} |\] )(?<title>(?<crash>` + appleDeath + `): \d\d?)(?: +\(core dumped\))?(?:$| +` + command + `|  )`},
		{hint: "zsh: |segmentation fault  |segmentation fault (core| abort   | abort (core|bus error  |trace trap  |hardware instruction", do: noteDeath, advice: GDBAdvice,
			pattern: `(?:zsh: (?:{pid} )?|\[\d+\] +(?:[-+] )?{pid} )(?<title>(?<crash>` + zshDeath + `))(?: \(core dumped\))?(?:$|  +(?:` + command + `)?)`},
		{hint: "Segmentation fault|(core dumped)|Aborted  |Aborted (|Bus error|Illegal instruction|Floating point exception", do: noteDeath, advice: GDBAdvice,
			pattern: `(?:^|: +{pid} |\] )(?<title>` + deathBySignal + `)(?: +\(core dumped\)| \([A-Z].* (?:\[\S+\]|\d+ \d+)\)$|$|  )(?: *` + command + `)?`},
	}}
}

// noteDeath is for a shell's remark that a program has died.
func noteDeath(m *match) {
	e := m.yieldHeading(Death)
	e.Plain = !m.has(fPID) && bytes.HasSuffix(m.text, m.bytes(fTitle))
	heading := e.Heading
	if m.has(fSymbol) {
		heading.Title = Title([]byte(m.string(fSymbol) + ": " + heading.Title))
	}
}
