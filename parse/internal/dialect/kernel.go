package dialect

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/model"
)

// kernel is Linux's own stacks. Each frame is a symbol, an offset and the symbol's
// size. One with no module is in vmlinux:
//
//	RIP: 0010:cart_poll+0x1a/0x40 [cart]
//	Call Trace:
//	 ? cart_read+0x2b/0x60 [cart]
//	 vfs_read+0x9d/0x190
func kernel() *Dialect {
	return &Dialect{
		Name: "kernel", Traits: model.Traits{Language: model.Kernel}, ManyStacks: true, object: "vmlinux",
		furniture: kernelFurniture(), rules: slices.Concat(kernelHeadings(), kernelDumps(), kernelFrames()),
	}
}

// kernelFrames are the lines that name a place in the code, the most particular first.
func kernelFrames() []rule {
	const (
		hint    = "/0x"
		start   = `(?:^|\s)`
		address = `\[<{address}>\] +`
		// syzkaller's reports have been given their source already.
		symbol = `(?<symbol>[\w.$]+)\+0x{symoffset}/0x{symsize}(?: ` + place + `)?(?: \[(?<object>[\w-]+)(?: {buildid})?\])?`
		// The program counter of x86, arm64 and RISC-V, arm and i386, MIPS and LoongArch, and PowerPC.
		counter = `(?:[RE]IP: +(?:\w{4}:)?(?:\[<\w+>\] +)*|e?pc : |(?:PC|EIP) is at |(?:epc *|ERA): {address} |NIP \[{address}\] )`
		// The link register of the same.
		link = `(?:(?:lr|ra) : |LR is at |ra *: {address} |LR \[{address}\] )`
		// Where a lock was taken, interrupts were turned off, or an object was allocated.
		remark = `(?:, at: |abled at \(\d+\): |allocated at |caller is |Preemption disabled at: ?)(?:` + address + `)?`
	)
	return []rule{
		{hint: hint, pattern: start + counter + symbol + `$`, do: addKernelFault},
		{hint: hint, pattern: `Krnl PSW ?: \w+ {address} \(` + symbol + `\)$`, do: addStatusWord},
		{hint: hint, pattern: start + link + symbol + `$`, do: addAside},
		{hint: hint, pattern: remark + symbol + `$`, do: addAside},
		// Old kernels on x86 give the faulting instruction before and after the dump too.
		{hint: hint, pattern: start + `(?:IP: |RIP +)(?:` + address + `)?` + symbol + `$`, do: quoteFrame},
		{hint: hint, pattern: address + symbol + `$`, above: `Last Breaking-Event-Address:$`, do: quoteFrame},
		{hint: hint, pattern: address + symbol + `$`, above: `Preemption disabled at:$`, do: addAside},

		// PowerPC and arm64 mark where an interrupt struck. The former's link register may be stale there.
		{hint: hint, pattern: `--- (?:interrupt|Exception): \w+ at ` + symbol + `$`, do: addExactFrame},
		{hint: hint, pattern: start + symbol + ` \(P[FK]*\)$`, do: addExactFrame},
		{hint: hint, pattern: `(?<doubt>LR) = ` + symbol + `$`},
		// s390 puts a guess in parentheses, and older kernels on arm every caller.
		{hint: hint, pattern: `(?<doubt>\()` + address + symbol + `\)$`},
		{hint: hint, pattern: ` from ` + address + `\(` + symbol + `\)$`},
		{hint: hint, pattern: start + `\[<0>\] ` + symbol + `$`, do: addTaskFrame},
		// PowerPC has a stack pointer before the address, and ftrace can have the address last.
		{hint: hint, pattern: start + `(?:` + address + `|\[\w+\] \[{address}\] )?(?:{doubt} )?(?::(?<object>\w+):)?` + symbol +
			`(?: \((?:[A-Z]{1,3}|(?<doubt>unreliable))\)| <{address}>)?$`},
		{hint: " [inline]", pattern: `^ +(?<symbol>[\w.$]+) ` + place + ` \[inline\]$`},
	}
}

// addKernelFault is for the program counter in a dump of registers.
func addKernelFault(m *match) {
	m.yield(Registers)
	addFaultFrame(m)
}

// addStatusWord is for s390, whose counter has moved past the trap that WARN and
// BUG set. It is then like a return address, and the stack has it again.
func addStatusWord(m *match) {
	const reach = 8
	isTrap := func(line []byte) bool {
		return bytes.Contains(line, []byte("WARNING: ")) || bytes.Contains(line, []byte("kernel BUG at "))
	}
	if slices.ContainsFunc(m.linesAbove(reach), isTrap) {
		addAside(m)
		return
	}
	addKernelFault(m)
}

func addAside(m *match) { m.yieldFrame(Aside) }

// addTaskFrame is for /proc/PID/stack. Nothing stands between those of several
// tasks, but each ends in the code that enters the kernel.
func addTaskFrame(m *match) {
	above := m.reader.transcript.LineAbove(m.line.Speaker)
	isAbove := func(entry string) bool { return bytes.Contains(above, []byte("] "+entry)) }
	entries := []string{"ret_from_fork", "entry_SYSCALL_64", "el0t_64_sync+", "el0_sync+"}
	if slices.ContainsFunc(entries, isAbove) && !bytes.HasPrefix(m.bytes(fSymbol), []byte("ret_from_fork")) {
		endStack(m)
	}
	addFrame(m)
}

// kernelFurniture matches what stands around any stack, and says nothing of its cause.
func kernelFurniture() *lazyPattern {
	const (
		labels    = `CPU|Pid|Tainted|Hardware name|Workqueue|Modules linked in|Code|Stack|Krnl \w+ ?|Kernel Offset|pstate|Flags|Sched_ext`
		registers = `[A-Za-z]{1,5}\d{0,2} {0,2}: +(?:0x)?[0-9a-f]{4,}(?:[: (]|$)`
		markers   = `</?[A-Z#]+>|-+\[ (?:end|cut here)|Call [Tt]race:|(?:\? |\[<\w+>\] )0x[0-9a-f]+$`
	)
	return lazy(`^\s*(?:(?:` + labels + `):|` + registers + `|` + markers + `)`)
}
