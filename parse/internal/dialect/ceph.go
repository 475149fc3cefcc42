package dialect

// ceph rewrites glibc's lines, and loses the object of C++ functions:
//
//	4: (Cart::add(int)+0x1a9) [0x55711453ef0b]
//	5: (()+0x8c8266) [0x55711453f0d4]
//	6: main()
func ceph() *Dialect {
	return &Dialect{Name: "ceph", Extends: "glibc", rules: []rule{
		{hint: ") [0x", pattern: `(?:^\s*|\b{index}: )\((?:\(\)\+0x{elf}|(?<symbol>\D.*?)\+(?:0x)?{symoffset})\) \[0x{address}\]`},
		{pattern: `(?:^|\s){index}: (?<symbol>\w+)\(\)$`},
		{hint: "Caught signal (", pattern: `Caught signal \((?<crash>[\w ]+)\)`, do: giveSignal},
	}}
}
