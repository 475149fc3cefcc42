package e2e

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// Small programs from testdata/kernel stand in for vmlinux and its modules.

// compileKernelPart builds an object file, which can serve as a module.
func compileKernelPart(t *testing.T, source, path string, flags ...string) string {
	t.Helper()
	testenv.Write(t, path, "")
	testenv.Run(t, "", "clang-22", append(flags, "-g", "-O0", "-fno-pic", "-c", testenv.Path("kernel/"+source), "-o", path)...)
	return path
}

// linkKernel builds a vmlinux from cart.c and further parts.
func linkKernel(t *testing.T, path string, flags []string, parts ...string) string {
	t.Helper()
	testenv.Write(t, path, "")
	cart := compileKernelPart(t, "cart.c", filepath.Join(t.TempDir(), "cart.o"), flags...)
	testenv.Run(t, "", "ld.lld-22", append([]string{"--build-id", "-e", "ring", "-o", path, cart}, parts...)...)
	return path
}

func asRelease(release string) string { return "-DRELEASE=" + strconv.Quote(release) }

// afterFirstCall spells a function's first return address as the kernel does: its
// size reaches to the next function. Of namesakes, it takes the first.
func afterFirstCall(t *testing.T, path, function string) string {
	t.Helper()
	listing := testenv.Run(t, "", "llvm-objdump-22", "-d", "--no-show-raw-insn", path)
	found := regexp.MustCompile(`(?s)(\w+) <` + function + `>:.*?\t(?:callq|bl|jalr|brasl)\s[^\n]*\n *(\w+):`).FindStringSubmatch(listing)
	start, _ := strconv.ParseUint(found[1], 16, 64)
	returnsTo, _ := strconv.ParseUint(found[2], 16, 64)

	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	end := file.Section(".text").Addr + 0x1000 // the last takes in the rest of its page
	symbols, _ := file.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Value > start {
			end = min(end, s.Value)
		}
	}
	return fmt.Sprintf("%s+%#x/%#x", function, returnsTo-start, end-start)
}

// kernelLines gives each frame's line, or else its problem.
func kernelLines(t *testing.T, log string, args ...string) (lines []string, stderr string) {
	t.Helper()
	r := btfilt(t, log, append(args, "--format", "json")...)
	for _, one := range decodeTraces(t, r.stdout) {
		for _, f := range one.Frames {
			if len(f.Locations) > 0 && f.Locations[0].Line != 0 {
				lines = append(lines, strconv.Itoa(f.Locations[0].Line))
			} else {
				lines = append(lines, f.Problem)
			}
		}
	}
	return lines, r.stderr
}

func markedIn(t *testing.T, source string, tags ...string) (lines []string) {
	t.Helper()
	for _, tag := range tags {
		lines = append(lines, strconv.Itoa(testenv.Line(t, "kernel/"+source, tag)))
	}
	return lines
}

func kernelDump(release string, frames ...string) string {
	return "CPU: 0 PID: 812 Comm: shop Not tainted " + release + " #1\nCall Trace:\n " + strings.Join(frames, "\n ") + "\n"
}

func TestKernelFaultIsExactOnEachArchitecture(t *testing.T) {
	t.Parallel()
	for target, c := range map[string]struct {
		log  string
		want []string
	}{
		"x86_64":      {"RIP: 0010:POKE\nCall Trace:\n RING\n POKE (K)\n", []string{"fault", "ring", "fault"}},
		"aarch64":     {"pc : POKE\nlr : RING\nCall trace:\n POKE\n RING\n", []string{"fault", "ring", "fault", "ring"}},
		"armv7a":      {"PC is at POKE\n[<bf01200c>] (poke [cart]) from [<bf012120>] (RING)\n", []string{"fault", "ring"}},
		"riscv64":     {"epc : POKE\n[<ffffffff01b70abc>] POKE\n[<ffffffff01b70def>] RING\n", []string{"fault", "fault", "ring"}},
		"powerpc64le": {"NIP [c008000000010abc] POKE\nCall Trace:\n[c000000004e2fc00] [c008000000010def] RING\n", []string{"fault", "ring"}},
		"s390x":       {"Krnl PSW : 0704d00180000000 000003ff80001abc (POKE)\n [<000003ff80001abc>] POKE\n([<000003ff80001def>] RING)\n", []string{"fault", "fault", "ring"}},
	} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			module := compileKernelPart(t, "cart.c", filepath.Join(t.TempDir(), "cart.ko"), "--target="+target+"-linux-gnu")
			poke, ring := afterFirstCall(t, module, "poke"), afterFirstCall(t, module, "ring")
			if target == "powerpc64le" {
				poke = shiftedBy(t, poke, 4) // a nop follows each call
			}
			got, _ := kernelLines(t, strings.NewReplacer("POKE", poke+" [cart]", "RING", ring+" [cart]").Replace(c.log), "-e", module)
			assertEqual(t, got, markedIn(t, "cart.c", c.want...))
		})
	}
}

func shiftedBy(t *testing.T, frame string, distance int) string {
	t.Helper()
	name, numbers, _ := strings.Cut(frame, "+")
	var offset, size int
	if _, err := fmt.Sscanf(numbers, "0x%x/0x%x", &offset, &size); err != nil {
		t.Fatal(err)
	}
	return fmt.Sprintf("%s+%#x/%#x", name, offset+distance, size)
}

func TestKernelIsChosenByRelease(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	older := linkKernel(t, filepath.Join(root, "usr/lib/debug/boot/vmlinux-6.1.0-1-shop"), []string{asRelease("6.1.0-1-shop")})
	newer := linkKernel(t, filepath.Join(root, "build/vmlinux"), []string{asRelease("6.1.0-2-shop")})
	debugOnly := filepath.Join(t.TempDir(), "vmlinux-6.1.0-1-shop.debug")
	testenv.Run(t, "", "objcopy", "--only-keep-debug", older, debugOnly)
	ring := afterFirstCall(t, newer, "ring")

	for _, c := range []struct{ release, flag, path, message string }{
		{"6.1.0-1-shop", "-d", root, ""},
		{"6.1.0-2-shop", "-d", root, ""},
		{"6.1.0-1-shop", "-e", debugOnly, ""},
		{"6.1.0-2-shop", "-e", debugOnly, "is of release 6.1.0-1-shop, and the log is of 6.1.0-2-shop"},
		{"6.1.0-1-shop", "-e", newer, "is of release 6.1.0-2-shop, and the log is of 6.1.0-1-shop"},
		{"6.1.0-3-shop", "-d", root, "wrong binary"},
		{"6.1.0-3-shop", "-d", t.TempDir(), "give that of 6.1.0-3-shop"},
		{"unknown", "-d", root, "several builds fit"},
	} {
		got, stderr := kernelLines(t, kernelDump(c.release, ring), c.flag, c.path)
		assertEqual(t, slices.Equal(got, markedIn(t, "cart.c", "ring")), c.message == "")
		assertContains(t, stderr, c.message)
	}
}

func TestKernelIsChosenBySizes(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	last := compileKernelPart(t, "worker.c", filepath.Join(t.TempDir(), "worker.o"), "-DKIND=2")
	right := linkKernel(t, filepath.Join(root, "a/vmlinux"), nil, last)
	other := linkKernel(t, filepath.Join(root, "b/vmlinux"), []string{"-DLONGER"}, last)
	poke, ring := afterFirstCall(t, right, "poke"), afterFirstCall(t, right, "ring")

	got, _ := kernelLines(t, kernelDump("unknown", poke, ring), "-d", root)
	assertEqual(t, got, markedIn(t, "cart.c", "before-fault", "ring"))

	got, stderr := kernelLines(t, kernelDump("unknown", poke, ring), "-e", other)
	assertEqual(t, got, []string{"wrong-binary", "wrong-binary"})
	assertOneMessage(t, stderr, other+" has no ring of size 0x")

	got, stderr = kernelLines(t, kernelDump("unknown", poke, "checkout+0x1a/0x40"), "-e", right)
	assertEqual(t, got, []string{"wrong-binary", "wrong-binary"})
	assertOneMessage(t, stderr, "has no function checkout")

	// Neither generated code nor a guess that is no return address speaks against the file.
	got, _ = kernelLines(t, kernelDump("unknown", poke, "bpf_prog_6deef7357e7b4530+0x1a/0x58", "? "+shiftedBy(t, ring, 1)), "-e", right)
	assertEqual(t, got, append(markedIn(t, "cart.c", "before-fault"), "no-debug-info", "outside-code"))
}

func TestKernelFrameAfterAnInterruptIsExact(t *testing.T) {
	t.Parallel()
	module := compileKernelPart(t, "cart.c", filepath.Join(t.TempDir(), "cart.ko"), "--target=aarch64-linux-gnu")
	atCall := shiftedBy(t, afterFirstCall(t, module, "poke"), -8) // the line's first instruction
	got, _ := kernelLines(t, kernelDump("6.1.0", "el1h_64_irq+0x64/0x68", atCall+" [cart]"), "-e", module)
	assertEqual(t, got[1:], markedIn(t, "cart.c", "before-fault"))
}

func TestKernelNamesakes(t *testing.T) {
	t.Parallel()
	parts := map[rune]string{}
	for _, kind := range "123" {
		parts[kind] = compileKernelPart(t, "worker.c", filepath.Join(t.TempDir(), "worker.o"), "-DKIND="+string(kind))
	}
	for kinds, want := range map[string][]string{
		"122": markedIn(t, "worker.c", "long"),
		"211": markedIn(t, "worker.c", "short"),
		"221": markedIn(t, "worker.c", "short"),
		"231": {"no-debug-info"},
	} {
		var linked []string
		for _, kind := range kinds {
			linked = append(linked, testenv.Write(t, filepath.Join(t.TempDir(), "worker.o"), testenv.Read(t, parts[kind])))
		}
		vmlinux := linkKernel(t, filepath.Join(t.TempDir(), "vmlinux"), nil, linked...)
		got, _ := kernelLines(t, kernelDump("6.1.0", afterFirstCall(t, vmlinux, "worker")), "-e", vmlinux)
		assertEqual(t, got, want)
	}
}

func TestModuleFrameIsOnlyLookedUpInItsModule(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	vmlinux := linkKernel(t, filepath.Join(root, "vmlinux"), nil)
	linkKernel(t, filepath.Join(root, "sbin/cart"), nil)
	got, _ := kernelLines(t, kernelDump("6.1.0", afterFirstCall(t, vmlinux, "poke")+" [cart]"), "-e", vmlinux, "-d", root)
	assertEqual(t, got, []string{"no-object"})
}

func TestCompressedModulesOfTwoReleases(t *testing.T) {
	t.Parallel()
	build := func(release string, flags ...string) string {
		return compileKernelPart(t, "cart.c", filepath.Join(t.TempDir(), "cart.ko"), append(flags, "-DMODULE", asRelease(release))...)
	}
	right, other := build("6.1.0-2-shop"), build("6.1.0-1-shop", "-DLONGER")
	log := kernelDump("6.1.0-2-shop", afterFirstCall(t, right, "poke")+" [shop_cart]")
	for suffix, tool := range map[string]string{".gz": "gzip", ".xz": "xz", ".zst": "zstd"} {
		root := t.TempDir()
		packed := testenv.Run(t, "", tool, "-c", right)
		path := testenv.Write(t, filepath.Join(root, "b/shop-cart.ko"+suffix), packed)
		otherPath := testenv.Write(t, filepath.Join(root, "a/shop-cart.ko"+suffix), testenv.Run(t, "", tool, "-c", other))
		for _, args := range [][]string{{"-d", root}, {"-e", path}} {
			got, _ := kernelLines(t, log, args...)
			assertEqual(t, got, markedIn(t, "cart.c", "before-fault"))
		}
		got, _ := kernelLines(t, log, "-e", otherPath)
		assertEqual(t, got, []string{"wrong-binary"})

		testenv.Write(t, path, packed[:len(packed)/2])
		_, stderr := kernelLines(t, log, "-d", filepath.Dir(path))
		assertOneMessage(t, stderr, path+": does not decompress")

		bomb := testenv.Write(t, filepath.Join(t.TempDir(), "bomb"), testenv.Read(t, right)+strings.Repeat("\x00", 9<<20))
		testenv.Write(t, path, testenv.Run(t, "", tool, "-1", "-c", bomb))
		_, stderr = kernelLines(t, log, "-d", filepath.Dir(path))
		assertOneMessage(t, stderr, path+": does not decompress: it is over the limit")
	}
}
