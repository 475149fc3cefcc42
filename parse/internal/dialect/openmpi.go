package dialect

// openMPI numbers glibc's lines. Its signal handler starts at the trampoline:
//
//	[node4:00812] Signal: Segmentation fault (11)
//	[node4:00812] [ 1] /srv/libcart.so(+0x114a)[0x7f41e4ab114a]
func openMPI() *Dialect {
	return &Dialect{Name: "open-mpi", Extends: "glibc", rules: []rule{
		{hint: "Signal: ", pattern: `\b(?<title>Signal: [A-Z][\w :-]+ \((?<crash>` + fatalSignal + `)\))$`, do: giveSignal},
		{pattern: `\[ 1\] (?:{object}` + glibcParentheses + `|(?<object>\S+)\[0x{fixed}\])$`, do: inOrder(markTrampoline, addFrame)},
	}}
}

// dmlc, in XGBoost, MXNet and TVM, demangles glibc's lines in place:
//
//	[bt] (0) /srv/libcart.so(cart::add(int)+0x54) [0x7f41e4ab114a]
func dmlc() *Dialect {
	return &Dialect{Name: "dmlc", Extends: "glibc", rules: []rule{
		{hint: "[bt] (", pattern: `\[bt\] \({index}\) (?<object>[^(]+)\((?:\+0x{elf}|{symbol}\+(?:0x)?{symoffset})\)` + glibcAddress},
	}}
}

// postgreSQL prints glibc's lines, with its process title for the program's name.
func postgreSQL() *Dialect {
	const trap = `(?<title>TRAP: (?:failed Assert|FailedAssertion|BadArgument|BadState)\(".*?")\)?, File: "(?<file>[^"]+)", Line: {line}(?:, PID: {pid})?`
	return &Dialect{Name: "postgresql", Extends: "glibc", rules: []rule{
		{hint: "TRAP: ", pattern: trap, do: giveReason, crash: "assertion"},
	}}
}
