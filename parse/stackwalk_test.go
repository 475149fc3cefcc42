package parse_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/parse"
)

// The layouts are those that the two producers' sources print, with the sample program's names.
func TestStackwalk(t *testing.T) {
	for _, c := range []struct{ name, log, want string }{
		{"Breakpad on x86-64", `Operating system: Linux
                  0.0.0 Linux 6.1.0
CPU: amd64
     2 CPUs

Crash reason:  SIGSEGV /SEGV_MAPERR
Crash address: 0x0
Process uptime: not available

Thread 1 (crashed)
 0  libcart.so + 0x1110
    rax = 0x0000000000000000   rdx = 0x00007ffd00001000
    rip = 0x00007f41e4ab1110
    Found by: given as instruction pointer in context
 1  my shop + 0x1199
    rsp = 0x00007ffd00001010   rip = 0x000055d0c1a01199
    Found by: previous frame's frame pointer
 2  libc.so.6!abort + 0x12
    Found by: call frame info with scanning
 3  0x7ffd00001234
    Found by: stack scanning

Thread 0
 0  shop!Till::operator!() [shop.cc : 17 + 0x3]
    Found by: given as instruction pointer in context

Loaded modules:
0x55d0c1a00000 - 0x55d0c1a03fff  my shop  ???  (main)  (WARNING: No symbols, my shop, 0123456789ABCDEF0123456789ABCDEF0)
0x7f41e4ab0000 - 0x7f41e4ab3fff  libcart.so  ???`, `
1 stackwalk SIGSEGV
exact base-relative 0x1110 libcart.so
return-address base-relative 0x1199 my shop
return-or-adjusted symbol-relative 0x0 libc.so.6 abort
return-or-adjusted absolute 0x0 doubtful
1 stackwalk SIGSEGV bystander
exact name-only 0x0 shop Till::operator!()
my shop 0x55d0c1a04000 0123456789abcdef0123456789abcdef0
libcart.so 0x7f41e4ab4000`},
		{"rust-minidump on Windows", `Operating system: Windows NT
                  10.0.19045
CPU: amd64

Crash reason:  EXCEPTION_ACCESS_VIOLATION_WRITE
Crash address: 0x0000000000000000
Crashing instruction: ´mov dword [rcx], edx´
Memory accessed by instruction:
  0. Address: 0x0000000000000000
     Size: 4
Process uptime: 3 seconds

Thread 2 till (crashed) - tid: 812
 0  cart.dll + 0x1000
     rip = 0x00007ffb51c21000
    Found by: given as instruction pointer in context
 1  cart.dll + 0x102c
     rsp = 0x000000000011fd10    rip = 0x00007ffb51c2102d
    Found by: call frame info
 2  shop.exe!<unknown in shop.pdb> + 0x5d
    Found by: stack scanning

Thread 0 main - tid: 811
 0  ntdll.dll + 0x9d144
    Found by: given as instruction pointer in context

Loaded modules:
0x7ffb51c20000 - 0x7ffb51c23fff  cart.dll  1.2.0.0

Unloaded modules:
0x7ffb51d20000 - 0x7ffb51d23fff  old.dll`, `
1 stackwalk SIGSEGV
exact base-relative 0x1000 cart.dll
adjusted base-relative 0x102c cart.dll
return-or-adjusted name-only 0x0 shop.exe doubtful
1 stackwalk SIGSEGV bystander
exact base-relative 0x9d144 ntdll.dll
cart.dll 0x7ffb51c24000`},
		{"a dump that was asked for", `Operating system: Android
CPU: arm

No crash
Process uptime: 3 seconds

Thread 0 (requested dump, did not crash)
 0  libcart.so + 0x1110
 1  libcart.so + 0x1126`, `
1 stackwalk
exact base-relative 0x1110 libcart.so
adjusted base-relative 0x1126 libcart.so`},
		{"two dumps with -m", `OS|Mac OS X|14.1.0 23B74
CPU|arm64||8
GPU|||
Crash|EXC_BAD_ACCESS / KERN_INVALID_ADDRESS|0x0|1
Module|shop||shop|0123456789ABCDEF0123456789ABCDEF0|0x102a64000|0x102a67fff|1

0|0|libsystem_kernel.dylib|read|||0x8
0|1|shop|main|/src/shop.cc|26|0x4
1|0|shop||||0x3e8
1|1|shop||||0x428
1|2|||||0x1234
OS|Linux|0.0.0 Linux 6.1.0
CPU|x86|GenuineIntel family 6|2
Crash|SIGABRT|0x32c|0

0|0|shop||||0x1110
0|1|shop||||0x1199`, `
1 stackwalk-m SIGSEGV bystander
exact symbol-relative 0x0 libsystem_kernel.dylib read
adjusted name-only 0x0 shop main 0123456789abcdef0123456789abcdef0
1 stackwalk-m SIGSEGV
exact base-relative 0x3e8 shop 0123456789abcdef0123456789abcdef0
adjusted base-relative 0x428 shop 0123456789abcdef0123456789abcdef0
adjusted absolute 0x0
2 stackwalk-m SIGABRT
exact base-relative 0x1110 shop
return-or-adjusted base-relative 0x1199 shop`},
		{"ordinary text", `Operating system: Linux
CPU: arm64
Thread 3 started
Crash reason: the driver was asleep
Crash|course|for|beginners`, ``},
	} {
		log := windowsLog(c.log)
		if diff := cmp.Diff(c.want, spellWalk(log)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.name, diff)
		}
		checkProperties(t, log, 97, parse.Options{})
	}
}

func spellWalk(log string) string {
	var got strings.Builder
	say := func(words ...string) {
		got.WriteString("\n" + strings.Join(strings.Fields(strings.Join(words, " ")), " "))
	}
	for _, trace := range tracesIn(log) {
		say(fmt.Sprint(trace.Report), trace.Dialect, trace.Crash, map[bool]string{true: "bystander"}[trace.Bystander])
		for _, f := range trace.Frames {
			say(fmt.Sprintf("%v %v %#x", f.Position, f.Kind, f.Offset), f.Object, f.Symbol, f.BuildID, map[bool]string{true: "doubtful"}[f.Doubtful])
		}
	}
	for _, table := range joined(inBatches(log, len(log)+1, parse.Options{})).Maps {
		for _, m := range table.Mappings {
			say(m.Object, fmt.Sprintf("%#x", m.End), m.BuildID)
		}
	}
	return got.String()
}
