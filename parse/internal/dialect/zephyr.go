package dialect

import "btfilt/parse/internal/model"

// zephyrRegisters are the two frames that a fault's registers give. The link
// register is printed first, and is the caller if the function has called nothing:
//
//	r3/a4:  0x00000000 r12/ip:  0x00000000 r14/lr:  0x0800119f
//	Faulting instruction address (r15/pc): 0x0800118a
func zephyrRegisters() *Dialect {
	const word = `(?:0x)?(?<address>[0-9a-f]{8,16})`
	return &Dialect{Name: "zephyr", OutermostFirst: true, ManyStacks: true, rules: []rule{
		{hint: " FAULT *****", pattern: `\*\*\*\*\* (?<title>(?<crash>[A-Z]+ FAULT)) \*\*\*\*\*`, do: retellCrash},
		{hint: " mcause: ", pattern: ` (?<title>mcause: \d+, (?<crash>[A-Z][\w/ -]+))$`, do: giveReason},
		{hint: ">>> ZEPHYR FATAL ERROR", pattern: `>>> (?<title>ZEPHYR FATAL ERROR .*)`, do: retellCrash, crash: "fatal-error"},
		{hint: "r14/lr: ", pattern: `r14/lr: +` + word},
		{hint: "(r15/pc): ", pattern: `\(r15/pc\): ` + word, do: addExactFrame},
		{hint: "   ra: ", pattern: `   ra: ` + word + `$`, above: `\b[a-z]\w\d?: (?:0x)?[0-9a-f]{8,16}$`},
		{hint: "  mepc: ", pattern: `  mepc: ` + word + `$`, do: addExactFrame},
		{hint: "Halting system", pattern: `Halting system$`, do: endReport},
	}}
}

// zephyr is the stack that follows them on some processors:
//
//	1: sp: 3fc91e40 ra: 42001156 [cart_poll+0x1a]
func zephyr() *Dialect {
	const frame = `\s{index}: (?:[fs]p: (?:0x)?` + hex + ` +)?(?:ra|lr): (?:0x)?{address}(?: \[(?<symbol>[\w.]+)\+0x{symoffset}\])?$`
	return &Dialect{Name: "zephyr", ManyStacks: true, Position: model.ReturnAddress, rules: []rule{
		{hint: " ra: | lr: ", pattern: frame, do: addListedFrame},
	}}
}

// addListedFrame keeps a numbered stack apart from the registers before it.
func addListedFrame(m *match) {
	if m.int(fIndex) == 0 {
		endStack(m)
	}
	addFrame(m)
}

// esp32RISCV is the register dump of the ESP32-C3 and its kin, which print no stack:
//
//	MEPC    : 0x42001140  RA      : 0x42001156  SP      : 0x3fc91e40
func esp32RISCV() *Dialect {
	return &Dialect{Name: "esp32-riscv", FirstExact: true, rules: []rule{
		{hint: "MEPC    :", pattern: `(?<list>MEPC +: 0x` + hex + ` +RA +: 0x` + hex + `)`, each: `0x{address}`},
	}}
}
