package dialect

// llvm is the stack dump of clang and its kin. The first shape is close to a
// sanitizer's, but holds return addresses:
//
//	#2 0x00007fe9bc9e84b0 (/usr/lib/libLLVM.so.22.1+0x4de84b0)
//	5  libclang-cpp.so.22.1 0x00007fb81cc27e2c clang::Parser::Run() + 92
func llvm() *Dialect {
	const address = `0x(?<address>[0-9a-f]{16})`
	return &Dialect{Name: "llvm", Extends: "apple", rules: []rule{
		{hint: " 0x0000", pattern: `#{index} ` + address + ` (?:(?<symbol>.+) )?\((?<object>[^(]+)\+0x{elf}\)$`},
		{hint: " 0x0000", pattern: `#{index} ` + address + ` (?<symbol>[^i\s].*|i[^n].*|in\S.*) {file}:{line}:{column}$`},
		{hint: " 0x0000", pattern: `(?:^|\s){index} +(?<object>[\w.+-]+) +` + address + ` {symbol} \+ {decoffset}$`},
		{hint: " 0x0000", pattern: `^{index} +(?<object>[A-Za-z][\w.+-]*) +` + address + `$`},
		{pattern: `\s{index} +(?<object>[A-Za-z][\w.+-]*) +` + address + `$`},
		{hint: "Stack dump without", pattern: `Stack dump without symbol names`, do: ignore},
	}}
}
