package e2e

import (
	"debug/dwarf"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func (v variant) isModule() bool { return strings.HasPrefix(string(v), "module") }

func (v variant) hasDWARF() bool { return v != "symtab" && v != "minidebuginfo" && v != "no-sections" }

// The fixtures name a build folder that does not exist, so split DWARF is found beside the object.
func TestEveryKindOfDebugInfo(t *testing.T) {
	t.Parallel()
	for _, v := range allVariants(t) {
		if v.hasDWARF() && !v.isModule() && v != "icf" && v != "gcc-dwarf2-strict" {
			t.Run(string(v), func(t *testing.T) { v.assertResolves(t, v.log(t, "app"), "-e", v.app()) })
		}
	}
}

// Strict DWARF 2 has no namespaces, places of calls or range lists.
func TestStrictDWARF2HasTheInnermostLine(t *testing.T) {
	t.Parallel()
	const v variant = "gcc-dwarf2-strict"
	got, stderr := shortChains(t, v.log(t, "app"), "-e", v.app())
	for i, want := range v.chains(t) {
		assertEqual(t, markedPlace.FindString(got[i]), markedPlace.FindString(want))
	}
	assertEqual(t, stderr, "")
}

func TestFoldedFunctionKeepsNameAndLineTogether(t *testing.T) {
	t.Parallel()
	const v, unfolded variant = "icf", "clang-dwarf5"
	got, _ := shortChains(t, v.log(t, "app"), "-e", v.app())
	want := v.chains(t)
	twin := slices.IndexFunc(v.calls(t), func(c probeCall) bool { return strings.HasPrefix(c.probe, "twin") })
	if strings.HasPrefix(got[twin], "shop::twin_") && slices.Contains(unfolded.chains(t), got[twin]) {
		want[twin] = got[twin] // either is right
	}
	assertEqual(t, got, want)
}

func TestSymbolsWithoutDWARF(t *testing.T) {
	t.Parallel()
	for _, v := range []variant{"symtab", "minidebuginfo", "no-sections"} {
		want := v.named(t, "no-debug-info")
		for i, c := range v.calls(t) {
			if v == "no-sections" && !strings.Contains(c.symbol, "total") { // the only exported function
				want[i] = " (no-debug-info)"
			}
		}
		got, stderr := shortChains(t, v.log(t, "app"), "-e", v.app())
		assertEqual(t, got, want)
		assertOneMessage(t, stderr, "app: no debug info (10 frames); build with -g")
	}
}

func TestKernelModuleFrames(t *testing.T) {
	t.Parallel()
	for _, v := range slices.DeleteFunc(allVariants(t), func(v variant) bool { return !v.isModule() }) {
		t.Run(string(v), func(t *testing.T) {
			image := readImage(t, v.app())
			symbols, _ := image.parsed(t).Symbols()
			sizes := map[string]uint64{}
			for _, s := range symbols {
				sizes[s.Name] = s.Size
			}
			var log strings.Builder
			log.WriteString("Call Trace:\n")
			for _, c := range v.calls(t) {
				fmt.Fprintf(&log, " %s+%#x/%#x [shop_till]\n", c.symbol, c.returnsTo-c.start, sizes[c.symbol])
			}
			tree := t.TempDir()
			v.assertResolves(t, log.String(), "-e", image.saveAs(t, tree, "drivers", "shop-till.ko"))
			v.assertResolves(t, log.String(), "-d", tree)
		})
	}
}

func TestSplitDWARFUnderADebugFolder(t *testing.T) {
	t.Parallel()
	for _, v := range []variant{"gcc-split4", "clang-split5", "gcc-dwp4", "clang-dwp5", "dwz-multi", "dwz-sup"} {
		t.Run(string(v), func(t *testing.T) {
			alone := readImage(t, v.app()).saveAs(t, t.TempDir(), "app")
			v.assertResolves(t, v.log(t, "app"), "-e", alone, "-d", v.file("."))

			args := []string{"-e", alone}
			for _, pattern := range []string{"*.dw?", "*.debug"} {
				companions, _ := filepath.Glob(v.file(pattern))
				for _, companion := range companions {
					args = append(args, "-e", companion)
				}
			}
			v.assertResolves(t, v.log(t, "app"), args...)
		})
	}
}

func TestSupplementInASysroot(t *testing.T) {
	t.Parallel()
	const v variant = "dwz-multi"
	image := readImage(t, v.app())
	link := append([]byte("/usr/lib/debug/.dwz/"), image.section(t, ".gnu_debugaltlink")...)
	root := layout{"usr/lib/debug/.dwz/common.debug": "->/pool/1", "pool/1": v.file("common.debug"), "opt/common.debug": variant("dwz-sup").file("common.debug")}.create(t)
	image.with(t, ".gnu_debugaltlink", 0, link).saveAs(t, root, "opt", "app")
	v.assertResolves(t, v.log(t, "/opt/app"), "-d", root)
}

func TestRelocatableObjectByAddress(t *testing.T) {
	t.Parallel()
	const v variant = "module-aarch64" // all its code is in .text
	v.assertResolves(t, "", append([]string{"-e", v.app()}, everyCallAddress(t, v)...)...)
}

func TestSplitDWARFWhereItWasBuilt(t *testing.T) {
	t.Parallel()
	build := t.TempDir()
	testenv.Run(t, build, "g++", "-g", "-O1", "-gsplit-dwarf", "-c", testenv.Path("shop/shop.cc"), testenv.Path("shop/cart.cc"))
	program := filepath.Join(t.TempDir(), "shop")
	testenv.Run(t, build, "g++", "shop.o", "cart.o", "-o", program)
	assertEqual(t, places(traces(t, crashOf(t, program), "--short")...), complaintStack(t))
}

// everyAddress returns each address of a variant's code.
func everyAddress(t *testing.T, v variant) (addresses []string) {
	text := readImage(t, v.app()).parsed(t).Section(".text")
	for a := text.Addr; a < text.Addr+text.Size; a++ {
		addresses = append(addresses, fmt.Sprintf("%#x", a))
	}
	return addresses
}

// answersAt returns the locations of bare addresses, which are too close to pass for a stack.
func answersAt(t *testing.T, object string, addresses []string) (answers [][]location) {
	for _, one := range traces(t, "", append([]string{"-e", object}, addresses...)...) {
		for _, f := range one.Frames {
			answers = append(answers, f.Locations)
		}
	}
	if len(answers) != len(addresses) {
		t.Fatalf("%d answers for %d addresses", len(answers), len(addresses))
	}
	return answers
}

func TestLinesAgreeWithGoDWARF(t *testing.T) {
	t.Parallel()
	for _, v := range []variant{"gcc-dwarf2", "gcc-dwarf4", "gcc-dwarf5", "gcc-dwarf64", "gcc-lto", "clang-dwarf4", "clang-lto", "zstd", "i386", "aarch64"} {
		t.Run(string(v), func(t *testing.T) {
			file := readImage(t, v.app()).parsed(t)
			data, err := file.DWARF()
			if err != nil {
				t.Fatal(err)
			}
			lines := goDWARFLines(t, data)
			addresses := everyAddress(t, v)
			for i, chain := range answersAt(t, v.app(), addresses) {
				var got string
				if len(chain) > 0 && chain[0].Line != 0 {
					got = fmt.Sprintf("%s:%d:%d", path.Base(chain[0].File), chain[0].Line, chain[0].Column)
				}
				if want := lines[addresses[i]]; got != want {
					t.Errorf("%s is at %q, want %q", addresses[i], got, want)
				}
			}
		})
	}
}

// goDWARFLines maps each address to its row, leaving out sequences that were discarded.
func goDWARFLines(t *testing.T, data *dwarf.Data) map[string]string {
	lines := map[string]string{}
	units := data.Reader()
	for {
		unit, err := units.Next()
		if err != nil {
			t.Fatal(err)
		} else if unit == nil {
			return lines
		}
		units.SkipChildren()
		rows, _ := data.LineReader(unit)
		last := dwarf.LineEntry{EndSequence: true}
		live := false
		for row := last; rows != nil && rows.Next(&row) == nil; last = row {
			if last.EndSequence {
				live = row.Address != 0
				continue
			}
			for a := last.Address; live && last.Line != 0 && a < row.Address; a++ {
				lines[fmt.Sprintf("%#x", a)] = fmt.Sprintf("%s:%d:%d", path.Base(last.File.Name), last.Line, last.Column)
			}
		}
	}
}

// llvm-symbolizer is misled by discarded code, which these variants have none of.
func TestChainsAgreeWithLLVM(t *testing.T) {
	t.Parallel()
	for _, v := range []variant{"gcc-lto", "clang-lto", "i386", "thumb", "aarch64", "aarch64-be", "riscv64", "ppc64-be"} {
		t.Run(string(v), func(t *testing.T) {
			addresses := everyAddress(t, v)
			var theirs []struct {
				Symbol []struct {
					FileName     string
					Line, Column int
				}
			}
			output := testenv.Run(t, "", "llvm-symbolizer-22", append([]string{"--no-debuginfod", "--output-style=JSON", "-e", v.app()}, addresses...)...)
			if err := json.Unmarshal([]byte(output), &theirs); err != nil {
				t.Fatal(err)
			}
			for i, chain := range answersAt(t, v.app(), addresses) {
				var got, want []string
				for _, at := range chain {
					if at.Line != 0 {
						got = append(got, fmt.Sprint(at.File, at.Line, at.Column))
					}
				}
				for _, at := range theirs[i].Symbol {
					if at.Line != 0 {
						want = append(want, fmt.Sprint(path.Clean(at.FileName), at.Line, at.Column))
					}
				}
				if !slices.Equal(got, want) && (v != "thumb" || i%2 == 0) {
					t.Errorf("%s is at %q, want %q", addresses[i], got, want)
				}
			}
		})
	}
}

// goSample builds the Go sample. It returns the program, the addresses of its
// stack, and their chains as its runtime tells them.
func goSample(t *testing.T, flags ...string) (program string, addresses, want []string) {
	program = filepath.Join(t.TempDir(), "sample")
	testenv.Run(t, testenv.Path("objects/gosample"), "go", slices.Concat([]string{"build", "-buildvcs=false", "-o", program}, flags, []string{"main.go"})...)
	for line := range strings.Lines(crashOf(t, program)) {
		address, place, _ := strings.Cut(strings.TrimSpace(line), " ")
		if last := len(addresses) - 1; last >= 0 && address == "inlined-into" {
			want[last] += " < " + place
		} else {
			addresses = append(addresses, address)
			want = append(want, place)
		}
	}
	return program, addresses, want
}

func TestGoPrograms(t *testing.T) {
	t.Parallel()
	for _, flags := range []string{"-ldflags=", "-ldflags=-s -w"} {
		program, addresses, want := goSample(t, flags)
		assertContains(t, want[0], "main.inner main.go:", " < main.middle main.go:")
		got, stderr := shortChains(t, "", append([]string{"-e", program}, addresses...)...)
		assertEqual(t, got, want)
		assertEqual(t, stderr, "")

		// A table from a later Go costs nothing while there is DWARF, and is never guessed at.
		image := readImage(t, program)
		image.section(t, ".gopclntab")[0] = 0xf7
		if err := os.WriteFile(program, image, 0o700); err != nil {
			t.Fatal(err)
		}
		got, stderr = shortChains(t, "", append([]string{"-e", program}, addresses...)...)
		if flags != "-ldflags=" {
			want = slices.Repeat([]string{" (damaged-debug-info)"}, len(want))
			assertOneMessage(t, stderr, "unknown version 0xfffffff7")
		}
		assertEqual(t, got, want)
	}
}
