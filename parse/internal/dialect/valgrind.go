package dialect

import "btfilt/parse/internal/model"

// valgrind gives load addresses only with -v -v:
//
//	--812-- Reading syms from /srv/lib/libcart.so
//	--812--    svma 0x0000001060, avma 0x0004853060
//	==812==    by 0x4853165: ??? (in /srv/lib/libcart.so)
func valgrind() *Dialect {
	const (
		pid   = `=={pid}== `
		where = ` 0x{address}: {symbol}(?: \(in {object}\)| \((?<file>[^\s()]+):{line}\))?$`
	)
	return &Dialect{Name: "valgrind", Traits: model.Traits{FaultStep: 1}, Position: model.Adjusted, rules: []rule{
		{hint: " at 0x", pattern: pid + ` +at` + where, do: startAtExactFrame},
		{hint: " by 0x", pattern: pid + ` +by` + where},
		{hint: "svma 0x", pattern: `--{pid}-- +svma 0x{elf}, avma 0x{start}`, above: `Reading syms from {object}$`, do: declareMapping(model.ELFAddress)},
		// With -v, each error is listed again at the end. That is no second crash.
		{hint: " in context ", pattern: pid + `\d+ errors? in context \d+ of \d+:$`, do: ignore},
		{pattern: pid + `{title}`, above: ` in context \d+ of \d+:$`, do: giveReason},
		{hint: "== Invalid |== Mismatched ", pattern: pid + `(?<title>(?<crash>\w+ \w+)(?:[^\w:].*)?)$`, do: giveReason},
		{hint: "== Jump to the invalid", pattern: pid + `(?<title>Jump to the invalid address)`, do: giveReason, crash: "invalid-jump"},
		{hint: "Unrecognised instruction", pattern: pid + `valgrind: (?<title>Unrecognised instruction at address 0x` + hex + `)`, do: giveReason, crash: "SIGILL"},
		{hint: "uninitialised", pattern: pid + `(?<title>(?:Conditional|Use|Syscall) .*uninitialised.*)`, do: giveReason, crash: "use-of-uninitialized-value"},
		{hint: "still reachable in ", pattern: pid + `(?<title>.* still reachable) in loss record `, do: headBackground},
		{hint: " in loss record ", pattern: pid + `(?<title>.*) in loss record `, do: giveReason, crash: "leak"},
		{hint: "Process terminating", pattern: pid + `(?<title>Process terminating .*\({crash}\))`, do: retellCrash},
		{hint: "==  Address 0x|==  Block was|==  Uninitialised", pattern: pid + ` [A-Z]`, do: announceStack},

		// Helgrind introduces threads and locks before its errors name them.
		{hint: "== Thread #|==  Lock at 0x", pattern: pid + ` ?(?<title>Thread #\d+ was created|Lock at \S+ was first observed)$`, do: headBackground},
		{hint: "== Possible data race", pattern: pid + `(?<title>Possible (?<crash>data race).*)`, do: giveReason},
		{hint: "== Thread #", pattern: pid + `(?<title>Thread #\d+(?::|'s| unlocked) .*)`, do: giveReason, crash: "thread-error"},
		{hint: "== This conflicts |== Required order |==  followed by ", pattern: pid + `(?:This|Required| followed) `, do: announceStack},
	}}
}
