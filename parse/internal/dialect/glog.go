package dialect

import "btfilt/parse/internal/model"

// glog names an object only where it has no symbol:
//
//	PC: @           0x401246 (unknown)
//	    @     0x7fc51456c140  cart::give_up()
//	    @     0x7fc51456c166 (/srv/libcart.so+0x1165)
//
// Abseil, from which it descends, has a column for the frame's size.
func glog() *Dialect {
	// In a disassembly of ARM code, "@ 0x100e4 <poke+0x14>" is a comment.
	const name = `\((?<object>[^()]*/[^()]*)\+0x{elf}\)|(?<symbol>[^\s<(].*|<.*::.*[^>]|\([^0-9].*)`
	const line = `@ +0x{address} +(?:(?<size>\d+|\(unknown\))  )?(?:` + name + `)$`
	// Built without a symbolizer, it prints only an address, in 18 columns.
	const alone = `(?:^|  )@ {3,}0x(?<address>[0-9a-f]{5,14})$`
	return &Dialect{Name: "glog", rules: []rule{
		{hint: "PC: @ ", pattern: `PC: ` + line, do: inOrder(expectFaultFrame, addGlogFrame)},
		{hint: "   @ ", pattern: `   ` + line, do: addGlogFrame},
		{hint: "@  |@ 0x", pattern: `^\s*` + line, do: addGlogFrame},
		{hint: "   @ ", pattern: alone},
		{hint: "*** Aborted at ", pattern: `\*\*\* Aborted at \d+`, do: giveSignal},
		{hint: "*** SIG", pattern: `\*\*\* (?<title>{crash} (?:\(@\w+\) )?received)(?: by PID {pid})?`, do: giveSignal},
	}}
}

func addGlogFrame(m *match) {
	e := m.yieldFrame(Frame)
	// Since 0.5 it looks up one less than the address, and prints that offset.
	if f := &e.Frame; m.has(fELF) && (uint64(f.Address)-uint64(f.Offset))%4096 == 1 {
		f.Offset++
	}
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
