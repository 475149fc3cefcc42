package dialect

// ctest prints no stacks, but says how each test ended. With -V, a test's output
// comes before that verdict, behind its number; with --output-on-failure, after it.
//
//	2: Test command: /src/build/cart
//	2: cart: cart.cc:13: int total(): Assertion `n > 0' failed.
//	1/5 Test #2: cart .........Subprocess aborted***Exception:   0.01 sec
func ctest() *Dialect {
	const test = `Test +#{index}: {symbol} \.*`
	return &Dialect{Name: "failure", rules: []rule{
		{hint: ": Test command: ", pattern: `^{index}: Test command: `, do: startTest},
		{hint: "  Start ", pattern: `  Start +\d+: \S+$`, do: endTestOutput},
		{hint: "***Exception: ", do: giveVerdict, advice: gdbAdvice, pattern: test +
			`(?:(?:Subprocess |Child )?(?<crash>aborted|Bus error)\*\*\*Exception:|\*\*\*Exception: (?<crash>SegFault|Numerical|Illegal))`},
		{hint: "***Timeout", pattern: test + `\*\*\*Timeout`, do: timeOutTest, crash: "timeout"},
		{hint: "***Failed|***Skipped|***Not Run|***Exception: |.   Passed ", pattern: test + `(?:\w[\w ]*)?(?:\*\*\*|   Passed )`, do: giveVerdict},
	}}
}

// startTest makes a test's number a prefix. Other lines start alike, such as
// Node's frames, so it is one only while the test runs.
func startTest(m *match) { m.yield(TestStart).Name = m.string(fIndex) }

// giveVerdict is for the line that says how a test ended.
func giveVerdict(m *match) { m.yieldVerdict(Verdict) }

// timeOutTest is for the verdict on a test that the runner had to stop.
func timeOutTest(m *match) { m.yieldVerdict(Timeout) }

func (m *match) yieldVerdict(kind Kind) {
	e := m.yieldHeading(kind)
	e.Name = m.string(fIndex)
	e.Heading.Title = Title([]byte(m.string(fSymbol) + ": " + e.Heading.Crash))
}

// endTestOutput is for a line that ends what --output-on-failure shows of a test.
func endTestOutput(m *match) { m.yield(TestOutputEnd) }
