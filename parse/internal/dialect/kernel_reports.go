package dialect

import "btfilt/parse/internal/model"

// This file has the lines that begin, continue and end the kernel's reports.

// kernelHeadings begin a report, or may.
func kernelHeadings() []rule {
	const (
		start = `(?:^|\s)`
		bug   = `BUG: (?:[Kk]ernel NULL|[Uu]nable to handle|soft lockup - |sleeping function called|scheduling while atomic: |Bad page (?:state|map) |` +
			`(?:spinlock|rwlock) [a-z ]+ on CPU|using \S+ in preemptible|workqueue (?:lockup|leaked)|(?:\S+ )?stack guard page was hit)`
		fault = `Unable to handle kernel (?:.* at virtual address|paging request|pointer dereference)|SError Interrupt on CPU|` +
			`Insufficient stack space to handle exception|(?:Watchdog detected|CPU \d+ (?:self-)?detected) hard LOCKUP|BUG \S+ \((?:Not t|T)ainted.*\): `
		// The number in brackets counts the oopses since boot.
		trap = `(?:Oops(?:: .*?[0-9a-f]| - [\w ]+)?|Internal error: .*?|Kernel BUG|Kernel bug detected|` +
			`(?:general protection fault|invalid opcode|divide error|stack segment|stack guard page|double fault|int3).*?: [0-9a-f]{4}|` +
			`[a-z][a-z -]+: [0-9a-f]{4} ilc:\d) ?\[#\d+\]`
		lockdep = `(?:WARNING|INFO|BUG): (?:possible (?:circular|recursive|irq) lock|inconsistent lock state|\S+ -> \S+ lock order detected|` +
			`bad unlock balance|held lock freed|suspicious RCU usage|lock held when returning|\S+ still has locks held|Invalid wait context|` +
			`trying to register non-static key)`
		panicked = `Kernel panic - not syncing: `
		// These only say that the kernel was set to stop after a report, or cannot go on after it.
		afterAny = `Fatal exception|.*panic_on_\w+|kasan.fault=panic|softlockup: |Hard LOCKUP|hung_task: |RCU Stall|Asynchronous SError|kernel stack overflow`
	)
	return []rule{
		// syzkaller repeats a heading for each function that was inlined.
		{hint: " [inline]", pattern: `(?:BUG|WARNING): .* \[inline\]`, do: ignore},
		// The second form is that of Linux 6.19, and the last has no source.
		{hint: "/0x", pattern: `WARNING: (?:CPU: \d+ PID: \d+ )?at ` + place + ` `, do: giveReason, crash: "warning"},
		{hint: "/0x", pattern: `WARNING: (?:\[.*\] )?` + place + ` at \S+/0x`, do: giveReason, crash: "warning"},
		{hint: "/0x", pattern: `WARNING: (?:CPU: \d+ PID: \d+ )?at \S+/0x`, do: giveReason, crash: "warning"},
		{hint: "BUG: K", pattern: `BUG: K(?:[ACM]SAN|FENCE): (?<crash>(?:invalid|memory) \w+|[\w-]+)`, do: giveReason},
		{hint: "UBSAN: ", pattern: `UBSAN: (?<crash>[\w-]+(?: behaviour)?) in ` + place + `$`, do: giveReason},
		{hint: "kernel BUG at ", pattern: `kernel BUG at ` + place + `!`, do: giveReason, crash: "oops"},
		{hint: "BUG: |Unable to handle kernel|SError |Insufficient stack|LOCKUP|Not tainted|Tainted: ", do: giveReason, crash: "oops",
			pattern: start + `(?<title>(?:` + bug + `|` + fault + `).*)`},
		{hint: " [#|s[#|d[#", pattern: start + `(?<title>` + trap + `.*)`, do: countOops, crash: "oops"},
		{hint: "BUG: |G: possible |O: possible |nconsistent lock|lock order d|G: bad unlock|G: held lock|RCU usage|G: lock held|locks held!|non-static key",
			pattern: `(?<title>` + lockdep + `.*?)(?: \])?$`, do: giveReason, crash: "lockdep"},
		{hint: ": task ", pattern: `INFO: task .+:\d+ blocked .*for more than \d+ seconds`, do: giveReason, crash: "hung-task"},
		{hint: "O: rcu_", pattern: `INFO: rcu_\w+ (?:self-)?detected (?:expedited )?stall`, do: giveReason, crash: "rcu-stall"},
		{hint: "unreferenced object 0x", pattern: `unreferenced object 0x\w+ \(size \d+\):`, do: giveReason, crash: "leak"},
		{hint: "of memory: Kill", pattern: `(?:Out|Memory cgroup out) of memory: Kill`, do: inOrder(giveReason, endReport), crash: "out-of-memory"},

		{hint: "---[ end ", pattern: `---\[ end (?:trace|Kernel panic)`, do: endDump},
		{hint: panicked, pattern: panicked + `(?:` + afterAny + `)`, do: panicAfter(""), crash: "panic"},
		{hint: panicked, pattern: panicked + `(?:Attempted to kill |Aiee, killing )`, do: panicAfter("oops"), crash: "panic"},
		{hint: panicked, pattern: panicked, do: giveReason, crash: "panic"},

		// These stacks were asked for, or come ahead of the line that tells of the victim.
		{hint: "sysrq: |SysRq : ", pattern: `(?:sysrq:|SysRq :) Show (?:Blocked )?State`, do: inOrder(headBackground, startDump)},
		{hint: "sysrq: |SysRq : ", pattern: `(?:sysrq:|SysRq :) Show (?:backtrace|Regs)`, do: headBackground},
		{hint: "<stack trace>", pattern: `\S.*: <stack trace>$`, do: inOrder(headBackground, startDump)},
		{hint: " oom-killer: ", pattern: `\S.* invoked oom-killer: `, do: headBackground},
	}
}

// kernelDumps are the lines between a heading and its stacks.
func kernelDumps() []rule {
	const (
		taintHint = "Not tainted|Tainted: "
		// Red Hat adds dashes to the flags, and PowerPC and old kernels on arm put the release in parentheses.
		taint = `(?:Not tainted +|Tainted: [A-Za-z -]+)\(?{release}(?:.* (?<buildid>[0-9a-f]{40})$)?`
	)
	return []rule{
		{hint: "Linux version ", pattern: `Linux version {release} \(`, do: giveRelease},
		// A hung task's has no CPU.
		{hint: taintHint, pattern: `(?:(?:CPU|Pid): \d+\b.* |^ +)` + taint, do: inOrder(startDump, giveRelease)},
		{hint: taintHint, pattern: taint, do: giveRelease},
		{hint: taintHint, pattern: `{release} #\d+ (?:Not tainted|Tainted: )`, do: giveRelease},
		{hint: "NMI backtrace for|: stopping", pattern: `NMI backtrace for cpu \d+|\bCPU\d+: stopping$`, do: announceDump},
		// KFENCE's first stack starts at the faulting instruction.
		{hint: "kfence-#|d read at 0x|d write at 0x", do: markTrampoline,
			pattern: `(?:Out-of-bounds|Use-after-free|Invalid) (?:read|write|access) at 0x\S+(?: \(.*kfence-#\d+\))?:$`},
	}
}

// countOops is for the line that every oops has, under its heading or as its heading.
func countOops(m *match) { m.yieldHeading(Oops) }

// panicAfter is for a panic that can follow from a kind of crash, or with "" from any.
func panicAfter(crash string) action {
	return func(m *match) { m.yieldHeading(Sequel).Name = crash }
}

func startDump(m *match) { m.yield(DumpStart) }

func announceDump(m *match) { m.yieldHeading(NextDump) }

func endDump(m *match) { m.yield(DumpEnd) }

func giveRelease(m *match) {
	m.yield(Release).Name = m.interned(fRelease)
	if m.has(fBuildID) {
		e := m.yield(Module)
		e.Name = m.rule.dialect.object
		e.Mapping = &model.Mapping{Object: e.Name, BuildID: m.buildID()}
	}
}
