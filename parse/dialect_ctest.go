package parse

import "bytes"

// ctest prints no stacks, but says how each test ended. With -V, a test's output
// comes before that verdict, behind its number; with --output-on-failure, after it.
//
//	2: Test command: /src/build/cart
//	2: cart: cart.cc:13: int total(): Assertion `n > 0' failed.
//	1/5 Test #2: cart .........Subprocess aborted***Exception:   0.01 sec
func ctest() *dialect {
	const test = `Test +#{index}: {symbol} \.*`
	return &dialect{name: "failure", rules: []rule{
		{hint: ": Test command: ", pattern: `^{index}: Test command: `, do: testBegins},
		{hint: "  Start ", pattern: `  Start +\d+: \S+$`, do: endOfOutput},
		{hint: "***Exception: ", do: verdict, advice: gdbAdvice, pattern: test +
			`(?:(?:Subprocess |Child )?(?<crash>aborted|Bus error)\*\*\*Exception:|\*\*\*Exception: (?<crash>SegFault|Numerical|Illegal))`},
		{hint: "***Timeout", pattern: test + `\*\*\*Timeout`, do: timedOut, crash: "timeout"},
		{hint: "***Failed|***Skipped|***Not Run|***Exception: |.   Passed ", pattern: test + `(?:\w[\w ]*)?(?:\*\*\*|   Passed )`, do: verdict},
	}}
}

// testBegins makes a test's number a prefix. Other lines start alike, such as
// Node's frames, so it is one only while the test runs.
func testBegins(s *stream, m *match) {
	if len(s.running) < maxStreams {
		s.running[string(nested(s.speaker, m.bytes(fIndex)))] = true
	}
}

// withoutTestNumber removes the prefix of a running test, and those inside it.
func (f *finder) withoutTestNumber(b body) body {
	width := len(b.text) - len(bytes.TrimLeft(b.text, digits))
	rest, isNumbered := bytes.CutPrefix(b.text[width:], []byte(":"))
	if width == 0 || !isNumbered || len(rest) > 0 && rest[0] != ' ' {
		return b
	}
	test := nested(b.speaker, b.text[:width])
	if !f.running[string(test)] {
		return b
	}
	rest = bytes.TrimPrefix(rest, []byte(" "))
	return f.withoutPrefixes(body{origin{speaker: test}, rest, b.start + len(b.text) - len(rest)})
}

// endTest reports whether the output of the test that m judges has been seen,
// and whether it told of a crash.
func (s *stream) endTest(m *match) (seen, crashed bool) {
	endOfOutput(s, m)
	test := string(nested(s.speaker, m.bytes(fIndex)))
	output, seen := s.streams[test], s.running[test]
	delete(s.running, test)
	if output != nil {
		output.endTrace()
		delete(s.streams, test)
	}
	return seen, output != nil && (output.crashed || output.report.crash != "")
}

// verdict counts a test that died as a crash, unless its output has a report.
func verdict(s *stream, m *match) {
	seen, crashed := s.endTest(m)
	if m.has(fCrash) && !crashed {
		cause(s, m)
		s.retitle(m.string(fSymbol) + ": " + s.report.crash)
		s.report.provisional = !seen
	} else {
		s.startReport(m.rule.dialect)
	}
	s.report.echoed = true
}

func timedOut(s *stream, m *match) {
	s.endTest(m)
	cause(s, m)
	s.retitle(m.string(fSymbol) + ": timeout")
	s.report.echoed = true
}

// endOfOutput is for a line that ends what --output-on-failure shows of a test.
func endOfOutput(s *stream, _ *match) { s.report.provisional = false }
