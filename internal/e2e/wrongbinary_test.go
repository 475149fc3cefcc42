package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func TestAnotherBuildIDIsRefused(t *testing.T) {
	t.Parallel()
	const sameCode variant = "gcc-dwarf4"
	id := readImage(t, complete.app()).buildID(t)
	found := readImage(t, sameCode.app()).buildID(t)
	log := complete.logWithID(t, "/gone/app", id)

	got, stderr := shortChains(t, log, "-d", sameCode.file("."))
	assertEqual(t, got, complete.refused(t, "wrong-binary"))
	assertOneMessage(t, stderr, "wrong binary", id, found, "(10 frames)")

	// The user's word counts, as long as the code does not speak against it.
	got, stderr = shortChains(t, log, "-e", sameCode.app())
	assertEqual(t, got, complete.chains(t))
	assertOneMessage(t, stderr, id, found, "using it because its call sites fit")

	got, stderr = shortChains(t, log, "-e", otherBuild.app())
	assertEqual(t, got, complete.refused(t, "wrong-binary"))
	assertOneMessage(t, stderr, "wrong binary")

	// The file with the logged ID wins even so.
	got, _ = shortChains(t, log, "-e", sameCode.app(), "-d", complete.file("."))
	assertEqual(t, got, complete.chains(t))
	assertEqual(t, traces(t, log, "-e", sameCode.app(), "-d", complete.file("."))[0].Frames[0].BuildID, id)
}

func TestAnotherBuildIsRefusedByItsCallSites(t *testing.T) {
	t.Parallel()
	// As if a few instructions had been added at the start.
	const shift = 4
	for _, v := range []variant{complete, "clang-dwarf5", "i386", "thumb", "aarch64", "aarch64-be", "riscv64"} {
		var log strings.Builder
		for _, c := range v.calls(t) {
			fmt.Fprintf(&log, "app(+%#x) [%#x]\n", c.returnsTo+shift, 0x55550000+c.returnsTo+shift)
		}
		for _, args := range [][]string{{"-e", v.app()}, {"-d", v.file(".")}} {
			got, stderr := shortChains(t, log.String(), args...)
			assertEqual(t, got, v.refused(t, "wrong-binary"))
			assertOneMessage(t, stderr, "wrong binary: most of the return addresses follow no call")
		}
	}
}

// A debug file has no code that could show it to be stale, but its object does.
func TestAStaleObjectTakesItsDebugFileWithIt(t *testing.T) {
	t.Parallel()
	var log strings.Builder
	for _, c := range stripped.calls(t) {
		fmt.Fprintf(&log, "/srv/bin/app(+%#x) [%#x]\n", c.returnsTo+4, 0x55550004+c.returnsTo)
	}
	got, stderr := shortChains(t, log.String(), "-d", layout{"app": stripped.app(), "app.debug": stripped.file("app.debug")}.create(t))
	assertEqual(t, got, stripped.refused(t, "wrong-binary"))
	assertOneMessage(t, stderr, "wrong binary: most of the return addresses follow no call")
}

func TestGSYMFilesThatHaveNoBuildID(t *testing.T) {
	t.Parallel()
	convert := func(v variant) (object, gsym string) {
		object, gsym = t.TempDir(), t.TempDir()
		testenv.Run(t, object, "llvm-objcopy-22", "--remove-section=.note.gnu.build-id", v.app(), "app")
		testenv.Run(t, object, "llvm-gsymutil-22", "--quiet", "--convert", "app", "--out-file", filepath.Join(gsym, "app.gsym"))
		testenv.Run(t, object, "llvm-objcopy-22", "--strip-all", "app")
		return object, gsym
	}
	object, gsym := convert(complete)
	otherObject, otherGSYM := convert("gcc-unoptimized")
	log := complete.log(t, "/srv/app")
	line := fmt.Sprint("till.cc:", testenv.Line(t, "objects/src/till.cc", "total"))
	assertContains(t, btfilt(t, log, "-d", object, "-d", gsym).stdout, line)
	assertContains(t, btfilt(t, log, "-d", object, "-d", otherGSYM, "-e", filepath.Join(gsym, "app.gsym")).stdout, line)
	assertOneMessage(t, btfilt(t, log, "-d", otherObject, "-d", otherGSYM).stderr, "wrong binary")
	assertOneMessage(t, btfilt(t, log, "-d", object, "-d", otherGSYM, "-d", gsym).stderr, "no ID tells which is its own")
}

func TestAnotherBuildIsRefusedByItsSymbols(t *testing.T) {
	t.Parallel()
	got, stderr := shortChains(t, "app(_ZN4shop4Till5totalEi+0x8) [0x55550778]\n", "-e", complete.app())
	assertEqual(t, got, []string{" (wrong-binary)"})
	assertOneMessage(t, stderr, "has shop::Till::total in another place")
}

// A debug-only file has no code to check, so the object at the logged path has a say.
func TestStaleGivenDebugFile(t *testing.T) {
	t.Parallel()
	const rebuilt variant = "gcc-unoptimized"
	debug := stripped.file("app.debug")
	got, stderr := shortChains(t, otherBuild.log(t, otherBuild.app()), "-e", debug)
	assertEqual(t, got, otherBuild.chains(t))
	assertOneMessage(t, stderr, "app.debug: given with -e, but it served no frame")

	// The same code under another ID and with no lines: the debug file may be right.
	got, stderr = shortChains(t, stripped.log(t, variant("symtab").app()), "-e", debug)
	assertEqual(t, got, stripped.chains(t))
	assertOneMessage(t, stderr, "app.debug: it is from another build than", "lines may be off")

	// An old log, after the program was replaced.
	stripped.assertResolves(t, stripped.log(t, rebuilt.app()), "-e", debug)
}

func TestJunkDoesNotCostTheRightBinary(t *testing.T) {
	t.Parallel()
	frames := slices.Collect(strings.Lines(complete.log(t, "app")))
	want := complete.chains(t)
	exact := func(i int) string {
		a := complete.calls(t)[i].returnsTo - 5
		return fmt.Sprintf("app(+%#x) [%#x]\n", a, 0x55550000+a)
	}
	for name, test := range map[string]struct {
		log  string
		want []string
	}{
		"one exact frame":           {exact(4), want[4:5]},
		"an exact frame on top":     {exact(4) + frames[7], []string{want[4], want[7]}},
		"a signal in the middle":    {frames[1] + exact(4) + frames[7], []string{want[1], want[4], want[7]}},
		"two signals":               {frames[1] + exact(2) + frames[3] + exact(4) + frames[7], []string{want[1], want[2], want[3], want[4], want[7]}},
		"junk at the end":           {frames[4] + frames[7] + "app(+0x99999) [0x555e9999]\n[0x1]\n[(nil)]\n", []string{want[4], want[7]}},
		"an exact frame, then junk": {exact(4) + frames[7] + "app(+0x99999) [0x555e9999]\n", []string{want[4], want[7]}},
		"a recursion of signals":    {strings.Repeat(exact(4), 5) + frames[7], append(slices.Repeat(want[4:5], 5), want[7])},
	} {
		t.Run(name, func(t *testing.T) {
			got, stderr := shortChains(t, test.log, "-e", complete.app())
			assertEqual(t, got[:len(test.want)], test.want)
			assertEqual(t, strings.Contains(stderr, "wrong binary"), false)
		})
	}
}

// Under qemu, the trampoline lies in no object.
func TestANamelessTrampolineIsNotUnresolved(t *testing.T) {
	t.Parallel()
	const v variant = "aarch64"
	frames := slices.Collect(strings.Lines(v.log(t, "app")))
	exact := v.calls(t)[4].returnsTo - 4
	log := fmt.Sprintf("%s[0x5502874000]\napp(+%#x) [%#x]\n%s", frames[1], exact, 0x55550000+exact, frames[7])
	assertEqual(t, btfilt(t, log, "--fail-on", "unresolved", "-e", v.app()).stderr, "")
}

func TestSignalsAndContextsDoNotCostTheRightBinary(t *testing.T) {
	t.Parallel()
	const source = "objects/src/contexts.c"
	for _, flags := range [][]string{{"-O2"}, {"-O0", "-no-pie"}, {"-O2", "-static"}} {
		dir := t.TempDir()
		program := filepath.Join(dir, "contexts")
		testenv.Run(t, dir, "gcc", append([]string{"-g", "-Wl,--build-id", testenv.Path(source), "-o", program}, flags...)...)
		testenv.Run(t, dir, "objcopy", "--only-keep-debug", program, "contexts.debug")
		for mode, tags := range map[string][]string{
			"context": {"report", "in_context"},
			"signals": {"report", "on_trap", "trap", "on_fault", "fault", "main"},
		} {
			var want []string
			for _, tag := range tags {
				want = append(want, fmt.Sprint(testenv.Line(t, source, tag)))
			}
			log := strings.ReplaceAll(crashOf(t, program, mode), dir, "/gone")
			for _, given := range []string{program, program + ".debug"} {
				var got []string
				for _, f := range traces(t, log, "-e", given)[0].Frames {
					if f.Problem == "wrong-binary" {
						t.Errorf("%s %q is refused:\n%s", given, flags, log)
					}
					for _, at := range f.Locations {
						if filepath.Base(at.File) == "contexts.c" {
							got = append(got, fmt.Sprint(at.Line))
						}
					}
				}
				if !slices.Equal(got, want) {
					t.Errorf("%s %q gave lines %q, want %q:\n%s", given, flags, got, want, log)
				}
			}
		}
	}
}

func TestAProfileAsAWholeRefusesAnotherBuild(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	inMain := run.frames[5].address()
	lone := heapEntry(7, fmt.Sprintf(" %#x", inMain))
	// None of these follows a call, and the first and last of a stack have an excuse.
	astray := heapEntry(1, fmt.Sprintf(" %#x %#x %#x", inMain+1, inMain+2, inMain+3))
	slip := func(by uint64) string { return heapEntry(1, fmt.Sprintf(" %#x %#x %#x", inMain, inMain+by, inMain)) }
	for name, c := range map[string]struct{ entries, want string }{
		"by itself":               {lone, "main 7\n"},
		"before a refuting stack": {lone + astray, "[shop] 7\n[shop];[shop];[shop] 1\n"},
		"after one":               {astray + lone, "[shop] 7\n[shop];[shop];[shop] 1\n"},
		"with none that refutes":  {lone + slip(1) + slip(2) + slip(3), "[shop] 7\n[shop];[shop];[shop] 3\n"},
	} {
		got := btfilt(t, heapHeading+c.entries+heapTable(run), "--format", "folded").stdout
		assertEqual(t, name+": "+got, name+": "+c.want)
	}
}
