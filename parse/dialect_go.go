package parse

import "bytes"

// golang is Go's runtime. It resolves its own frames, but not those in C:
//
//	PC=0x48b411 m=0 sigcode=1 addr=0x0
//	non-Go function at pc=0x48b411
//	main.run(0x1)
//		/src/main.go:17 +0x3a
func golang() *dialect {
	return &dialect{name: "go", traits: Traits{Language: Go}, manyStacks: true, rules: []rule{
		{hint: "PC=0x", pattern: `\bPC=0x{address} m=`, do: leadFrame},
		{hint: "[signal SIG", pattern: `\[signal SIG.* pc=0x{address}\]`, above: `fatal error: unexpected signal`, do: leadFrame},
		{hint: "non-Go function at", pattern: `non-Go function at pc=0x{address}`},
		{hint: "pc=0x", pattern: `\spc=0x{address}$`, above: `(?:non-Go function|^(?<symbol>[\w:.]+))$`},
		{hint: "goroutine ", pattern: `goroutine \d+ (?:gp=.* )?\[.*\]:$`, do: goroutine},
		{pattern: `\s(?<file>\S+\.\w+):{line}(?: \+0x` + hex + `)?(?: fp=.*)?$`, above: `(?:^|\s)(?<symbol>\S+)\([^()]*\)$`},
		{hint: "WARNING: DATA RACE", pattern: `WARNING: (?<title>DATA RACE)$`, do: cause, crash: "data-race"},
		{hint: " by goroutine | by main goroutine|) created at:", pattern: `(?: at 0x\w+ by (?:main goroutine|goroutine \d+)|Goroutine \d+ \(\w+\) created at):$`, do: another},
		{hint: "panic: test timed", pattern: `panic: test timed out`, do: cause, crash: "timeout"},
		{hint: "panic: ", pattern: `^panic: `, do: cause, crash: "panic", advice: "GOTRACEBACK=single"},
		{hint: "fatal error: ", do: cause, crash: "fatal-error",
			pattern: `(?:^|\s)(?<title>fatal error: (?:runtime: )?(?:(?<crash>out of memory|stack overflow)$|(?:all goroutines|concurrent map|unexpected signal|sync: ).*|fault$))`},
		{hint: "SIGSEGV: |SIGABRT: |SIGBUS: |SIGILL: |SIGFPE: ", pattern: `(?:^|\s)(?<title>{crash}: (?:segmentation violation|abort|bus error|illegal instruction|floating-point exception))$`, do: signal},
	}}
}

// goroutine is for the line that heads a stack. Behind an unknown prefix, only
// this shows that "panic: " was more than a word.
func goroutine(s *stream, m *match) {
	if prefix := m.whole.Start; prefix > 0 && bytes.HasSuffix(m.text, []byte("[running]:")) && !s.report.within(2, s.now) {
		for _, line := range s.linesAbove(s.speaker, 0, 4) {
			if at := bytes.Index(line, []byte("panic: ")); at == int(prefix) {
				cause(s, m)
				s.report.crash = "panic"
				s.retitle(string(line[at:]))
				return
			}
		}
	}
	another(s, m)
}
