package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

const (
	x86   = "x86_64-linux-gnu"
	arm64 = "aarch64-linux-gnu"
	// unseen is an address in code that btfilt is not given.
	unseen = 0x7f75e06d1980
)

// signalled returns a stack from the trampoline on, with the producer's step taken from each.
func (b till) signalled(trampoline, step uint64) []uint64 {
	return append([]uint64{trampoline - step, b.line("poke") - step}, b.callers(-step)...)
}

func TestAFaultThatWasSteppedBack(t *testing.T) {
	t.Parallel()
	intel, arm := buildTill(t, x86, "-static"), buildTill(t, arm64, "-static")
	const (
		seastar = "  0x%[2]x"
		vdso    = "[vdso] (__kernel_rt_sigreturn+0)"
	)
	sanitizer := func(stack []uint64) string {
		return strings.Replace(rows("    #%d 0x%x  (till+0x%[2]x)", stack...), "(till", "(libgone.so", 1)
	}
	all := []string{"poke", "add", "total", "ring"}
	seen := intel.entry("resume")
	intel.expect("Backtrace:\n"+rows(seastar, intel.signalled(seen, 1)...), all...)
	intel.expect("Backtrace:\n"+rows(seastar, intel.signalled(seen, 0)...), all...)
	intel.expect("Backtrace:\n"+rows(seastar, intel.signalled(unseen, 1)...), all...)
	intel.expect(sanitizer(intel.signalled(unseen, 1)), all...)
	arm.expect(sanitizer(arm.signalled(unseen, 4)), all...)
	arm.expect("Backtrace:\n"+rows(seastar, arm.signalled(unseen, 1)...), all...)
	// folly leaves the fault alone on x86, but not on AArch64.
	intel.expect(rows("    @ %016[2]x (unknown)", slices.Concat([]uint64{seen - 1, intel.line("poke")}, intel.callers(^uint64(0)))...), all...)
	arm.expect(rows("    @ %016[2]x (unknown)", arm.signalled(unseen, 1)...), all...)

	tombstone := rows("      #%02d pc %016x  /data/till", arm.signalled(0x5c4, 4)...)
	arm.expect(strings.Replace(tombstone, "/data/till", vdso, 1), all...)
}

// No compiler here builds for Xtensa, so x86 stands in.
func TestESP32StepsBackFromTheFaultOrNot(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	pc := b.line("poke")
	for _, first := range []uint64{pc, pc - 3} {
		log := fmt.Sprintf("Guru Meditation Error: Core  0 panic'ed (StoreProhibited).\nCore  0 register dump:\n"+
			"PC      : 0x%08x  PS      : 0x00060330\n\nBacktrace: 0x%08x:0x3ffb1f40 0x%08x:0x3ffb1f60\n", pc, first, b.returnIn("add")-3)
		b.expect(log, "poke", "poke", "add")
	}
}

func TestFramePointersPassOverTheFault(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	const envoy, glog = "[backtrace] #%d: [%#x]", "    @ %#[2]x (unknown)"
	callersOnly := append([]uint64{b.entry("resume")}, b.callers(0)...)
	b.expect(rows(envoy, callersOnly...), "add", "total", "ring")
	b.expect(rows(envoy, b.signalled(b.entry("resume"), 0)...), "poke", "add", "total", "ring")
	b.expect(fmt.Sprintf("PC: @ %#x (unknown)\n", b.line("poke"))+rows(glog, callersOnly...), "poke", "add", "total", "ring")
}

func TestHotSpotStartsAFailedCheckAtACall(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, asLibrary()...)
	callers := b.callers(0)
	// The calls outweigh the name, which is not this program's.
	log := fmt.Sprintf("Native frames: (V=VM code)\nV  [till+%#x]  VMError::report_and_die()+0x9\n", callers[0])
	b.expect(log+rows("V  [till+%#[2]x]", callers[1:]...), "add", "total", "ring")
}

func TestHandlerThatCopiesASanitizersLayout(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	stack := append([]uint64{b.line("poke")}, b.callers(0)...)
	b.expect("till: caught signal 11\n"+rows("    #%d 0x%x  (till+0x%[2]x)", stack...), "poke", "add", "total", "ring")
}

func TestBareAddressesUnderAHeadingRefuseAnotherBuild(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	b.expect("till: caught signal 11\n"+rows("%#[2]x", b.callers(0)...), "add", "total", "ring")
	b.expect("till: caught signal 11\n" + rows("%#[2]x", b.callers(2)...))
}

func TestRunawayRecursionInAnUnlistedLayout(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	const depth = 12
	row := fmt.Sprintf("  ~ till ~ add+%#x\n", b.returnIn("add")-b.entry("add"))
	b.expect("till: caught signal 11\n"+fmt.Sprintf("  ~ till ~ poke+%#x\n", b.line("poke")-b.entry("poke"))+strings.Repeat(row, depth),
		append([]string{"poke"}, slices.Repeat([]string{"add"}, depth)...)...)
}

func TestFaultRightAfterACall(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static", "-DBEFORE=", `-DFAULT=__asm__ volatile("movl $0, 0")`)
	fault := b.line("poke")
	assertEqual(t, fault, b.returnIn("poke"))
	const heading, glog, glibc = "till: caught signal 11\n", "    @ %#[2]x (unknown)", "till() [%#[2]x]"
	stack := append([]uint64{fault}, b.callers(0)...)
	all := []string{"poke", "add", "total", "ring"}
	b.expect(heading+rows(glog, append([]uint64{unseen + 0x1235, unseen}, stack...)...), all...)
	b.expect(fmt.Sprintf("till: caught signal 11 at rip %#x\n", fault)+rows(glibc, stack...), all...)
	b.expect(heading+rows(glibc, append([]uint64{fault}, stack...)...), append([]string{"poke"}, all...)...)
	b.expect(heading+rows("    #%d 0x%x  (till+0x%[2]x)", append([]uint64{fault}, b.callers(^uint64(0))...)...), all...)
}

func TestUnreadLineAfterTheTrampolineMayBeTheFault(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	const glibc = "till() [%#[2]x]"
	b.expect("till: caught signal 11\n"+rows(glibc, b.entry("resume"))+"till: poke\n"+rows(glibc, b.callers(0)...), "add", "total", "ring")
}

func TestCallerBelowAKnownFaultMustFollowACall(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	stack := append([]uint64{b.line("poke")}, b.callers(0)...)
	stack[2] += 2
	b.expect("Program received signal SIGSEGV, Segmentation fault.\n"+rows("#%d  0x%016x in ?? ()", stack...), "poke", "add", "ring")
}

func TestTraps(t *testing.T) {
	t.Parallel()
	const gdb = "Program received signal %s, Stopped.\n#0  0x%016x in ?? ()\n"
	t.Run("int3 shows the address after it", func(t *testing.T) {
		b := buildTill(t, x86, "-static", "-DFAULT=__builtin_debugtrap()")
		b.expect(fmt.Sprintf(gdb, "SIGTRAP", b.line("poke")+1), "poke")
	})
	t.Run("another instruction ends in its byte", func(t *testing.T) {
		b := buildTill(t, x86, "-static", `-DBEFORE=__asm__ volatile("movb $0xcc, %%al" ::: "eax")`)
		b.expect(fmt.Sprintf(gdb, "SIGSEGV", b.line("poke")), "poke")
	})
	for target, signal := range map[string]string{x86: "SIGILL", arm64: "SIGTRAP"} {
		t.Run("a trap after a call on "+target, func(t *testing.T) {
			b := buildTill(t, target, "-static")
			assertEqual(t, b.line("stop"), b.returnIn("stop"))
			b.expect(fmt.Sprintf(gdb, signal, b.line("stop")), "stop")
			b.expect("*** "+signal+" received\n"+rows("    @ %#[2]x (unknown)", unseen, b.line("stop"), b.returnIn("add")), "stop", "add")
			// The handler has left its own frames out, or glog knows no PC.
			b.expect("*** "+signal+" received\n"+rows("    @ %#[2]x (unknown)", b.line("stop"), b.returnIn("add")), "stop", "add")
			b.expect("PC: @ 0x0 (unknown)\n*** "+signal+" received\n"+rows("    @ %#[2]x (unknown)", unseen, b.line("stop")), "stop")
		})
	}
}
