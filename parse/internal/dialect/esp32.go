package dialect

import "btfilt/parse/internal/model"

// esp32 pairs each address with a stack pointer:
//
//	PC      : 0x400d1a2e  PS      : 0x00060330  A0      : 0x800d1b3f
//	Backtrace: 0x400d1a2b:0x3ffb1f40 0x400d1b3c:0x3ffb1f60 |<-CORRUPTED
//
// Recent releases take 3 from the first address too. The register dump shows whether this one did.
func esp32() *Dialect {
	return &Dialect{Name: "esp32", Traits: model.Traits{FaultStep: 3}, Position: model.Adjusted, rules: []rule{
		{hint: "PC      : 0x", pattern: `\bPC +: 0x{address} +PS +: .*`, do: addFaultFrame},
		{hint: "Backtrace:", pattern: `Backtrace: ?(?<list>0x\w{8}:0x\w{8}.*)`, each: `0x(?<address>[0-9a-fA-F]{8}):0x[0-9a-fA-F]{8}`,
			do: inOrder(addFrames, endStack)},
		{hint: "Guru Meditation", pattern: `Guru Meditation Error: .*panic'ed \((?<crash>[^)]+)\)`, do: giveReason},
	}}
}
