package parse

// golang is Go's runtime. It resolves its own frames, but not those in C:
//
//	PC=0x48b411 m=0 sigcode=1 addr=0x0
//	non-Go function at pc=0x48b411
//	main.run(0x1)
//		/src/main.go:17 +0x3a
func golang() *dialect {
	return &dialect{name: "go", manyStacks: true, rules: []rule{
		{hint: "PC=0x", pattern: `\bPC=0x{address} m=`, do: leadFrame},
		{hint: "non-Go function at", pattern: `non-Go function at pc=0x{address}`},
		{hint: "pc=0x", pattern: `\spc=0x{address}$`, above: `(?:non-Go function|^(?<symbol>[\w:.]+))$`},
		{hint: "goroutine ", pattern: `goroutine \d+ (?:gp=.* )?\[.*\]:$`, do: another},
		{pattern: `\s(?<file>\S+\.\w+):{line}(?: \+0x` + hex + `)?(?: fp=.*)?$`, above: `(?:^|\s)(?<symbol>\S+)\([^()]*\)$`},
		{hint: "panic: test timed", pattern: `panic: test timed out`, do: cause, crash: "timeout"},
		{hint: "panic: ", pattern: `^panic: `, do: cause, crash: "panic", advice: "GOTRACEBACK=single"},
		{hint: "fatal error: ", do: cause, crash: "fatal-error",
			pattern: `^fatal error: (?:runtime: )?(?:(?<crash>out of memory|stack overflow)|all goroutines|concurrent map|unexpected signal|fault$|sync: )`},
		{hint: "SIGSEGV: |SIGABRT: |SIGBUS: |SIGILL: |SIGFPE: ", pattern: `^{crash}: [a-z -]+$`, do: signal},
	}}
}
