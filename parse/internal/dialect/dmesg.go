package dialect

import "btfilt/parse/internal/model"

// dmesg is the kernel's line about a fault in a program. Older kernels leave
// out the file offset:
//
//	shop[812]: segfault at 0 ip 00007f52aaa9c754 sp 00007fffd0ce0d40 error 6 in libcart.so[754,7f52aaa9c000+1000]
func dmesg() *Dialect {
	const fault = `(?:\[{pid}\]:? )?(?<title>\b(?:trap )?(?<crash>segfault|general protection|invalid opcode|divide error|int3|stack segment).*?) ip[ :]{address} ` +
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
