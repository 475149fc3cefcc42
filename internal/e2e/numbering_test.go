package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

const tillBase = 0xaaaab0000000

func tillCallers() []string { return []string{"add", "total", "ring"} }

func TestNumbersThatBecameFileOffsets(t *testing.T) {
	t.Parallel()
	const boost, android = " %d# 0x%016X in ./till", "    #%02d pc %016x  /data/app/till"
	for _, c := range []struct {
		name, target, format string
		flags                []string
		step                 uint64
	}{
		{"Boost in a program", x86, boost, []string{"-static"}, 0},
		{"Android", arm64, android, asLibrary(), 4},
	} {
		t.Run(c.name, func(t *testing.T) {
			b := buildTill(t, c.target, c.flags...)
			offset, start, _ := b.code()
			b.expect(rows(c.format, b.callers(-c.step)...), tillCallers()...)
			b.expect(rows(c.format, b.callers(offset-start-c.step)...), tillCallers()...)
		})
	}
	t.Run("Boost in a library", func(t *testing.T) {
		b := buildTill(t, x86, asLibrary()...)
		offset, start, _ := b.code()
		b.expect(rows(boost, b.callers(offset - start)[0]), "add")
		b.expect(rows(boost, b.callers(offset-start+1)...))
	})
}

func TestXorgsFalseAddresses(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, asLibrary()...)
	// Only note was exported, so each offset counts from there.
	logWith := func(moved uint64) (log string) {
		for i, function := range tillCallers() {
			offset := b.returnIn(function) - b.entry("note")
			log += fmt.Sprintf("(EE) %d: ./till (note+%#x) [%#x]\n", i, offset, tillBase+b.entry(function)+offset+moved)
		}
		return log
	}
	b.expect(logWith(0), tillCallers()...)
	b.expect(logWith(0x10)) // another build

	fixed := buildTill(t, x86, "-static")
	fixed.expect(rows("(EE) %d: ./till (?+0x0) [%#x]", fixed.entry("add"), fixed.entry("total")))
	fixed.expect(rows("(EE) %d: ./till (?+0x0) [%#x]", fixed.callers(0)...), tillCallers()...)
}

// padding returns a source that keeps the code away from the start of a large page.
func padding(t *testing.T, more string) string {
	return testenv.Write(t, filepath.Join(t.TempDir(), "pad.c"), `const char pad[0x5000] = {1}; void big(void) { __asm__(".skip 0x8000"); }`+more)
}

func dmesgLine(ip, start, size uint64) string {
	return fmt.Sprintf("till[812]: segfault at 0 ip %016x sp 00007ffd1c0de440 error 6 in till[%x+%x]\n", ip, start, size)
}

func TestPageSizes(t *testing.T) {
	t.Parallel()
	b := buildTill(t, arm64, asLibrary(padding(t, ""))...)
	_, start, size := b.code()
	for _, page := range []uint64{4 << 10, 16 << 10, 64 << 10} {
		first, end := tillBase+start&-page, tillBase+(start+size+page-1)&-page
		b.expect(fmt.Sprintf("Address mapping: %x-%x /srv/till\n", first, end)+rows("#%d: [%#x]", b.callers(tillBase)...), tillCallers()...)
		b.expect(dmesgLine(tillBase+b.line("poke"), first, end-first), "poke")
	}
	b.expect(dmesgLine(tillBase+b.line("poke"), tillBase+start&^0xfff, 0x123000))
}

func TestSeveralSegmentsOfCode(t *testing.T) {
	t.Parallel()
	const low = `__attribute__((section(".low"))) void low(void) { __asm__(".skip 0x3000"); }`
	script := testenv.Write(t, filepath.Join(t.TempDir(), "till.ld"), "SECTIONS { .low 0x100000 : { *(.low) } .data : { *(.data .bss) } .text 0x200000 : { *(.text) } }")
	source := testenv.Write(t, filepath.Join(t.TempDir(), "low.c"), low)
	b := buildTill(t, x86, "-static", source, "-Wl,-T,"+script)
	_, first, _ := b.code()
	assertEqual(t, first, 0x100000)
	b.expect(dmesgLine(b.line("poke"), 0x200000, 0x1000), "poke")
}

func TestSignedReturnAddresses(t *testing.T) {
	t.Parallel()
	const glog = "    @ %#[2]x  (unknown)"
	signed := func(addresses []uint64, width int) []uint64 {
		for i := range addresses {
			addresses[i] |= uint64(0x1357+0x2111*i) << width & (1<<55 - 1)
		}
		return addresses
	}
	program := buildTill(t, arm64, "-static")
	program.expect(rows(glog, signed(program.callers(0), 48)...), tillCallers()...)
	program.expect(rows(glog, signed(program.callers(0), 39)...), tillCallers()...)
	program.expect(rows(glog, signed([]uint64{program.line("poke")}, 48)...)) // follows no call

	library := buildTill(t, arm64, asLibrary()...)
	offset, start, _ := library.code()
	first := tillBase + start&^0xfff
	maps := fmt.Sprintf("%x-%x r-xp %08x 08:01 7 /srv/till\n", first, first+0x1000, offset&^0xfff)
	library.expect(maps+rows(glog, signed(library.callers(tillBase), 48)...), tillCallers()...)

	intel := buildTill(t, x86, "-static")
	intel.expect(rows(glog, signed(intel.callers(0), 48)...))
}

func TestANamesakeRenamesNoFrame(t *testing.T) {
	t.Parallel()
	b := buildTill(t, x86, "-static")
	node := func(addresses []uint64, names ...string) (log string) {
		for i, name := range names {
			log += fmt.Sprintf(" %d: %#x %s [till]\n", i+1, addresses[i], name)
		}
		return log
	}
	b.expect(node(b.callers(0), "add(int*)", "total(int*)"), "add", "total")
	b.expect(node(b.callers(0), "inlined(int)", "total(int*)"), "add", "total")
	b.expect(node(b.callers(0), "node::Abort()", "node::FatalError(char const*)"))
	b.expect(node(b.callers(1), "node::Abort()", "node::FatalError(char const*)"))
	b.expect(fmt.Sprintf("till(_ZN4cart4pokeEv+0x9) [%#x]\n", b.returnIn("add")))
	assertContains(t, btfilt(t, node(b.callers(1), "node::Abort()"), "-e", b.path).stderr, "another function where the log has node::Abort")

	// The second line shows a load address, by which the first would be placed.
	library := buildTill(t, x86, asLibrary()...)
	callers := library.callers(1)
	library.expect(fmt.Sprintf("till(checkout+0x9) [%#x]\ntill(+%#x) [%#x]\n", tillBase+callers[0], callers[1], tillBase+callers[1]))
}

func TestCodeAtAddressZero(t *testing.T) {
	t.Parallel()
	unused := "extern volatile int sink; void unused(void) {\n" + strings.Repeat("sink = 7;\n", 200) + "}\n" +
		`__attribute__((section(".vectors"), used)) const int vectors[16] = {1};`
	for name, first := range map[string]string{"a table": "KEEP(*(.vectors))", "a function": "*(.text.poke)"} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			script := testenv.Write(t, filepath.Join(dir, "till.ld"),
				"SECTIONS { .text 0 : { "+first+" *(.text*) } .bss 0x20000000 : { *(.bss*) } /DISCARD/ : { *(.ARM.exidx*) } }")
			source := testenv.Write(t, filepath.Join(dir, "unused.c"), unused)
			// The unused function comes first, as it would have to for its claim to win.
			testenv.Run(t, dir, "clang-22", "--target=thumbv7m-none-eabi", "-g", "-O1", "-ffunction-sections", "-c", source, testenv.Path(tillSource))
			testenv.Run(t, dir, "ld.lld-22", "-e", "ring", "--gc-sections", "-T", script, "unused.o", "till.o", "-o", "till")
			// LLVM's own lines are wrong here, so offsets come from a build that discards nothing.
			plain := buildTill(t, "thumbv7m-none-eabi", "-ffunction-sections")
			b := till{t, filepath.Join(dir, "till"), testenv.Run(t, dir, "llvm-objdump-22", "-d", "till")}
			for _, function := range []string{"poke", "total"} {
				b.expect(fmt.Sprintf("%#x\n", b.entry(function)+plain.line(function)-plain.entry(function)), function)
			}
		})
	}
}

func TestCompactRelocations(t *testing.T) {
	t.Parallel()
	for _, target := range []string{x86, "i386-linux-gnu", "riscv64-linux-gnu"} {
		plain := buildTill(t, target, "-c")
		b := buildTill(t, target, "-c", "-Wa,--crel,--allow-experimental-crel")
		b.expect(fmt.Sprintf("%#x\n", plain.line("total")), "total")
	}
}

func TestFunctionDescriptors(t *testing.T) {
	t.Parallel()
	const target = "powerpc64-linux-gnu"
	b := buildTill(t, target, "-c", "-mabi=elfv1")
	// With a section for each function, the listing counts from the function's start.
	parts := buildTill(t, target, "-c", "-mabi=elfv1", "-ffunction-sections")
	offset := numberIn(t, parts.listing, `(?s)section \.text\.total:.*? (\w+):\s+bl `) + 4
	b.expect(fmt.Sprintf("till(total+%#x) [0x10001234]\n", offset), "total")
}
