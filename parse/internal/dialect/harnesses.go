package dialect

import (
	"strings"

	"btfilt/parse/internal/roster"
)

// This file holds the test runners that start each test as a program.

// verdictAboveOutput is for a harness that shows a failed test's output below its verdict.
func verdictAboveOutput() action { return tell(roster.News{Step: roster.Verdict, OutputFollows: true}) }

func recapVerdict() action {
	return tell(roster.News{Step: roster.Verdict, Outcome: roster.Failed, IsRecap: true})
}

// ctest shows a test's output behind its number with -V, and below its verdict with
// --output-on-failure. LastTest.log has it between lines of its own.
//
//	2: Test command: /src/build/cart
//	2: cart: cart.cc:13: int total(): Assertion `n > 0' failed.
//	1/5 Test #2: cart .........Subprocess aborted***Exception:   0.01 sec
func ctest() *Dialect {
	const (
		test   = `Test +#{index}: {test} \.*`
		killed = `(?:Subprocess |Child )?(?<crash>aborted|killed|terminated|Bus error|SIG[A-Z]+)`
	)
	died := tell(roster.News{Step: roster.Verdict, Outcome: roster.Failed, Death: roster.Died, OutputFollows: true})
	return runnerDialect("ctest", harness,
		rule{hint: ": Test command: ", pattern: `^{index}: Test command: `, do: step(roster.PrefixedStart)},
		rule{hint: "  Start ", pattern: `  Start +\d+: \S`, do: step(roster.OutputEnd)},
		// On Windows, a line break can follow the code.
		rule{hint: "Exit code 0x", pattern: test + `Exit code 0x` + hexCode, do: died},
		rule{hint: "***Exception: ", do: died,
			pattern: test + `(?:` + killed + `\*\*\*Exception:|\*\*\*Exception: (?<crash>SegFault|Numerical|Illegal)|[\w ]*\*\*\*Exception:)`},
		rule{hint: "(Exit code 0x", pattern: `^\s*{index} - {test} \(Exit code 0x` + hexCode, do: recapVerdict()},
		rule{hint: "***Failed|***Skipped|***Not Run|***Timeout|.   Passed ", do: verdictAboveOutput(),
			pattern: test + `(?:\*\*\*|   )(?<verdict>Passed|Failed|Skipped|Not Run|Timeout)`},
		rule{hint: "% tests passed", pattern: `\d+% tests passed`, do: step(roster.RunEnd)},
		rule{hint: " (SEGFAULT)| (Subprocess | (Child aborted)| (ILLEGAL)| (NUMERICAL)| (Bus error)| (Timeout)", do: recapVerdict(),
			pattern: `^\s*{index} - {test} \((?:` + killed + `|(?<crash>SEGFAULT|ILLEGAL|NUMERICAL)|(?<verdict>Timeout))\)`},

		rule{hint: " Test: ", also: '/', pattern: `^{index}/\d+ Test: {test}$`, do: step(roster.Start)},
		rule{hint: "Test Passed.|Test Failed.", pattern: `^Test (?<verdict>Passed|Failed)\.$`, do: step(roster.Verdict)},
	)
}

// meson shows a test's output between scissors and a rule. Its testlog.txt says how each
// program ended, but only its summary says which tests have thereby failed.
//
//	1/22 shop / cart   FAIL   0.02s   killed by signal 11 SIGSEGV
func meson() *Dialect {
	const (
		test    = `^\s*\d+/\d+ +{test} +`
		verdict = `(?<verdict>OK|FAIL|EXPECTEDFAIL|UNEXPECTEDPASS|SKIP|IGNORED|TIMEOUT|ERROR|INTERRUPT)`
		ending  = `(?:\(?(?:killed by signal \d+ {crash}|exit status {status}))?`
	)
	return runnerDialect("meson", harness,
		rule{hint: " RUNNING", also: '/', pattern: test + `RUNNING$`, do: step(roster.Start)},
		rule{hint: " OK     | FAIL    |EXPECTEDFAIL|UNEXPECTEDPASS| SKIP    | IGNORED  | TIMEOUT  | ERROR      | INTERRUPT ", also: '/',
			pattern: test + verdict + ` +[\d.]+ ?s *` + ending, do: verdictAboveOutput()},
		rule{hint: "― ✀ ", pattern: `^(?:―)+ ✀ `, do: step(roster.Output)},
		rule{hint: "――――", pattern: `^(?:―)+$`, do: step(roster.OutputEnd)},
		rule{hint: "Summary of Failures:", pattern: `^Summary of Failures:$`, do: step(roster.RecapStart)},
		rule{hint: "Ok:    ", pattern: `^Ok: +\d+$`, do: tell(roster.News{Step: roster.RunEnd, Outcome: roster.Passed})},

		rule{hint: "test:         ", pattern: `^test: +{test}$`, above: `^=+ \d+/\d+ =+$`, do: step(roster.Start)},
		rule{hint: "result:       ", pattern: `^result: +` + ending, above: `^duration: `, do: verdictAboveOutput()},
	)
}

// nextest runs each of Rust's tests in a process of its own:
//
//	SIGSEGV [   0.102s] (3/9) shop::till adds_up
func nextest() *Dialect {
	const (
		took = ` \[ *>? *[\d.]+s\] (?:\( *\d+/\d+\) |\((?:─)+\) )?{test}$`
		try  = `^\s*(?:TRY \d+ )?`
	)
	return runnerDialect("nextest", harness,
		rule{hint: "PASS [|FAIL [|LEAK [|TIMEOUT [", pattern: try + `(?<verdict>PASS|FAIL|LEAK|TIMEOUT)` + took, do: verdictAboveOutput()},
		rule{hint: "SEGV [|ABRT [|SIGILL [|SIGBUS [|SIGFPE [|TRAP [|KILL [|ABORT [", pattern: try + `(?:{crash}|(?<crash>SEGV|ABRT)|ABORT)` + took,
			do: tell(roster.News{Step: roster.Verdict, Outcome: roster.Failed, Death: roster.Died, OutputFollows: true})},
		// On Windows, the line below ABORT says why.
		rule{hint: "code 0x", pattern: `\bcode 0x` + hexCode, above: try + `ABORT` + took,
			do: tell(roster.News{Step: roster.Verdict, Outcome: roster.Failed, OutputFollows: true})},
		rule{hint: "STDOUT: |STDERR: |stdout ─|stderr ─|output ─", do: step(roster.Output),
			pattern: `^\s*(?:(?:-|─)+ (?:TRY \d+ )?STD(?:OUT|ERR): |(?:stdout|stderr|output) (?:─)+$)`},
		rule{hint: "Summary [", pattern: `^\s*Summary \[ *[\d.]+s\] `, do: step(roster.RecapStart)},
		rule{hint: "Starting ", pattern: `^\s*Starting \d+ tests? across `, do: step(roster.RunStart)},
	)
}

// bazel shows a test's log between rules, and gives every verdict again at the end:
//
//	FAIL: //shop:cart_test (Segmentation fault) (see /cache/testlogs/shop/cart_test/test.log)
func bazel() *Dialect {
	const (
		label = `(?<test>@*[\w~+.-]*//\S*[^\s:])(?: \((?:shard|run) \d+ of \d+[^()]*\))?`
		how   = `(?: \((?:Exit {status}|` + deathBySignal + `)\))?`
	)
	return runnerDialect("bazel", harness,
		rule{hint: ": //|: @", pattern: `(?:^|\s)(?<verdict>PASS|FAIL|TIMEOUT): ` + label + how + `(?: \(see |$)`, do: verdictAboveOutput()},
		rule{hint: "Test output for |Executing tests from ", pattern: `^(?:=+ Test output for|Executing tests from) ` + label + `:?$`, do: step(roster.Output)},
		rule{hint: strings.Repeat("=", 80), pattern: `^={80}$`, do: step(roster.OutputEnd)},
		rule{hint: "PASSED in |FAILED in |TIMEOUT in |FLAKY, ", pattern: `^` + label + ` +(?:\(.*cached\) )?(?<verdict>PASSED|FAILED|TIMEOUT|FLAKY),? `,
			do: tell(roster.News{Step: roster.Verdict, IsRecap: true})},
	)
}

// automake names a test only after its output, but for test-suite.log, which heads it too:
//
//	FAIL: cart
//	==========
//	FAIL cart (exit status: 139)
func automake() *Dialect {
	const (
		verdict = `^(?<verdict>PASS|FAIL|XFAIL|SKIP|ERROR)`
		// On the console, only the shell's remark can stand above a verdict.
		remark = 2
	)
	return runnerDialect("automake", harness,
		rule{hint: " (exit status: ", pattern: verdict + ` (?<test>\S+) \(exit status: {status}\)$`,
			do: tell(roster.News{Step: roster.Verdict, Reach: roster.MaxReach})},
		rule{hint: "FAIL: ", pattern: `^(?<verdict>X?FAIL): (?<test>[\w./+-]+)$`, do: tell(roster.News{Step: roster.Verdict, Reach: remark})},
		rule{pattern: `^=+$`, above: `^X?FAIL: [\w./+-]+$`, do: step(roster.Output)},
	)
}

// prove is Perl's harness for TAP. In a pipe, it names a program below what that wrote
// to standard error. Its summary has each one's wait status:
//
//	t/cart.t (Wstat: 139 (Signal: SEGV, dumped core) Tests: 1 Failed: 0)
func prove() *Dialect {
	const reach = 60
	return runnerDialect("prove", harness,
		rule{hint: ".t ..", pattern: `^(?<test>[\w./-]+\.t) \.\.+(?: (?<verdict>ok))?$`, do: tell(roster.News{Step: roster.Verdict, Reach: reach})},
		rule{hint: "Test Summary Report", pattern: `^Test Summary Report$`, do: step(roster.RecapStart)},
		rule{hint: "Result: PASS|Result: FAIL", pattern: `^Result: (?:PASS|FAIL)$`, above: `^Files=\d+, `, do: step(roster.RunEnd)},
		rule{hint: "(Wstat: ", pattern: `^(?<test>\S+) +\(Wstat: {count} `, do: func(m *match) {
			const signalBits, signalled = 0x7f, 128
			news := m.yieldNews(roster.News{Step: roster.Verdict, Outcome: roster.Failed})
			news.Death = signalOfStatus(signalled + m.int(fCount)&signalBits)
		}},
	)
}
