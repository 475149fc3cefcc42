package parse

// glog names no object:
//
//	PC: @           0x401246 (unknown)
//	    @     0x7fc51456c140  cart::give_up()
//
// Abseil, from which it descends, has a column for the frame's size.
func glog() *dialect {
	const line = `@ +0x{address} +(?:(?<size>\d+|\(unknown\))  )?(?<symbol>\S.*)$`
	return &dialect{name: "glog", rules: []rule{
		{hint: "PC: @ ", pattern: `PC: ` + line, do: leadFrame},
		{hint: "   @ ", pattern: `   ` + line, do: glogFrame},
		{hint: "@  |@ 0x", pattern: `^\s*` + line, do: glogFrame},
		{hint: "*** Aborted at ", pattern: `\*\*\* Aborted at \d+`, do: signal},
		{hint: "*** SIG", pattern: `\*\*\* (?<title>{crash} (?:\(@\w+\) )?received)(?: by PID {pid})?`, do: signal},
	}}
}

func glogFrame(s *stream, m *match) {
	if d := s.add(m, s.frameOf(m)); m.has(fSize) {
		d.Dialect = "abseil"
	}
}

// folly is like glog, without the 0x. Only its signal handler steps back:
//
//	@ 000055d0c1a2b3c4 (unknown)
func folly() *dialect {
	return &dialect{name: "folly", extends: "glog", position: ReturnOrAdjusted, rules: []rule{
		{hint: "@ 0000", pattern: `@ (?<address>[0-9a-f]{16})(?: +(?<symbol>.+))?$`},
		{pattern: `\s{16}` + place + `$`, do: placed},
		{hint: "*** Signal ", pattern: `\*\*\* (?<title>Signal \d+ \({crash}\))(?:.* by PID {pid})?`, do: signal},
	}}
}
