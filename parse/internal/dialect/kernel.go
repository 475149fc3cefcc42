package dialect

import "btfilt/parse/internal/model"

// dmesg is the kernel's line about a fault in a program. Older kernels leave
// out the file offset:
//
//	shop[812]: segfault at 0 ip 00007f52aaa9c754 sp 00007fffd0ce0d40 error 6 in libcart.so[754,7f52aaa9c000+1000]
func dmesg() *Dialect {
	const fault = `(?<title>\b(?:trap )?(?<crash>segfault|general protection|invalid opcode|divide error|int3|stack segment).*?) ip[ :]{address} ` +
		`.* in {object}\[(?:{fileoffset},)?{start}\+{size}\]`
	return &Dialect{Name: "dmesg", Position: model.Exact, rules: []rule{
		{hint: " ip 0| ip:|segfault at ", pattern: fault, do: reportFault},
	}}
}

// reportFault is for a line that is a whole report.
func reportFault(m *match) {
	giveReason(m)
	e := m.yieldFrame(Frame)
	if !m.has(fFileOffset) {
		e.Mapping = m.mapping(model.SegmentRelative)
	}
	endReport(m)
}

// kernel is an oops. A frame with no module is in vmlinux:
//
//	RIP: 0010:cart_poll+0x1a/0x40 [cart]
//	 ? cart_read+0x2b/0x60 [cart]
func kernel() *Dialect {
	const symbol = `(?<symbol>[\w.]+)\+0x{symoffset}/0x{symsize}(?: \[(?<object>[\w-]+)(?: {buildid})?\])?(?: \([A-Z]\))?$`
	const oops = `(?:^|\s)(?<title>(?:BUG: (?:kernel NULL|unable to handle|KASAN: |soft lockup - |sleeping function called|scheduling while atomic: )|` +
		`kernel BUG at \S+:\d+!|Unable to handle kernel .* at virtual address).*)`
	return &Dialect{Name: "kernel", object: "vmlinux", rules: []rule{
		{hint: "/0x", pattern: `(?:[RE]IP:? +(?:\w+:)?(?:\[<\w+>\] +)*|pc : |PC is at )` + symbol, do: addFaultFrame},
		{hint: "/0x", pattern: `WARNING: CPU: .* at ` + place + ` `, do: giveReason, crash: "warning"},
		{hint: "/0x", pattern: `(?:^|\s)(?:\[<{address}>\] )?(?:{doubt} )?` + symbol},
		{hint: "BUG: |kernel BUG at |Unable to handle kernel", pattern: oops, do: giveReason, crash: "oops"},
		{hint: "Out of memory: Kill", pattern: `Out of memory: Kill`, do: giveReason, crash: "out-of-memory"},
	}}
}
