package parse

// hotspot is the JVM's hs_err file. C and V frames are native:
//
//	C  [libcart.so+0x116f]  cart::checkout(int*, int)+0x9
func hotspot() *dialect {
	const native = `[CV]  (?:\[{object}\+0x{base}\](?:  {symbol}\+0x{symoffset})?(?: +\(` + place + `\))?|0x{address})$`
	return &dialect{name: "hotspot", firstExact: true, mapFollows: true, rules: []rule{
		{hint: "C  [|V  [|C  0x", pattern: `# ` + native, above: `Problematic frame:$`, do: excerpt},
		{hint: "C  [|V  [|C  0x", pattern: `\b` + native},
		{pattern: `(?:^|\s)(?:j  \S+\(|J \d+|v  ~)`, do: javaFrame},
		{hint: "Native frames: ", pattern: `Native frames: `, do: cue},
		{hint: ") at pc=0x", pattern: `(?<title>{crash} \(0x\w+\) at pc=\w+), pid={pid}`, do: signal},
	}}
}

// javaFrame keeps a trace going. If it comes first, no native frame is exact.
func javaFrame(s *stream, _ *match) {
	if d := s.draft; d != nil && !d.closed && d.count > 0 {
		d.heard = s.now
	} else {
		s.next = upcoming{caller: true, said: s.now}
	}
}
