package parse_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/parse"
	"btfilt/testdata/dialects"
)

func appleLog(t testing.TB, name string) string { return testenv.Read(t, "testdata/apple/"+name) }

func appleLogs(t testing.TB) (logs []string) {
	for _, name := range []string{"translated.crash", "exception.crash", "exception.ips", "sample.txt", "spindump.txt"} {
		logs = append(logs, appleLog(t, name))
	}
	return logs
}

// checkSpelled takes a line for each trace: any count, and its frames.
func checkSpelled(t *testing.T, log string, want ...string) {
	t.Helper()
	var got []string
	for _, trace := range tracesIn(log) {
		var words []string
		if trace.Profile != nil {
			words = append(words, fmt.Sprint(trace.Profile.Count))
		}
		for _, f := range trace.Frames {
			words = append(words, spell(f))
		}
		got = append(got, strings.Join(words, "; "))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\nof:\n%.1500s", diff, log)
	}
}

func TestAppleFrames(t *testing.T) {
	for line, want := range map[string]string{
		"3   shop   0x0000000102a6442c main + 36":                                   "symbol @0x102a6442c main +36 in shop",
		"3   main   0x0000000102a6442c main + 36":                                   "symbol @0x102a6442c main +36 in main",
		"3   shop   0x0000000102a6442c shop + 1068":                                 "base 0x42c @0x102a6442c in shop",
		"3   shop   0x0000000102a6442c _mh_execute_header + 1068":                   "base 0x42c @0x102a6442c in shop",
		"3   shop   0x0000000102a6442c 4C4C447F-5555-3144-A167-0876BD4D1515 + 1068": "base 0x42c @0x102a6442c in shop",
		"3   ???    0x0000000102a6442c 0x0 + 4339418156":                            "abs @0x102a6442c",
		"job 7 says 12  Shop 2   0x0000000102a6442c -[Till ringUp:] + 0":            "symbol @0x102a6442c -[Till ringUp:] +0 in Shop 2",
		"    #4 0x102a643e4 in add(int)+0x1c (shop:arm64+0x1000003e4)":              "elf 0x1000003e4 @0x102a643e4 add(int) +28 in shop",
		"3 Corner Shop 0x102a6442c 0x102a64000 + 1068":                              "base 0x42c @0x102a6442c in Corner Shop",
		"    #4 0x102a643e4  (/srv/a:b/shop:x86_64h+0x1000003e4)":                   "elf 0x1000003e4 @0x102a643e4 in /srv/a:b/shop",
	} {
		checkSpelled(t, line+"\n", want)
	}
}

func TestSanitizersPadAUUID(t *testing.T) {
	const uuid = "4c4c447f55553144a1670876bd4d1515"
	f := tracesIn("#0 0x102a643e4  (/srv/shop:arm64+0x1000003e4) (BuildId: " + uuid + "32000000200000000100000000000b00)\n")[0].Frames[0]
	if f.BuildID != uuid || f.Machine != "arm64" {
		t.Errorf("build ID %q for %q", f.BuildID, f.Machine)
	}
}

func TestAppleCrashesCountOnce(t *testing.T) {
	const (
		thrown = "till[812:40961] *** Terminating app due to uncaught exception 'E', reason: 'no'\n*** First throw call stack:\n"
		ended  = "libc++abi: terminating due to uncaught exception of type NSException\nAbort trap: 6\n"
		lldb   = "* thread #1, stop reason = EXC_BAD_ACCESS (code=1, address=0x0)\n  * frame #0: 0x0000000104f3c3c0 shop`poke\n"
	)
	for log, want := range map[string]string{
		appleLog(t, "translated.crash"):                                                                    "SIGSEGV [2] 5 [1] 1",
		appleLog(t, "exception.crash"):                                                                     "exception 3 2",
		appleLog(t, "exception.ips"):                                                                       "exception 3 2 [1]",
		thrown + "(0x18a5522ec 0x18a036158 0x102a68070)\n" + ended:                                         "exception 3",
		thrown + "(\n\t0   till  0x0000000102a647c4 f + 4\n)\n" + ended:                                    "exception 1",
		strings.Replace(thrown, "till[812:40961] *** ", "", 1) + "(0x18a5522ec 0x18a036158 0x102a68070)\n": "exception 3",
		lldb + "(lldb) bt\n" + lldb:                                                                        "SIGSEGV 1 1",

		"Assertion failed: (n > 0), function add, file cart.c, line 3.\nAbort trap: 6\n": "assertion 0",
		"Shop/Till.swift:12: Fatal error: Index out of range\nzsh: trace trap  ./shop\n": "fatal-error 0",
		"Fatal error: no till: file /src/Till.swift, line 12\nIllegal instruction: 4\n":  "fatal-error 0",
		"run.sh: line 2:   812 Segmentation fault: 11  ./shop\n":                         "SIGSEGV 0",
		"run.sh: line 2:   812 Trace/BPT trap: 5       ./shop\n":                         "SIGTRAP 0",
		"Bus error: 10\n":                       "SIGBUS 0",
		"zsh: segmentation fault  ./shop\n":     "SIGSEGV 0",
		"[1]    812 abort      ./shop\n":        "SIGABRT 0",
		"make: *** [check] Abort trap: 6\n":     "SIGABRT 0",
		"Exception Type: EXC_GUARD\n":           "EXC_GUARD 0",
		"Exception Type: EXC_CRASH (SIGKILL)\n": "SIGKILL 0",
		`{"exception":{"type":"EXC_CRASH"},"asi":{"libsystem_c.dylib":["Assertion failed: (n), function f, file a.c, line 3.\n"]}}`: "assertion 0",
	} {
		checkCrashes(t, log, want)
	}
	for _, log := range []string{appleLog(t, "sample.txt"), appleLog(t, "spindump.txt"), "zsh: abort is no command\n", "default: 11\n"} {
		checkCrashes(t, log)
	}
}

func TestOnlyAThreadsFirstFrameIsExact(t *testing.T) {
	checkSpelled(t, appleLog(t, "exception.crash"),
		"symbol @0x18a5522ec __exceptionPreprocess +176 in CoreFoundation; symbol @0x18a036158 objc_exception_throw +60 in libobjc.A.dylib; "+
			"symbol @0x102a64754 -[Till ringUp:] +36 in till",
		"symbol @0x18a43f5f0 __pthread_kill +8 in libsystem_kernel.dylib exact; abs @0x102a647c4 main in till at till.m:39")
}

func TestListsOfImages(t *testing.T) {
	for log, want := range map[string][]string{
		appleLog(t, "translated.crash"): {
			"102a64000-102a68000 4c4c447f55553144a1670876bd4d1515 arm64e /Applications/Corner Shop.app/Contents/MacOS/Corner Shop",
			"104f3c000-104f40000 4c4c44e855553144a1caa9e12c9555b8  /Applications/Corner Shop.app/Contents/Frameworks/Cart.framework/Cart",
		},
		"[  0] 4C4C44E8-5555-3144-A1CA-A9E12C9555B8 0x0000000104f3c000 /srv/libcart.dylib \n      /srv/libcart.dylib.dSYM/Contents/Resources/DWARF/libcart.dylib\n" +
			"[  1] 4C4C447F-5555-3144-A167-0876BD4D1515 0x0000000102a64000 /srv/shop \n": {
			"102a64000-104f3c000 4c4c447f55553144a1670876bd4d1515  /srv/shop",
			"104f3c000-144f3c000 4c4c44e855553144a1caa9e12c9555b8  /srv/libcart.dylib",
		},
		"Dynamic libraries:\n0x0000000104f3c000 \t/srv/libcart.dylib\n": {"104f3c000-144f3c000   /srv/libcart.dylib"},
	} {
		var got []string
		for _, table := range joined(inBatches(log, len(log), parse.Options{})).Maps {
			for _, m := range table.Mappings {
				got = append(got, fmt.Sprintf("%x-%x %s %s %s", m.Start, m.End, m.BuildID, m.Machine, m.Object))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func TestEachLeafOfACallTreeIsATrace(t *testing.T) {
	const start, main = "symbol @0x18a0f40e0 start +2360 in dyld", "symbol @0x102a6442c main +36 in shop; "
	checkSpelled(t, appleLog(t, "sample.txt"),
		"60; symbol @0x104f3c3c8 poke(int*, int) +8 in libcart.dylib exact; base 0x3e8 @0x102a643e8 in shop; "+main+start,
		"30; abs @0x110000010 exact; "+main+start,
		"10; symbol @0x102a64430 main +40 in shop exact at shop.cc:25; "+start,
		"100; symbol @0x18a438ba4 __workq_kernreturn +8 in libsystem_kernel.dylib exact")
	const root = "base 0x42c @0x102a6442c main +36 in shop"
	checkSpelled(t, appleLog(t, "spindump.txt"),
		"0; base 0x3e8 @0x102a643e8 in shop exact; "+root,
		"8; base 0x3e8 @0x102a643e8 in shop exact; "+root,
		"2; base 0x414 @0x104f3c414 add(int) +4 in libcart.dylib exact at cart.cc:17; "+root,
		"1; base 0x3c0 @0x104f3c3c0 exact; "+root)
}

func TestEachLineOfACallTreeIsAnsweredOnce(t *testing.T) {
	const linesWithNoSource = 6
	once := annotated(t, inBatches(appleLog(t, "sample.txt"), 1, parse.Options{}))
	if got := strings.Count(once, "at f.c:2\n"); got != linesWithNoSource {
		t.Errorf("%d answers in:\n%s", got, once)
	}
	if shared := tracesIn(once)[1].Frames[1]; !shared.Annotated || len(shared.Locations) != 2 {
		t.Errorf("a second path reads its caller back as %+v", shared)
	}
}

// ipsLayouts returns a report as it is written, on one line, and with a line for each member.
func ipsLayouts(t testing.TB) []string {
	log := appleLog(t, "exception.ips")
	header, body, _ := strings.Cut(log, "\n")
	var compact, indented bytes.Buffer
	if json.Compact(&compact, []byte(body)) != nil || json.Indent(&indented, []byte(body), "", "\t") != nil {
		t.Fatal("the report is no JSON")
	}
	return []string{log, header + "\n" + compact.String(), header + "\n" + indented.String()}
}

func TestIPSInAnyLayout(t *testing.T) {
	const till, kernel = " in /Users/USER/*/till", " in /usr/lib/system/libsystem_kernel.dylib exact"
	for _, log := range ipsLayouts(t) {
		checkSpelled(t, log,
			"base 0x754 @0x102a64754"+till+"; base 0x7c4 @0x102a647c4 main +36"+till+" at till.m:39; base 0x76c @0x102a6476c"+till,
			"base 0x95f0 @0x18a43f5f0 __pthread_kill +8"+kernel+"; abs @0x10642ac00",
			"base 0x8 @0x18a436008"+kernel)
		checkCrashes(t, log+"\n"+log, "exception 3 2 [1]", "exception 3 2 [1]")
		checkProperties(t, log, 7, parse.Options{})

		once := annotated(t, inBatches(log, 7, parse.Options{}))
		if _, body, _ := strings.Cut(once, "\n"); !json.Valid([]byte(body)) {
			t.Errorf("no longer JSON:\n%s", body)
		}
		f := tracesIn(once)[0].Frames[0]
		readsBack := len(f.Locations) == 2 && f.Locations[1] == parse.Location{Function: "f(+0x1) [0x2]", File: "f.c", Line: 2}
		if !f.Annotated || !readsBack || f.BuildID != "4c4c447f55553144a1670876bd4d1515" || f.Machine != "arm64" {
			t.Errorf("read back as %+v", f)
		}
	}
}

func TestIPSThatIsCutShort(t *testing.T) {
	log := appleLog(t, "exception.ips")
	start, _, _ := strings.Cut(log, `"lastException`)
	_, end, _ := strings.Cut(log, "812,\n")
	checkCrashes(t, start+"\nall quiet\n", "SIGABRT 2 [1]")
	checkCrashes(t, end, "exception 3 2 [1]")
}

func TestAppleLogsBehindCollectors(t *testing.T) {
	t.Parallel()
	// An .ips report has to be whole lines in a row.
	hidesIPS := []string{"another process", "folded by #012", `folded by \n`, "Kubernetes in parts", "web page", "XML attribute"}
	for _, log := range appleLogs(t) {
		want := crashesIn(log)
		for _, collector := range dialects.Collectors() {
			wrapped := collector.Wrap(log)
			checkProperties(t, wrapped, 499, parse.Options{})
			isUnread := strings.Contains(log, "bug_type") && slices.Contains(hidesIPS, collector.Name)
			if got := crashesIn(wrapped); !isUnread && !slices.Equal(got, want) {
				t.Errorf("%s: %q, want %q, of %.30q", collector.Name, got, want, log)
			}
		}
	}
}

func FuzzApple(f *testing.F) {
	for _, log := range slices.Concat(appleLogs(f), ipsLayouts(f)) {
		f.Add(log, uint8(len(log)))
	}
	f.Fuzz(func(t *testing.T, log string, chunk uint8) { checkProperties(t, log, int(chunk)+1, parse.Options{}) })
}
