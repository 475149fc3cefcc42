package dialect

import "btfilt/parse/internal/model"

// swift marks return addresses. Their offset is that of the byte before them:
//
//	0      0x000055d0c1a0112f poke() + 6 in shop
//	1 [ra] 0x000055d0c1a0121a add() + 73 in shop
func swift() *Dialect {
	const (
		marks = `(?<type>(?: +\[\w+\])*) +`
		frame = `(?:^|\s){index}` + marks + `0x(?<address>[0-9a-f]{16}) {symbol}(?: \+ {decoffset})? in (?<object>\S+)(?: at ` + place + `)?$`
	)
	return &Dialect{Name: "swift", ManyStacks: true, rules: []rule{
		{hint: ": Backtracing from", pattern: `\*\*\* (?<title>Signal (?<crash>\d+)): Backtracing from`, do: giveSignal},
		{hint: "*** Program crashed: ", pattern: `\*\*\* Program crashed: (?<title>.*) \*\*\*`, do: extendTitle},
		{hint: " 0x0000", pattern: frame, do: addSwiftFrame},
		{pattern: `Thread \d+(?: ".*")? crashed:$`, do: announceStack},
		{pattern: `Thread \d+(?: ".*")?:$`, do: announceBystander},
	}}
}

func addSwiftFrame(m *match) {
	f := &m.yieldFrame(Frame).Frame
	switch {
	case !m.holds(fType, "[ra]") && (m.int(fIndex) == 0 || m.holds(fType, "[async]")):
		f.Position = model.Exact
	case m.holds(fType, "[ra]") && f.HasSymbolOffset:
		f.SymbolOffset++
	}
}
