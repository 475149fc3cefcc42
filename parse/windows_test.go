package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
)

// windowsLog writes backquotes as ´, which a raw string can hold, and ends lines as Windows does.
func windowsLog(log string) string {
	return strings.NewReplacer("´", "`", "\n", "\r\n").Replace(log + "\n")
}

// The layouts are those of public reports, with the sample program's names.
func TestWindowsDialects(t *testing.T) {
	for _, c := range []struct{ name, log, want string }{
		{"ASan", `==7==ERROR: AddressSanitizer: access-violation on unknown address 0x000000000000 (pc 0x7ffb51c21000 bp 0x0 sp 0x1 T0)
    #0 0x7ffb51c21000  (C:\new\test.dll+0x180001000)
    #1 0x7ffb51c2102c in cart::add(int)+0x1c (C:\Program Files (x86)\net\cart.dll+0x18000102c)
    #2 0x7ff63a4d105d in main C:\My Code\shop.cc:26`, `
1 sanitizer SIGSEGV
elf 0x180001000 @0x7ffb51c21000 in C:\new\test.dll exact
elf 0x18000102c @0x7ffb51c2102c cart::add(int) in C:\Program Files (x86)\net\cart.dll
abs @0x7ff63a4d105d main at C:\My Code\shop.cc:26`},
		{"kv on x86", `(1a2c.3f10): Break instruction exception - code 80000003 (first chance)
ntdll!LdrpDoDebuggerBreak+0x2b:
(1a2c.3f10): Integer divide-by-zero - code c0000094 (first chance)
(1a2c.3f10): Integer divide-by-zero - code c0000094 (!!! second chance !!!)
0:000> kvn
 # ChildEBP RetAddr  Args to Child
00 0019fe40 00d710b4 00000000 00000001 0019fe80 shop!cart::poke (FPO: [0,0,4])
WARNING: Stack unwind information not available. Following frames may be wrong.
01 (Inline) -------- -------- -------- -------- shop!half+0x3 (Inline Function @ 00d710b4) (CONV: cdecl) [c:\src\price.h @ 7]
02 0019fe60 00412345 00000000 00000001 0019fe80 shop+0x10b4
03 0019fe80 00000000 00000000 00000001 0019fe80 0x412345`, `
1 windbg SIGFPE
symbol cart::poke +0 in shop exact
name half in shop at c:\src\price.h:7
base 0x10b4 @0xd710b4 in shop
abs @0x412345`},
		{"!analyze", `(1a2c.3f10): Security check failure or stack buffer overrun - code c0000409 (first/second chance not available)
ntdll!NtGetContextThread+0x14:
` + strings.Repeat("    Key  : Analysis.CPU\n", 90) + `   ExceptionCode: c0000409 (Security check failure or stack buffer overrun)
STACK_TEXT:
00000000´0011fd08 00007ffb´51c2102d     : 00000000´00000000 00000000´00000000 00000000´00000000 00000000´00000000 : ucrtbase!abort+0x4e
00000000´0011fd10 00000000´00000000     : 00000000´00000000 00000000´00000000 00000000´00000000 00000000´00000000 : cart!Box<int,2>::operator()+0x1d [C:\a b\cart.cc @ 16]`, `
1 windbg SIGABRT
symbol NtGetContextThread +20 in ntdll exact
1 windbg SIGABRT
symbol abort +78 in ucrtbase exact
symbol @0x7ffb51c2102d Box<int,2>::operator() +29 in cart at C:\a b\cart.cc:16`},
		{"a fault in an inlined function", `00 (Inline Function) --------´-------- shop!half+0x3 [c:\price.h @ 7]
01 00000000´0011fd08 00007ff6´3a4d105e shop!ring_up+0x1b
02 00000000´0011fd10 00000000´00000000 shop+0x105e`, `
1 windbg backtrace
name half in shop exact at c:\price.h:7
symbol ring_up +27 in shop exact
base 0x105e @0x7ff63a4d105e in shop`},
		{"std::stacktrace", `0> cart+0x102D
1> C:\new (2)\shop.cc(26): shop!main+0x2E`, `
1 msvc-stacktrace backtrace
base 0x102d in cart
symbol main +46 in shop at C:\new (2)\shop.cc:26`},
		{"Event Log, translated", `Name des fehlerhaften Moduls: my cart.dll, Version: 1.2.0.0, Zeitstempel: 0x69A7BDBF
Ausnahmecode: 0xc0000374
Fehleroffset: 0x0000102d
ID des fehlerhaften Prozesses: 0x13f4
错误模块名称: unknown，版本: 0.0.0.0，时间戳: 0x00000000
异常代码: 0xc00000fd
错误偏移量: 0x00007ffb51c21000`, `
1 event-log heap-corruption
base 0x102d in my cart.dll exact 69a7bdbf
2 event-log stack-overflow
abs @0x7ffb51c21000 exact`},
		{"Event Log, on one line", `Faulting module name: cart.dll, version: 0.0.0.0, time stamp: 0x69a7bdbf Exception code: 0xc000001d Fault offset: 0x00001000 Faulting process id: 0x1a2c`, `
1 event-log SIGILL
base 0x1000 in cart.dll exact 69a7bdbf`},
		{"an older Wine", `wine: Unhandled page fault on read access to 00000000 at address 00401000 (thread 0024), starting debugger...
Unhandled exception: page fault on read access to 0x00000000 in 32-bit code (0x00401000).
Backtrace:
=>0 0x00401000 in my shop (+0x1000) (0x0033fed8)
  1 0x0040102d in my shop (+0x102c) (0x0033ffd8)
  2 0x7b463dae start+0x1d(n=<is not available>) [Z:\new\thread.c:61] in kernel32 (0x0033ffec)`, `
1 wine SIGSEGV
base 0x1000 @0x401000 in my shop exact
base 0x102d @0x40102d in my shop
abs @0x7b463dae start in kernel32 at Z:\new\thread.c:61`},
		{"chromedriver", "Stacktrace:\n\tGetHandleVerifier [0x00007FF63A4D1725+53]\n\t(No symbol) [0x00007FF63A4D16ED]", `
1 chromium backtrace
symbol @0x7ff63a4d1725 GetHandleVerifier +53
abs @0x7ff63a4d16ed`},
		{"Unity", `Crash!!!
========== OUTPUTTING STACK TRACE ==================
  ERROR: SymGetSymFromAddr64, GetLastError: 'Attempt to access invalid address.' (Address: 00007FFB51C21000)
0x00007FFB51C21000 (cart) (function-name not available)
0x000001F2A0001234 (Mono JIT Code) (wrapper managed-to-native) Till:Ring ()
0x00007FFB5C22A18B (UnityPlayer) UnityMain`, `
1 unity died
abs @0x7ffb51c21000 in cart exact
abs @0x7ffb5c22a18b UnityMain in UnityPlayer`},
		{"Unreal", `LogWindows: Error: Unhandled Exception: 0xe06d7363
LogWindows: Error: [Callstack] 0x00007ffb8e914f69 KERNELBASE.dll!UnknownFunction []
LogWindows: Error: [Callstack] 0x00007ff63a4d101b shop-Win64.exe!Till::RingUp() [D:\new\till.cpp:16]`, `
1 unreal exception
abs @0x7ffb8e914f69 in KERNELBASE.dll exact
abs @0x7ff63a4d101b Till::RingUp in shop-Win64.exe at D:\new\till.cpp:16`},
		{"Go", `Exception 0xc0000005 0x1 0x0 0x7ffb51c21000
PC=0x7ffb51c21000
signal arrived during external code execution

runtime.cgocall(0x1, 0x2)
	C:/Program Files/Go/src/runtime/cgocall.go:167 +0x3e`, `
1 go SIGSEGV
abs @0x7ffb51c21000 exact
name runtime.cgocall at C:/Program Files/Go/src/runtime/cgocall.go:167`},
		{"HotSpot", `#  EXCEPTION_STACK_OVERFLOW (0xc00000fd) at pc=0x00007ffb51c21000, pid=6700, tid=16144
C  [cart.dll+0x1000]`, `
1 hotspot stack-overflow
base 0x1000 in cart.dll exact`},
	} {
		log := windowsLog(c.log)
		var got strings.Builder
		for _, trace := range tracesIn(log) {
			fmt.Fprintf(&got, "\n%d %s %s", trace.Report, trace.Dialect, trace.Crash)
			for _, f := range trace.Frames {
				got.WriteString("\n" + strings.TrimSpace(spell(f)+" "+f.BuildID))
			}
		}
		if diff := cmp.Diff(c.want, got.String()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
		checkProperties(t, log, 97, parse.Options{})
	}
}

func TestDebuggersListOfModules(t *testing.T) {
	log := windowsLog(`0:000> lm
start             end                 module name
00007ff6´3a4d0000 00007ff6´3a4d5000   shop     C (no symbols)
00007ffb´51c20000 00007ffb´51c24000   cart       (deferred)`)
	want := []parse.Map{{Start: int64(strings.Index(log, "00007ff6")), Partial: true, Mappings: []parse.Mapping{
		{Start: 0x7ff63a4d0000, End: 0x7ff63a4d5000, Kind: parse.BaseRelative, Executable: true, Object: "shop"},
		{Start: 0x7ffb51c20000, End: 0x7ffb51c24000, Kind: parse.BaseRelative, Executable: true, Object: "cart"},
	}}}
	if diff := cmp.Diff(want, joined(inBatches(log, len(log)+1, parse.Options{})).Maps); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestExceptionCodes(t *testing.T) {
	for log, want := range map[string][]string{
		"1/1 Test #1: cart .....Exit code 0xc0000409\n***Exception:   0.02 sec\n0% tests passed\n\t  1 - cart (Exit code 0xc0000409\n)": {"cart SIGABRT"},
		"1/1 Test #1: cart .....Exit code 0xc0000409\n***Exception:   0.02 sec\nAssertion failed: n, file C:\\a b\\new.cc, line 3":      {"cart assertion"},
		"1/1 cart   FAIL            0.02s   (exit status 3221225477 or signal 3221225349 SIGinvalid)":                                   {"cart SIGSEGV"},
		"FAIL: //shop:cart (Exit -1073741571) (see C:/logs/test.log)":                                                                   {"//shop:cart stack-overflow"},
		"       ABORT [   0.1s] shop adds\n           - with code 0xc0000094: Integer division by zero":                                 {"shop adds SIGFPE"},
		"[ RUN      ] A.B\nunknown file: error: SEH exception with code 0xc0000005 thrown in the test body.\n[  FAILED  ] A.B (0 ms)":   {"A.B SIGSEGV"},
		"process didn't exit successfully: ´D:\\new\\shop-0123456789abcdef.exe´ (exit code: 0xc0000374, STATUS_HEAP_CORRUPTION)":        {" heap-corruption"},
		"##[error]Process completed with exit code -1073741819.":                                                                        {" SIGSEGV"},
		"Command 'shop' returned non-zero exit status 3221226505.":                                                                      {" SIGABRT"},
		"C:\\shop.exe (process 812) exited with code -2147483645.":                                                                      {" SIGTRAP"},
		"Process finished with exit code -1073741795 (0xC000001D)":                                                                      {" SIGILL"},
		"Unhandled exception at 0x00007FFB51C21000 (cart.dll) in shop.exe: 0xC0000005: Access violation writing location 0x0.":          {" SIGSEGV"},
		"Windows fatal exception: access violation":                                                                                     {" SIGSEGV"},

		"Windows fatal exception: code 0x8001010d":                           nil,
		"shop exited with code 0xC000013A":                                   nil, // Ctrl+C
		"shop exited with code 3221225781":                                   nil, // a DLL is missing
		"the test should fail with exit code 0xc0000005":                     nil,
		"#define STATUS_ACCESS_VIOLATION 0xC0000005":                         nil,
		"case EXCEPTION_ACCESS_VIOLATION:":                                   nil,
		"object at 0xc000012345 has 3221225477 bytes":                        nil,
		"(1a2c.3f10): C++ EH exception - code e06d7363 (first chance)":       nil,
		"(1a2c.3f10): Access violation - code c0000005 (first chance)\nfine": nil,
	} {
		checkTests(t, windowsLog(log), want...)
	}
}

func candidatesIn(log string) (all []parse.Candidate) {
	for _, batch := range inBatches(log, len(log)+1, parse.Options{}) {
		all = append(all, batch.Candidates...)
	}
	return all
}

func TestUnlistedLayoutsOfWindows(t *testing.T) {
	for row, want := range map[string]string{
		`at C:\Program Files (x86)\new\cart.dll ~ 0x10%dd`: `C:\Program Files (x86)\new\cart.dll`,
		`- cart!checkout+0x%dd`:                            "checkout +29 in cart",
		`frame 00007ffb´51c210%dd`:                         "0x7ffb51c2101d",
	} {
		log := windowsLog(fmt.Sprintf(row+"\n"+row+"\n"+row, 1, 2, 3))
		var got []string
		for _, candidate := range candidatesIn(log) {
			got = append(got, spell(candidate.Readings[0][0].Frame))
		}
		if len(got) != 1 || !strings.Contains(got[0], want) {
			t.Errorf("%s: %q lacks %q", row, got, want)
		}
	}
}
