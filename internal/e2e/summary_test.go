package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func triageLog(t testing.TB, name string) string {
	return testenv.Read(t, testenv.Path("triage/logs/"+name+".log"))
}

// groupsOf lists "COUNTx SIGNATURE" for each group of a summary.
func groupsOf(t testing.TB, log string, args ...string) (groups []string) {
	t.Helper()
	summary := btfilt(t, log, append([]string{"--format", "summary"}, args...)...).stdout
	for _, m := range regexp.MustCompile(`(?m)^\d+\. (\d+x) .*\n   signature: (.*)`).FindAllStringSubmatch(summary, -1) {
		groups = append(groups, m[1]+" "+m[2])
	}
	return groups
}

// namedCrash is a sanitizer's report whose frames are each "FUNCTION FILE:LINE".
func namedCrash(title string, frames ...string) string {
	var text strings.Builder
	text.WriteString("==7==ERROR: AddressSanitizer: " + title + "\n")
	for i, f := range frames {
		fmt.Fprintf(&text, "    #%d 0x55a2a71d22%02x in %s\n", i, i, f)
	}
	return text.String() + "\n"
}

func TestSignaturesOfRealCrashes(t *testing.T) {
	t.Parallel()
	tests := []string{"assertion: Assertion `total < 0' failed < bugs.cc", "SIGSEGV: till: SIGSEGV", "double-free: free_twice < maintain < main", "SIGSEGV: sale: SIGSEGV"}
	for name, signatures := range map[string][]string{
		"asan-leak":          {"leak: leak_prices < maintain < main", "leak: leak_name < maintain < main"},
		"asan-names":         {"heap-buffer-overflow: copy_names < maintain < main"},
		"asan-prices":        {"heap-buffer-overflow: copy_prices < maintain < main"},
		"asan-overflow":      {"undefined-behavior: runtime error: signed integer overflow: N + N cannot be represented in type 'int' < bugs.cc"},
		"asan-worker":        {"SIGSEGV: poke"},
		"asan-hash":          {"SIGSEGV: std::hash::operator() < main"},
		"asan-recurse":       {"stack-overflow: ping < pong"},
		"ctest-quiet":        {"SIGABRT: cart: SIGABRT", tests[1], tests[3]},
		"ctest-output":       tests,
		"ctest-verbose":      tests,
		"ctest-parallel":     {tests[0], tests[1], tests[3], tests[2]},
		"fuzzer-assert":      {"assertion: check_total < maintain < LLVMFuzzerTestOneInput"},
		"fuzzer-names":       {"heap-buffer-overflow: copy_names < maintain < LLVMFuzzerTestOneInput"},
		"fuzzer-hang":        {"timeout"},
		"fuzzer-huge":        {"out-of-memory"},
		"gdb-assert":         {"assertion: check_total < maintain < main"},
		"gdb-throw":          {"exception: refuse < maintain < main"},
		"gdb-twice":          {"heap-corruption: free_twice < maintain < main"},
		"gdb-recurse":        {"SIGSEGV: ping < pong"},
		"gdb-core":           {"SIGABRT: give_up < main"},
		"gdb-core-threads":   {"SIGABRT: give_up < main"},
		"gdb-threads-main":   {"SIGSEGV: poke < main"},
		"gdb-threads-worker": {"SIGSEGV: poke"},
		"helgrind-locks":     {"thread-error: lock_both < main"},
		"go-nil":             {"panic: main.(*cart).total < main.main"},
		"go-race":            {"data-race: main.sell < main.main"},
		"go-recurse":         {"stack-overflow: main.recurse"},
		"plain-assert":       {tests[0]},
		"plain-null":         {"SIGSEGV: Segmentation fault"},
		"plain-throw":        {"exception: std::runtime_error: cart"},
		"plain-twice":        {"heap-corruption: free(): double free detected in tcache N"},
		"rust-0":             {"panic: called `Option::unwrap()` on a `None` value < panics.rs"},
		"rust-1":             {"panic: panics::price < panics::main"},
		"rust-full":          {"panic: panics::price < panics::main"},
		"rust-traits":        {"panic: <alloc::string::String as traits::Priced>::price < traits::callback < traits::main"},
		"tsan-locks":         {"lock-order-inversion: lock_both < main"},
		"valgrind-jump":      {"invalid-jump: main"},
	} {
		t.Run(name, func(t *testing.T) {
			var want []string
			for _, signature := range signatures {
				want = append(want, "1x "+signature)
			}
			assertEqual(t, groupsOf(t, triageLog(t, name)), want)
			for i := range want {
				want[i] = "2" + want[i][1:]
			}
			if strings.HasPrefix(name, "ctest-") { // within one log, a test's bare death counts once
				assertEqual(t, groupsOf(t, triageLog(t, name), "-", testenv.Path("triage/logs/"+name+".log")), want)
				return
			}
			assertEqual(t, groupsOf(t, strings.Repeat(triageLog(t, name), 2)), want)
		})
	}
}

func TestValgrindCountsEachError(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ heading, signature string }{
		"valgrind-names": {"Invalid write", "Invalid-write: copy_names < maintain < main"},
		"helgrind-race":  {"Possible data race", "data-race: count < main"},
	} {
		log := triageLog(t, name)
		assertEqual(t, groupsOf(t, log), []string{fmt.Sprintf("%dx %s", strings.Count(log, c.heading), c.signature)})
	}
}

func TestParallelTestsKeepTheirOwnReports(t *testing.T) {
	t.Parallel()
	log := []string{"9: Test command: /src/names\n", "10: Test command: /src/prices\n", "11: Test command: /src/quiet\n"}
	prices := slices.Collect(strings.Lines(triageLog(t, "asan-prices")))
	for i, line := range slices.Collect(strings.Lines(triageLog(t, "asan-names"))) {
		log = append(log, "9: "+line, "10: "+prices[i])
	}
	log = append(log, strings.Repeat("11: working\n", 300),
		"1/3 Test  #9: names ....Subprocess aborted***Exception:   0.01 sec\n",
		"2/3 Test #11: quiet ....Subprocess aborted***Exception:   0.01 sec\n",
		"3/3 Test #10: prices ...***Failed    0.01 sec\n")
	want := []string{"1x heap-buffer-overflow: copy_names < maintain < main", "1x heap-buffer-overflow: copy_prices < maintain < main", "1x SIGABRT: quiet: SIGABRT"}
	assertEqual(t, groupsOf(t, strings.Join(log, "")), want)

	for i := range log {
		log[i] = "2026-03-04T05:06:07.0000000Z " + log[i]
	}
	const node = " 9: 0xb7a940 first() [/gone/node]\n10: 0xb7a980 second() [/gone/node]\n"
	assertEqual(t, groupsOf(t, strings.Join(log, "")+node), append(want, "1x backtrace: first < second"))
}

func TestOtherThreadsAreBystanders(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]trace{
		"gdb-threads-main": {{Bystander: true}, {Signature: "SIGSEGV: poke < main"}},
		"asan-worker":      {{Signature: "SIGSEGV: poke"}, {Signature: "SIGSEGV: poke", Bystander: true}},
	} {
		var got []trace
		for _, one := range traces(t, triageLog(t, name)) {
			got = append(got, trace{Signature: one.Signature, Bystander: one.Bystander})
		}
		assertEqual(t, got, want)
	}
}

func TestFatalLogLinesAreHeadings(t *testing.T) {
	t.Parallel()
	const stack = "*** Check failure stack trace: ***\n    @     0x7faf614131ed  google::LogMessage::Fail()\n    @     0x55fe1bcaf630  sell()\n"
	for heading, want := range map[string]string{
		"F20260304 05:06:07.123456 31923 cart.cc:8] out of stock":         "1x out of stock\n   signature: fatal-error: sell\n",
		"F0304 05:06:07.123456   812 cart.cc:8] Check failed: n > 0":      "1x Check failed: n > 0\n   signature: assertion: sell\n",
		"[0304/050607.123456:FATAL:cart.cc(8)] Check failed: n > 0":       "1x Check failed: n > 0\n   signature: assertion: sell\n",
		"[05:06:07] src/cart.cc:8: Check failed: n > 0 (0 vs. 0) : empty": "   signature: assertion: sell\n",
	} {
		assertContains(t, btfilt(t, heading+"\n"+stack, "--format", "summary").stdout, "1 crash in", want)
	}
}

func TestACrashDoesNotAbsorbTheNext(t *testing.T) {
	t.Parallel()
	const glog = "*** Aborted at 1798188307 (unix time) ***\nPC: @     0x562b0855f42c sell()\n" +
		"*** SIGSEGV (@0x0) received by PID 3 (TID 0x7f491d9cfe80) from PID 0; stack trace: ***\n    @     0x562b0855f42c sell()\n"
	for _, name := range []string{"asan-leak", "go-nil", "rust-1", "tsan-locks", "helgrind-locks"} {
		first := triageLog(t, name)
		for next, signature := range map[string]string{glog: "sell", "run.sh: line 2: 3 Segmentation fault      ./till\n": "till: Segmentation fault"} {
			assertEqual(t, groupsOf(t, first+next), append(groupsOf(t, first), "1x SIGSEGV: "+signature))
		}
	}

	// Here the runner interrupts a stack, and then says what its heading said.
	test := "5: Test command: /src/till\n5: " + strings.ReplaceAll(glog, "\n", "\n5: ") + "    @     0x562b0855f46c open()\n    Start 6: cart\n\n" +
		"5:     @     0x562b0855f52c main\n1/2 Test #5: till ....***Exception: SegFault  0.01 sec\n"
	assertEqual(t, groupsOf(t, test), []string{"1x SIGSEGV: sell < open < main"})
}

func TestCargoPathsStartAtTheWorkspace(t *testing.T) {
	t.Parallel()
	const log = "thread 'a' panicked at till/src/lib.rs:1:35:\nno price\nstack backtrace:\n" +
		"   3: till::price\n             at ./src/lib.rs:1:35\n   4: till::sell\n             at ./src/sale.rs:2:16\n"
	assertContains(t, btfilt(t, log, "--format", "summary").stdout, "till::price at till/src/lib.rs:1\n", "till::sell at till/src/sale.rs:2\n")
}

func TestSummaryLayout(t *testing.T) {
	t.Parallel()
	cmd := command(t, "--format", "summary", "a.log", "-", "clean.log")
	copying := namedCrash("heap-buffer-overflow on address 0x60 at pc 0x1", "memmove /llvm/compiler-rt/lib/asan.cc:1",
		"int* std::a<int>(int*) /usr/include/c++/12/x.h:2", "std::b() /usr/include/c++/12/x.h:3", "int* std::copy<int*>(int*) /usr/include/c++/12/x.h:4",
		"ping(int) /src/a.cc:5", "pong(int) /src/a.cc:6", "ping(int) /src/a.cc:5", "pong(int) /src/a.cc:6", "ping(int) /src/a.cc:5", "pong(int) /src/a.cc:6",
		"main /src/a.cc:7", "__libc_start_main csu/libc-start.c:360")
	testenv.Write(t, filepath.Join(cmd.Dir, "a.log"), "a.cc:3:9: runtime error: division by zero\n"+copying)
	testenv.Write(t, filepath.Join(cmd.Dir, "clean.log"), "all 12 tests passed\n")
	assertEqual(t, outcome(t, cmd, strings.Repeat(copying, 6)).stdout, `8 crashes in 2 groups, from 3 logs.

1. 7x AddressSanitizer: heap-buffer-overflow on address 0x60
   signature: heap-buffer-overflow: ping < pong < main
   seen at: a.log:3, stdin:2, stdin:16, stdin:30, stdin:44, and 2 more
      #0  memmove at /llvm/compiler-rt/lib/asan.cc:1
          ... 2 library frames
      #3  std::copy at /usr/include/c++/12/x.h:4
   => #4  ping(int) at /src/a.cc:5
      #5  pong(int) at /src/a.cc:6
          ... 4 more frames repeat #4 to #5
      #10 main at /src/a.cc:7

2. 1x runtime error: division by zero
   signature: undefined-behavior: runtime error: division by zero < a.cc
   seen at: a.log:1
   => #0  a.cc:3
   no stack was printed; to get one, run with UBSAN_OPTIONS=print_stacktrace=1
`)
	assertContains(t, btfilt(t, thriftProfile(t), "--format", "summary").stdout, "No crashes in 1 log.\n\nA profile of 27 calls")
	assertContains(t, btfilt(t, triageLog(t, "rust-0"), "--format", "summary").stdout, "run with RUST_BACKTRACE=")
	assertContains(t, btfilt(t, copying, "--format", "summary", "--short").stdout, "=> #4  ping at")
}

func TestSummaryGroupsSeveralBuilds(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "g++", "clang++-22")
	dir := t.TempDir()
	var logs []string
	for i, build := range [][]string{{"g++", "-no-pie"}, {"clang++-22", "-pie"}} {
		program := fmt.Sprint("./bugs", i)
		moved := testenv.Write(t, filepath.Join(dir, program+".cc"), strings.Repeat("\n", i)+testenv.Read(t, testenv.Path("triage/bugs.cc")))
		testenv.Run(t, dir, build[0], build[1], "-g", "-fsanitize=address", moved, "-o", program)
		for _, run := range [][2]string{{"twice", "symbolize=0"}, {"null", "symbolize=0"}, {"null", "symbolize=1"}} {
			report := sanitizerReport(t, dir, run[1], program, run[0])
			logs = append(logs, testenv.Write(t, filepath.Join(dir, fmt.Sprint(len(logs), ".log")), report))
		}
	}
	assertEqual(t, groupsOf(t, "", logs...), []string{"4x SIGSEGV: write_null < maintain < main", "2x double-free: free_twice < maintain < main"})
}

func TestSignatureLeavesOutTheSignalHandler(t *testing.T) {
	t.Parallel()
	log := "Program received signal SIGABRT, Aborted.\n#0  0x00007ffff7a5a4f2 in write_report () at a.cc:1\n" +
		"#1  0x00007ffff7a5a5f2 in on_fault (n=11) at a.cc:2\n#2  <signal handler called>\n#3  0x00005555555551ba in poke () at a.cc:3\n"
	assertEqual(t, groupsOf(t, log), []string{"1x SIGABRT: poke"})

	terminated := namedCrash("ABRT", "write_report() a.cc:1", "std::terminate() /gcc/libstdc++-v3/eh_terminate.cc:58", "sell() a.cc:3")
	assertEqual(t, groupsOf(t, terminated), []string{"1x SIGABRT: sell"})

	// A call through a null pointer leaves nothing below the trampoline.
	cutShort := "Caught signal\n    @     0x55fe1bcaf630  on_fault()\n    @     0x7faf60e46050  __restore_rt\n"
	assertEqual(t, groupsOf(t, cutShort), []string{"1x backtrace: Caught signal"})
}

func TestSignatureIgnore(t *testing.T) {
	t.Parallel()
	log := namedCrash("SEGV", "log::fail(int) a.cc:1", "freeze a.cc:2", "maintain a.cc:3", "run a.cc:4", "main a.cc:5")
	for patterns, want := range map[string]string{
		"":                   "log::fail < freeze < maintain",
		"log::.*":            "freeze < maintain < run",
		"main fail":          "log::fail < freeze < maintain",
		"main|maintain fr.*": "log::fail < run",
		`\Qlog::fail`:        "freeze < maintain < run",
	} {
		var args []string
		for pattern := range strings.FieldsSeq(patterns) {
			args = append(args, "--signature-ignore", pattern)
		}
		assertEqual(t, groupsOf(t, log, args...), []string{"1x SIGSEGV: " + want})
		assertEqual(t, traces(t, log, args...)[0].Signature, "SIGSEGV: "+want)
	}
}

func TestNamelessCrashesGroupByObjectAndAddress(t *testing.T) {
	t.Parallel()
	crash := func(base, offset int) string {
		return fmt.Sprintf("Backtrace:\n/nowhere/app(+%#x) [%#x]\n\n", offset, base+offset)
	}
	assertEqual(t, groupsOf(t, crash(0x55550000, 0x1234)+crash(0x55550000, 0x1300)+crash(0x56660000, 0x1300)),
		[]string{"2x backtrace: app+0x1300", "1x backtrace: app+0x1234"})
}

func TestAShellsRemarkCountsOnlyAlone(t *testing.T) {
	t.Parallel()
	report := namedCrash("double-free", "drop a.cc:1")
	later := strings.Repeat("working\n", 50)
	assertEqual(t, groupsOf(t, report+later+"Aborted (core dumped)\n"), []string{"1x double-free: drop"})
	assertEqual(t, groupsOf(t, report+later+"Segmentation fault (core dumped)\n"), []string{"1x double-free: drop", "1x SIGSEGV: Segmentation fault"})
	assertEqual(t, groupsOf(t, "*** stack smashing detected ***: terminated\nbash: line 1: 30093 Aborted      ./app\n"), []string{"1x stack-smashing: stack smashing detected"})
	assertEqual(t, groupsOf(t, "run.sh: line 1: 14924 Segmentation fault      ./test_cart all\n"+
		"run.sh: line 2: 14925 Segmentation fault      (core dumped) TZ=UTC build/test_user\n"),
		[]string{"1x SIGSEGV: test_cart: Segmentation fault", "1x SIGSEGV: test_user: Segmentation fault"})
	assertEqual(t, groupsOf(t, "fixed a Segmentation fault in the parser\nAborted by user\nthe file is corrupted at 12\n"), nil)
}

func TestFailOnConditions(t *testing.T) {
	t.Parallel()
	const nameless = "/nowhere/app(+0x1234) [0x55551234]\n"
	for _, c := range []struct {
		log, conditions string
		status          int
	}{
		{"all passed\n", "crash,unresolved", 0},
		{"Health Check failed: connection refused\n", "crash", 0},
		{`+ grep -q "ERROR: AddressSanitizer: heap-use-after-free" test.log`, "crash", 0},
		{sampleLog(t, "crash.log"), "crash", 3},
		{sampleLog(t, "crash.log"), "unresolved", 0},
		{triageLog(t, "asan-overflow"), "crash", 3},
		{triageLog(t, "asan-names"), "unresolved", 0},
		{nameless, "unresolved", 3},
		{"/usr/lib/libnowhere.so.1(+0x1234) [0x7f0000001234]\n", "unresolved", 0},
		{thriftProfile(t), "crash", 0},
	} {
		for _, format := range []string{"auto", "summary", "github"} {
			r := outcome(t, command(t, "-d", sampleBin(), "--format", format, "--fail-on", c.conditions), c.log)
			if r.status != c.status {
				t.Errorf("--format %s --fail-on %s exited with %d on:\n%s", format, c.conditions, r.status, c.log)
			}
		}
	}
}
