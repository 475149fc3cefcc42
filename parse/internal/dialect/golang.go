package dialect

import (
	"bytes"

	"btfilt/parse/internal/model"
)

// golang is Go's runtime. It resolves its own frames, but not those in C:
//
//	PC=0x48b411 m=0 sigcode=1 addr=0x0
//	non-Go function at pc=0x48b411
//	main.run(0x1)
//		/src/main.go:17 +0x3a
//
// A cgo traceback hook is meant to step its addresses back, but not all do.
func golang() *Dialect {
	// Compilers say "fatal error: " too, so the runtime's are known by their words.
	const fatal = `all goroutines|no goroutines|concurrent map|unexpected signal|sync: |checkptr: |go of nil func|thread exhaustion|` +
		`found (?:bad pointer|pointer to free)|invalid pointer found|unknown caller pc|cannot allocate memory`
	return &Dialect{Name: "go", Traits: model.Traits{Language: model.Go}, Position: model.ReturnOrAdjusted, ManyStacks: true, rules: []rule{
		{hint: "PC=0x", pattern: `\bPC=0x{address} m=`, do: addFaultFrame},
		{hint: "Exception 0x", pattern: `(?:^|\s)(?<title>Exception 0x` + hexCode + `) 0x\w+ 0x\w+ 0x\w+$`, do: giveSignal, crash: otherException},
		{hint: "PC=0x", pattern: `\bPC=0x{address}$`, above: `Exception 0x`, do: addFaultFrame},
		{hint: "[signal SIG|[signal 0x", pattern: `\[signal (?:SIG|0x).* pc=0x{address}\]`, above: `fatal error: unexpected signal`, do: addFaultFrame},
		{hint: "non-Go function at", pattern: `non-Go function at pc=0x{address}`},
		{hint: "pc=0x", pattern: `\spc=0x{address}$`, above: `(?:non-Go function|^(?<symbol>[\w:.]+))$`},
		{hint: "goroutine ", pattern: `goroutine \d+ (?:gp=.* )?\[.*\]:$`, do: announceGoroutine},
		{pattern: `\s(?<file>(?:` + drive + `[^:]*|\S+)\.\w+):{line}(?: \+0x` + hex + `)?(?: fp=.*)?$`, above: `(?:^|\s)(?<symbol>\S+)\([^()]*\)$`},
		{hint: "WARNING: DATA RACE", pattern: `WARNING: (?<title>DATA RACE)$`, do: giveReason, crash: "data-race"},
		{hint: " by goroutine | by main goroutine|) created at:", pattern: `(?: at 0x\w+ by (?:main goroutine|goroutine \d+)|Goroutine \d+ \(\w+\) created at):$`, do: announceStack},
		{hint: "panic: test timed", pattern: `panic: test timed out`, do: giveReason, crash: "timeout"},
		{hint: "panic: ", pattern: `^panic: `, do: giveReason, crash: "panic", advice: "GOTRACEBACK=single"},
		// Each goroutine that is caught at the map says so.
		{hint: "fatal error: concurrent", pattern: `fatal error: concurrent map`, above: `fatal error: concurrent map`, do: ignore},
		{hint: "fatal error: ", do: giveReason, crash: "fatal-error",
			pattern: `(?:^|\s)(?<title>fatal error: (?:runtime: )?(?:(?<crash>out of memory|stack overflow)$|(?:` + fatal + `).*|fault$))`},
		{hint: "SIGSEGV: |SIGABRT: |SIGBUS: |SIGILL: |SIGFPE: |SIGTRAP: ", pattern: `(?:^|\s)(?<title>{crash}: (?:segmentation violation|abort|bus error|illegal instruction|floating-point exception|trace trap))$`, do: giveSignal},
	}}
}

// announceGoroutine is for the line that heads a stack. Behind an unknown
// prefix, only this shows that "panic: " was more than a word.
func announceGoroutine(m *match) {
	prefix := int(m.whole.Start)
	if prefix > 0 && bytes.HasSuffix(m.text, []byte("[running]:")) {
		for _, line := range m.linesAbove(4) {
			if bytes.Index(line, []byte("panic: ")) == prefix {
				m.yield(ImpliedReason).Heading = &Heading{Crash: "panic", Title: Title(line[prefix:])}
				return
			}
		}
	}
	announceStack(m)
}
