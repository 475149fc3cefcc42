package dialect

import "btfilt/parse/internal/model"

// esp32 pairs each address with a stack pointer:
//
//	Backtrace: 0x400d1a2b:0x3ffb1f40 0x400d1b3c:0x3ffb1f60 |<-CORRUPTED
func esp32() *Dialect {
	return &Dialect{Name: "esp32", Position: model.Adjusted, rules: []rule{
		{hint: "Backtrace:", pattern: `Backtrace: ?(?<list>0x\w{8}:0x\w{8}.*)`, each: `0x(?<address>[0-9a-fA-F]{8}):0x[0-9a-fA-F]{8}`},
		{hint: "Guru Meditation", pattern: `Guru Meditation Error: .*panic'ed \((?<crash>[^)]+)\)`, do: giveReason},
	}}
}
