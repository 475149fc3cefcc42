package parse_test

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/parse"
)

// crashesByTest gives each report as its test and its kind, sorted. An expected one is in brackets.
func crashesByTest(log string) (crashes []string) {
	all := joined(inBatches(log, len(log)+1, parse.Options{}))
	tests, seen := map[int]parse.Test{}, map[int]bool{}
	for _, test := range all.Tests {
		tests[test.Number] = test
	}
	for _, trace := range all.Traces {
		if trace.Crash == "" || seen[trace.Report] {
			continue
		}
		seen[trace.Report] = true
		crash := tests[trace.Test].Name + " " + trace.Crash
		if tests[trace.Test].Passed {
			crash = "[" + crash + "]"
		}
		crashes = append(crashes, crash)
	}
	slices.Sort(crashes)
	return crashes
}

func checkTests(t *testing.T, log string, want ...string) {
	t.Helper()
	slices.Sort(want)
	if diff := cmp.Diff(want, crashesByTest(log)); diff != "" {
		t.Errorf("(-want +got):\n%s\nof:\n%.2000s", diff, log)
	}
	checkProperties(t, log, 97, parse.Options{})
}

func recordedRuns(t testing.TB) map[string]string {
	paths, err := filepath.Glob(testenv.Path("runners/logs/*.log"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no logs: %v", err)
	}
	logs := map[string]string{}
	for _, path := range paths {
		logs[strings.TrimSuffix(filepath.Base(path), ".log")] = testenv.Read(t, path)
	}
	return logs
}

// testdata/runners/record.sh says what was planted.
func TestRealRunners(t *testing.T) {
	t.Parallel()
	const stock, price, excused = "low_stock assertion", "null_price SIGSEGV", "[must_abort assertion]"
	// The shell tells of the death again, after the framework.
	const remark = "low_stock SIGABRT"
	want := map[string][]string{
		"automake":       {"low_stock SIGABRT", price, "[must_abort SIGABRT]"},
		"automake-suite": {stock, price, excused},
		"boost":          {stock, price},
		"cargo":          {"low_stock panic", price, "[must_abort panic]"},
		"cargo-captured": {"low_stock panic", "[must_abort panic]"},
		"catch2":         {stock, remark, price},
		"ctest":          {"Cart." + stock, "Cart." + price},
		"ctest-junit":    {"Cart." + stock, "Cart.null_price died", excused},
		"ctest-last":     {"Cart." + stock, "Cart.null_price died", excused},
		"ctest-verbose":  {"Cart." + stock, "Cart." + price, excused},
		"doctest":        {stock, remark, price},
		"go":             {"Test_low_stock panic", "Test_null_price panic"},
		"googletest":     {"Cart." + stock, "Cart." + price},
		"meson":          {stock, price, "[must_abort SIGABRT]"},
		"meson-testlog":  {stock, price, excused},
		"meson-verbose":  {stock, price, excused},
		"nextest":        {"cart low_stock panic", "cart " + price, "[cart must_abort panic]"},
		"prove":          {"low_stock.t assertion", "null_price.t SIGSEGV"},
		"pytest":         {"test_cart.py::test_" + stock, "test_cart.py::test_" + price},
		"pytest-xdist":   {"test_cart.py::test_low_stock died", "test_cart.py::test_" + price},
		"tap":            {stock, price, excused},
	}
	logs := recordedRuns(t)
	for name, crashes := range want {
		t.Run(name, func(t *testing.T) {
			checkTests(t, logs[name], crashes...)
			stamped := "2026-03-04T05:06:07.1234567Z " + strings.ReplaceAll(logs[name], "\n", "\n2026-03-04T05:06:07.1234567Z ")
			checkTests(t, stamped, crashes...)
		})
	}
}

const (
	failedAssertion = "shop: a.c:3: f: Assertion `n' failed.\n"
	googleRun       = "[==========] Running 2 tests from 1 test suite.\n"
	googleRan       = "[==========] 2 tests from 1 test suite ran. (1 ms total)\n"
	sanitized       = "==8==ERROR: AddressSanitizer: SEGV on unknown address\n    #0 0x4011ba in add /src/a.c:3\n\nSUMMARY: AddressSanitizer: SEGV /src/a.c:3\n"
)

func TestBazel(t *testing.T) {
	rule := strings.Repeat("=", 80) + "\n"
	log := "FAIL: //shop:cart (Aborted) (see /cache/shop/cart/test.log)\n==================== Test output for //shop:cart:\n" + failedAssertion + rule +
		"FAIL: //shop:till (shard 1 of 2) (Exit 139) (see /cache/shop/till/test.log)\n" +
		"==================== Test output for //shop:green:\n" + failedAssertion + rule +
		"//shop:green       PASSED in 0.1s\n//shop:cart        FAILED in 0.1s\n//shop:till        FAILED in 1 out of 2 in 0.1s\n//shop:slow        TIMEOUT in 60.1s\n"
	checkTests(t, log, "//shop:cart assertion", "//shop:till SIGSEGV", "[//shop:green assertion]", "//shop:slow timeout")
}

func TestHeadingTakesNoStackOfTheNextTest(t *testing.T) {
	log := googleRun + "[ RUN      ] Cart.Adds\n" + failedAssertion + "[  FAILED  ] Cart.Adds (1 ms)\n[ RUN      ] Cart.Drops\n" + threeFrames +
		"[  FAILED  ] Cart.Drops (1 ms)\n" + googleRan
	checkTests(t, log, "Cart.Adds assertion", "Cart.Drops backtrace")
}

func TestTestThatNeverEnded(t *testing.T) {
	const begun = googleRun + "[ RUN      ] Cart.Adds\n"
	quiet := strings.Repeat("all quiet\n", 5)
	checkTests(t, begun+quiet, "Cart.Adds died")
	checkTests(t, begun+begun+"[       OK ] Cart.Adds (1 ms)\n"+googleRan, "Cart.Adds died")
	checkTests(t, "1/1 Test #1: cart ....***Failed  0.01 sec\n"+begun, "Cart.Adds died")
	checkTests(t, "1/1 Test #1: cart ....***Timeout 9.01 sec\n"+begun, "Cart.Adds timeout")
	checkTests(t, "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\nFAIL\tshop\t0.1s\n", "TestB died")
	checkTests(t, begun+"FAIL cart (exit status: 139)\n", "Cart.Adds SIGSEGV")
	checkTests(t, "=== RUN   TestA\n=== RUN   TestB\n--- FAIL: TestB (0.00s)\npanic: boom\nFAIL\tshop\t0.1s\n", "TestB panic")

	// A quotation, two programs side by side, and output that a harness has cut short.
	checkTests(t, "[ RUN      ] Cart.Adds\n"+quiet)
	checkTests(t, begun+googleRun+"[ RUN      ] Till.Rings\n[       OK ] Cart.Adds (1 ms)\n"+googleRan+"[       OK ] Till.Rings (1 ms)\n"+googleRan)
	checkTests(t, "1/1 Test: cart\n"+begun+"Test Passed.\n")
}

func TestLastWordsExplainAnAbort(t *testing.T) {
	const words = "../till.cc:15: fatal: assertion failed: n>0\n"
	checkTests(t, "1/1 Test #1: cart ....Subprocess aborted***Exception:  0.01 sec\n"+words, "cart assertion")
	checkTests(t, "1/1 Test #1: cart ....***Exception: SegFault  0.01 sec\n"+words, "cart SIGSEGV")
	checkTests(t, "1/1 Test #1: cart ....***Failed  0.01 sec\n"+words)
	checkTests(t, words+"FAIL cart (exit status: 134)\n", "cart assertion")
	checkTests(t, "FATAL: no stock\nAborted (core dumped)\n", " fatal-error")
	got := tracesIn(words + "Aborted\n")
	if len(got) != 1 || got[0].Title != "fatal: assertion failed: n>0" || got[0].Origin != (parse.Location{File: "../till.cc", Line: 15}) {
		t.Errorf("got %+v", got)
	}
}

func TestAnotherProgramsReportExplainsNoDeath(t *testing.T) {
	died := func(signal string) string {
		return "TEST CASE:  adds\n\na.cc:5: FATAL ERROR: test case CRASHED: " + signal + " - a signal\n"
	}
	checkTests(t, died("SIGSEGV")+sanitized, "adds SIGSEGV")
	checkTests(t, sanitized+died("SIGSEGV"), " SIGSEGV", "adds SIGSEGV")
	checkTests(t, died("SIGSEGV")+sanitized+sanitized, "adds SIGSEGV", " SIGSEGV")
	checkTests(t, died("SIGABRT")+strings.ReplaceAll(sanitized, "SEGV", "stack-overflow"), "adds SIGABRT", " stack-overflow")
}

func TestJUnit(t *testing.T) {
	inSuite := func(cases string) string { return `<?xml version="1.0"?>` + "\n<testsuite>" + cases + "</testsuite>\n" }
	const adds, output = `<testcase classname="Cart" name="adds">`, "<system-out>" + sanitized + "</system-out>"
	checkTests(t, inSuite(adds+output+"<failure/></testcase>"), "Cart.adds SIGSEGV")
	checkTests(t, inSuite(adds+output+"</testcase>"), "[Cart.adds SIGSEGV]")
	checkTests(t, inSuite(adds+`<failure message="SEGFAULT"/></testcase>`), "Cart.adds SIGSEGV")
	checkTests(t, inSuite(adds+`<error message="exited with error code 134"/></testcase>`), "Cart.adds SIGABRT")
	checkTests(t, inSuite(adds+`<failure message="1 != 2"/></testcase>`))
	checkTests(t, inSuite(adds+"<error/></testcase>"+output), "Cart.adds SIGSEGV")
	checkTests(t, inSuite(adds+"</testcase>"+output), " SIGSEGV")
	checkTests(t, strings.Replace(inSuite(adds+"</testcase>"+output), "<testsuite", `<testsuite failures="0"`, 1), "[Cart.adds SIGSEGV]")
	checkTests(t, inSuite(adds+"<error/><system-err>(test program exited with status code -11)</system-err></testcase>"), "Cart.adds SIGSEGV")
}

func TestCheckAndUnittest(t *testing.T) {
	const suite = "Running suite(s): cart\n"
	checkTests(t, suite+failedAssertion+"100%: Checks: 3, Failures: 0, Errors: 0\n", "[ assertion]")
	checkTests(t, suite+"0%: Checks: 2, Failures: 1, Errors: 1\na.c:8:E:core:adds:0: (after this point) Received signal 11 (Segmentation fault)\n"+
		"a.c:9:F:core:drops:0: Assertion 'n == 0' failed: n == 1\n", "adds SIGSEGV")
	checkTests(t, "test_a (cart.Cart.test_a) ... "+failedAssertion+"ok\ntest_b (cart.Cart.test_b) ... sh: line 1: 8 Segmentation fault  python3\n",
		"[test_a (cart.Cart.test_a) assertion]", "test_b (cart.Cart.test_b) SIGSEGV")
}

func TestReportAmongTestsThatRunSideBySide(t *testing.T) {
	heading, stack, _ := strings.Cut(sanitized, "\n")
	checkTests(t, "=== RUN   TestA\n=== PAUSE TestA\n=== RUN   TestB\n=== PAUSE TestB\n=== CONT  TestA\n=== CONT  TestB\n"+heading+
		"\n--- PASS: TestB (0.00s)\n"+stack+"FAIL\tshop\t0.1s\n", " SIGSEGV")
}

func TestCmocka(t *testing.T) {
	checkTests(t, "[==========] Running 1 test(s).\n[ RUN      ] adds\n[  ERROR   ] --- Test failed with exception: Segmentation fault(11)\n"+
		"[  FAILED  ] adds\n[==========] 1 test(s) run.\n[  FAILED  ] 1 test(s), listed below:\n[  FAILED  ] adds\n", "adds SIGSEGV")
}

func TestWhatAPassExcuses(t *testing.T) {
	const passes, failed = "[       OK ] Cart.Adds (1 ms)\n", "1/1 Test #1: cart ....***Failed  0.01 sec\n"
	const begun = googleRun + "[ RUN      ] Cart.Adds\n"
	checkTests(t, failed+begun+sanitized+passes+googleRan, "[Cart.Adds SIGSEGV]")
	// The framework knows nothing of these, but the program's exit status does.
	checkTests(t, failed+begun+"a.c:3:1: runtime error: division by zero\n"+passes+googleRan, "Cart.Adds undefined-behavior")
	checkTests(t, failed+begun+passes+googleRan+sanitized, "cart SIGSEGV")
	const meantToFail = "1/1 cart EXPECTEDFAIL    0.06s   killed by signal 6 SIGABRT\n"
	checkTests(t, meantToFail+failedAssertion, "[cart assertion]")
	checkTests(t, meantToFail+sanitized, "[cart SIGABRT]", " SIGSEGV")
	// Nothing outside a passed test's own output is excused.
	checkTests(t, "1/1 Test #1: cart ....   Passed  0.01 sec\n"+sanitized, " SIGSEGV")
	checkTests(t, begun+passes+googleRan+sanitized, " SIGSEGV")
	checkTests(t, "ok 1 - a\n1..1\n"+sanitized+"ok 1 - b\n", " SIGSEGV")
}

func TestPanicsOfTestsThatRunSideBySide(t *testing.T) {
	panicIn := func(thread string) string { return "thread '" + thread + "' panicked at a.rs:1:2:\nboom\n" }
	log := "running 2 tests\n" + panicIn("drops") + panicIn("adds") + panicIn("worker") + "test adds - should panic ... ok\ntest drops ... FAILED\n" +
		"test result: FAILED. 1 passed; 1 failed\n"
	checkTests(t, log, "drops panic", "[adds panic]", " panic")
}

func TestParentsWordsForADeath(t *testing.T) {
	for line, crash := range map[string]string{
		"test_cart: killed by signal 11":                                       "SIGSEGV",
		"Command '['./shop']' died with <Signals.SIGABRT: 6>.":                 "SIGABRT",
		"mpirun noticed that process rank 0 exited on signal 7 (Bus error).":   "SIGBUS",
		"run ./shop: signal: segmentation fault (core dumped)":                 "SIGSEGV",
		"shop.service: Main process exited, code=dumped, status=11/SEGV":       "SIGSEGV",
		"make[1]: *** [Makefile:9: check] Segmentation fault (core dumped)":    "SIGSEGV",
		"make: *** [check] Error 134":                                          "SIGABRT",
		"Error: Process completed with exit code 139.":                         "SIGSEGV",
		"shop exited with return code -11":                                     "SIGSEGV",
		"worker was terminated by SIGILL":                                      "SIGILL",
		"process didn't exit successfully: `./shop` (signal: 8, SIGFPE: oops)": "SIGFPE",
	} {
		checkCrashes(t, line+"\n", crash+" 0")
		checkCrashes(t, line+"\n"+line+"\n", crash+" 0", crash+" 0")
	}
	for _, line := range []string{
		"worker was killed by signal 15", "exit code 1390", "expected exit code 139", "if it is killed by signal 11, retry",
		`puts("killed by signal 11");`, "child died with signal 6 as expected", "exit code 137",
	} {
		checkCrashes(t, line+"\n")
	}
	const passedOn = "run.sh: line 3: 812 Segmentation fault ./shop\nmake: *** [check] Error 139\n"
	checkCrashes(t, "shop caught signal 11\n"+threeFrames+passedOn+strings.Repeat("all quiet\n", 300)+"ERROR: Job failed: exit code 139\n", "SIGSEGV 3")
	checkCrashes(t, failedAssertion+"child 2 killed by signal 11\n", "assertion 0", "SIGSEGV 0")
}

// Real logs are cut short, and come one after another or line by line.
func TestPropertiesOfJumbledRuns(t *testing.T) {
	t.Parallel()
	var runs [][]string
	for _, log := range recordedRuns(t) {
		runs = append(runs, slices.Collect(strings.Lines(log)))
	}
	slices.SortFunc(runs, slices.Compare)
	for seed := range uint64(150) {
		random := rand.New(rand.NewPCG(seed, 1))
		var log strings.Builder
		for range 30 {
			lines := runs[random.IntN(len(runs))]
			from := random.IntN(len(lines))
			log.WriteString(strings.Join(lines[from:min(len(lines), from+1+random.IntN(12))], ""))
		}
		checkProperties(t, log.String(), 1+random.IntN(200), parse.Options{})
	}
}

func FuzzRunners(f *testing.F) {
	for _, log := range recordedRuns(f) {
		f.Add(log, uint8(len(log)))
	}
	f.Fuzz(func(t *testing.T, log string, chunk uint8) { checkProperties(t, log, int(chunk)+1, parse.Options{}) })
}

func TestCtestsExitCodeWithOrWithoutItsLineBreak(t *testing.T) {
	for _, between := range []string{"", "\n"} {
		checkTests(t, "1/1 Test #1: cart ...Exit code 0xc0000374"+between+"***Exception:   0.25 sec\n", "cart heap-corruption")
	}
}
