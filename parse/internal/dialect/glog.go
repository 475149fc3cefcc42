package dialect

import "btfilt/parse/internal/model"

// glog names no object:
//
//	PC: @           0x401246 (unknown)
//	    @     0x7fc51456c140  cart::give_up()
//
// Abseil, from which it descends, has a column for the frame's size.
func glog() *Dialect {
	const line = `@ +0x{address} +(?:(?<size>\d+|\(unknown\))  )?(?<symbol>\S.*)$`
	return &Dialect{Name: "glog", rules: []rule{
		{hint: "PC: @ ", pattern: `PC: ` + line, do: addFaultFrame},
		{hint: "   @ ", pattern: `   ` + line, do: addGlogFrame},
		{hint: "@  |@ 0x", pattern: `^\s*` + line, do: addGlogFrame},
		{hint: "*** Aborted at ", pattern: `\*\*\* Aborted at \d+`, do: giveSignal},
		{hint: "*** SIG", pattern: `\*\*\* (?<title>{crash} (?:\(@\w+\) )?received)(?: by PID {pid})?`, do: giveSignal},
	}}
}

func addGlogFrame(m *match) {
	e := m.yieldFrame(Frame)
	if m.has(fSize) {
		e.Name = "abseil"
	}
}

// folly is like glog, without the 0x. Only its signal handler steps back:
//
//	@ 000055d0c1a2b3c4 (unknown)
func folly() *Dialect {
	return &Dialect{Name: "folly", Extends: "glog", Position: model.ReturnOrAdjusted, rules: []rule{
		{hint: "@ 0000", pattern: `@ (?<address>[0-9a-f]{16})(?: +(?<symbol>.+))?$`},
		{pattern: `\s{16}` + place + `$`, do: giveSource},
		{hint: "*** Signal ", pattern: `\*\*\* (?<title>Signal \d+ \({crash}\))(?:.* by PID {pid})?`, do: giveSignal},
	}}
}
