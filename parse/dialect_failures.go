package parse

// failures are headings that many programs print, whatever prints their stack.
func failures() *dialect {
	const (
		died   = `(?<crash>Segmentation fault|Aborted|Bus error|Illegal instruction|Floating point exception)`
		advice = "gdb -batch -ex run -ex bt --args PROGRAM"
		ctest  = `Test +#\d+: {symbol} \.*`
		// What glibc's allocator says before it aborts.
		heap = `(?:free|malloc|realloc|munmap_chunk|malloc_consolidate)\(\): (?:invalid|double free|corrupted|unaligned) [a-z][\w ()>-]*|` +
			`double free or corruption \(\S+\)|corrupted (?:size vs\. prev_size|double-linked list)[\w ()]*`
	)
	return &dialect{name: "failure", rules: []rule{
		{hint: ": Assertion ", pattern: `(?:^|\s)` + place + `: .*?(?<title>Assertion .* failed)`, do: cause, crash: "assertion", advice: advice},
		{hint: "Check failed: ", pattern: `(?:\s{file}:{line}\] )?(?<title>Check failed: .*)`, do: cause, crash: "assertion"},
		{hint: "terminate called ", pattern: `terminate called (?:after throwing|without an active).*`, do: cause, crash: "exception", advice: advice},
		{hint: "terminating due to uncaught", pattern: `terminating due to uncaught exception.*`, do: cause, crash: "exception", advice: advice},
		{hint: "what():", pattern: `what\(\): +{title}`, do: detail},
		{hint: " detected ***", pattern: `\*\*\* (?<title>(?<crash>stack smashing|buffer overflow) detected) \*\*\*`, do: cause, advice: advice},
		{hint: "(): invalid|(): unaligned|double free |corrupted ", pattern: `(?:^|\s)(?<title>` + heap + `)$`, do: cause,
			crash: "heap-corruption", advice: advice},

		{hint: "***Exception: ", do: verdict, advice: advice, pattern: ctest +
			`(?:(?:Subprocess |Child )?(?<crash>aborted|Bus error)\*\*\*Exception:|\*\*\*Exception: (?<crash>SegFault|Numerical|Illegal))`},
		{hint: "***Failed", pattern: ctest + `\*\*\*Failed`, do: verdict},
		{hint: "***Timeout", pattern: ctest + `\*\*\*Timeout`, do: testTimedOut, crash: "timeout"},
		{hint: "  Start ", pattern: `  Start +\d+: \S+$`, do: nextTest},

		{hint: "Segmentation fault|(core dumped)|Aborted  |Bus error|Illegal instruction|Floating point exception", do: echo, advice: advice,
			pattern: `(?:^|: +\d+ |\] )(?<title>` + died + `)(?: +\(core dumped\)|$|  )`},
		{hint: "acktrace|tack trace", pattern: `(?:[Bb]acktrace|[Ss]tack trace)[^:]{0,30}:[ =]*$`, do: announce},
	}}
}

// echo is for a shell's remark that a program has died. It counts only if the
// program said nothing itself.
func echo(s *stream, m *match) {
	if !s.report.explains(crashOf(m), s.now) {
		cause(s, m)
	}
	s.report.echoed = true
}

// verdict is for ctest's line about a failed test, which stands after the
// test's output with -V, and before it with --output-on-failure. A report in
// that output takes its place.
func verdict(s *stream, m *match) {
	if r := &s.report; !r.judged && r.explains(crashOf(m), s.now) {
		r.judged, r.echoed = true, true
		return
	}
	nextTest(s, m)
	if m.has(fCrash) {
		cause(s, m)
		s.retitle(m.string(fSymbol) + ": " + s.report.crash)
	} else {
		s.startReport(m.rule.dialect)
	}
	s.report.judged, s.report.echoed, s.report.inOutput, s.report.provisional = true, true, true, m.has(fCrash)
}

func testTimedOut(s *stream, m *match) {
	nextTest(s, m)
	cause(s, m)
	s.retitle(m.string(fSymbol) + ": timeout")
	s.report.judged, s.report.echoed, s.report.inOutput = true, true, true
}

// nextTest is for a line that ends the output of a test.
func nextTest(s *stream, _ *match) { s.report.inOutput, s.report.provisional = false, false }
