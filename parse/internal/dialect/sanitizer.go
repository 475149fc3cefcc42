package dialect

import "btfilt/parse/internal/model"

// sanitizer is ASan, LSan, MSan, UBSan, TSan and libFuzzer:
//
//	#1 0x7fd03e5bf14a  (/srv/lib/libcart.so+0x114a) (BuildId: 7ac376b5)
//	#1 0x7fd03e5bf14a in cart::poke(int) /src/cart.cc:17:9
//	#1 <null> <null> (shop+0x130e)
//	#4 0x102a643e4  (/srv/shop:arm64+0x1000003e4)
func sanitizer() *Dialect {
	const (
		numbered   = `#{index} +0x{address} `
		module     = `\({object}(?::{machine})?\+0x{elf}\)(?: \(BuildId: {buildid}\))?`
		lastModule = `\((?<object>[^()]+?)(?::{machine})?\+0x{elf}\)(?: \(BuildId: {buildid}\))?$`
		// Interpreters say "runtime error" too, but give no column: "script.lua:12".
		source = `(?:{file}:{line}:{column}|(?<file>\S+\.(?:[chCHm]|cc|[chi]pp|[ch]xx|hh|mm|tcc|inc|inl)):{line})`
		// A script that searches for a heading quotes it.
		pid = `(?:^|[^"'])(?:=={pid}== ?)?`
	)
	return &Dialect{Name: "sanitizer", Traits: sanitizerTraits(), Position: model.Adjusted, FirstExact: true, ManyStacks: true, rules: []rule{
		{hint: ":arm|:x86_64|:i386", pattern: numbered + ` ` + module},
		// Profiles have millions of these, and looking for a machine would triple the work.
		{hint: "+0x", pattern: numbered + ` \({object}\+0x{elf}\)(?: \(BuildId: {buildid}\))?`},
		// On Windows a path can hold parentheses, and a name with no line is the nearest export.
		{hint: "+0x", also: '\\', pattern: numbered + `in {symbol}(?:\+0x` + hex + `)? \((?<object>` + drive + `.+)\+0x{elf}\)`},
		{hint: ":arm|:x86_64", pattern: numbered + `in {symbol}\+0x{symoffset} ` + module},
		{hint: "+0x", pattern: `#{index} +0x(?<address>[0-9a-f]{1,15}) (?:in (?<symbol>.+) )?` + module},
		{hint: "+0x", pattern: `#{index} (?<symbol>[^\d\s].*?) (?:<null>(?::0)?|` + place + `|[^\s(]+) ` + lastModule},
		{hint: " in ", pattern: `#{index} 0x{address} in {symbol} (?:` + place + `|[^\s(]*[/.]\w+)(?: \(BuildId: \w+\))?$`},
		{hint: "(<unknown module>)", pattern: numbered + ` ?\(<unknown module>\)`},
		// Word wrap can leave the module on a line of its own.
		{hint: "+0x", pattern: `(?:^|\s)` + lastModule, above: `#{index} +0x{address}(?: in {symbol})?$`},
		{hint: "+0x", pattern: `^\s*` + lastModule},

		{hint: "SUMMARY: ", pattern: `SUMMARY: \w+Sanitizer: [\w -]+ ` + module, do: inOrder(quoteFrame, endReport)},
		{hint: "SUMMARY: ", pattern: `SUMMARY: (?:\w+Sanitizer|libFuzzer): `, do: endReport},
		// After a signal, this comes below the summary.
		{hint: " created by T", pattern: `Thread T\d+ (?:\(.*\) )?created by T\d+ (?:\(.*\) )?here:$`, do: announceBystander},
		{hint: "irect leak of ", pattern: `(?<title>(?:D|Ind)irect leak of .*?)(?: allocated from:)?$`, do: giveReason, crash: "leak"},
		{hint: "LeakSanitizer: detected", pattern: `LeakSanitizer: detected memory leaks`, do: endReport},
		{hint: "Sanitizer: ABRT|libFuzzer: deadly", pattern: pid + `ERROR: (?<title>\w+: (?:(?<crash>ABRT)|deadly signal))`, do: giveSignal, crash: "SIGABRT"},
		{hint: "Sanitizer: |libFuzzer: ", do: giveSanitizerReason, pattern: pid + `(?:ERROR|WARNING): (?<title>(?:\w+Sanitizer|libFuzzer): (?:allocator is |attempting )?` +
			`(?<crash>out of memory|data race|[a-z]+ leak|[\w-]+).*?)(?: at pc .*| \(pc .*| \(pid={pid}\))?$`},
		{hint: ": runtime error: ", pattern: `(?:^|\s)(?:<unknown>|\S+\+0x` + hex + `\)?|` + source + `): (?<title>runtime error: .+)`, do: giveReason,
			crash: "undefined-behavior", advice: "UBSAN_OPTIONS=print_stacktrace=1"},
	}}
}

func giveSanitizerReason(m *match) {
	if !isFormatString(m.text) {
		giveReason(m)
	}
}

// sanitizerTraits are for a stack that passes through a signal handler, as
// libFuzzer's does. Options choose the unwinder, and every frame is stepped back.
func sanitizerTraits() model.Traits {
	return model.Traits{Layout: model.SanitizerLayout, FaultStep: 1, FramePointers: true}
}
