package resolve

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/parse"
)

// linkedAt is the time that build.sh gives the object files.
const linkedAt = 1700000000

// A machoBuild is what LLVM's tools say of one slice of the fixture.
type machoBuild struct {
	uuid    string
	returns map[string]parse.Offset // from the Mach header, by the function that makes the call
}

func machoFixture(t *testing.T, name string) string {
	t.Helper()
	return testenv.Read(t, testenv.Path("objects/macho/built/"+name))
}

func machoBuildFor(t *testing.T, machine string) machoBuild {
	t.Helper()
	const header = 0x100000000
	b := machoBuild{returns: map[string]parse.Offset{}}
	for line := range strings.Lines(machoFixture(t, machine+".txt")) {
		value, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if name == "UUID" {
			b.uuid = value
			continue
		}
		a, err := strconv.ParseUint(value, 16, 64)
		if err != nil {
			t.Fatal(err)
		}
		b.returns[name] = parse.Offset(a - header)
	}
	return b
}

func (b machoBuild) id() string { return strings.ToLower(strings.ReplaceAll(b.uuid, "-", "")) }

// stack completes a frame for each call between main and validate.
func (b machoBuild) stack(like parse.Frame) (frames []parse.Frame) {
	for _, function := range []string{"validate", "checkout", "ring_up", "-[Till ringUp:]", "main"} {
		like.Kind, like.Offset = parse.BaseRelative, b.returns[function]
		frames = append(frames, like)
	}
	return frames
}

// markedLines is what the sources say of that stack.
func markedLines(t *testing.T) []string {
	t.Helper()
	at := func(function, file, tag string) string {
		return fmt.Sprintf("%s %s:%d", function, file, testenv.Line(t, "objects/macho/src/"+file, tag))
	}
	return []string{
		at("validate", "cart.c", "validate"), at("checkout", "cart.c", "checkout"),
		at("discount", "shop.m", "discount"), at("ring_up", "shop.m", "ring_up"),
		at("-[Till ringUp:]", "shop.m", "method"), at("main", "shop.m", "main"),
	}
}

// layOut copies fixtures to paths in a new folder, as if they had just been linked.
func layOut(t *testing.T, fixtures map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for path, name := range fixtures {
		setTime(t, testenv.Write(t, filepath.Join(dir, path), machoFixture(t, name)), linkedAt)
	}
	return dir
}

func setTime(t *testing.T, path string, seconds int64) {
	t.Helper()
	if err := os.Chtimes(path, time.Time{}, time.Unix(seconds, 0)); err != nil {
		t.Fatal(err)
	}
}

// resolveStack returns the locations of one trace, and the messages about it.
func resolveStack(t *testing.T, options Options, frames []parse.Frame) (locations []string, told string) {
	t.Helper()
	options.Notice = func(message string) { told += message + "\n" }
	r := newResolver(t, options)
	batch := &parse.Batch{Traces: []parse.Trace{{Report: 1, Frames: frames}}}
	for _, f := range framesOf(t, r.Resolve(only(batch), Short)) {
		for _, at := range f.Locations {
			locations = append(locations, strings.TrimSuffix(fmt.Sprintf("%s %s:%d", at.Function, filepath.Base(at.File), at.Line), " .:0"))
		}
	}
	r.Complain()
	return locations, told
}

func expectStack(t *testing.T, options Options, frames []parse.Frame, want []string, messages ...string) {
	t.Helper()
	got, told := resolveStack(t, options, frames)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	for _, message := range messages {
		if !strings.Contains(told, message) {
			t.Errorf("told %q, which lacks %q", told, message)
		}
	}
	if len(messages) == 0 && told != "" {
		t.Errorf("told %q", told)
	}
}

const inDSYM = ".dSYM/Contents/Resources/DWARF/"

func TestFindsDSYM(t *testing.T) {
	for name, test := range map[string]struct{ program, dSYM, given, dir string }{
		"beside the file":     {program: "bin/shop", dSYM: "bin/shop" + inDSYM + "shop"},
		"flat":                {program: "bin/shop", dSYM: "bin/shop.dwarf"},
		"beside its app":      {program: "My Shop.app/Contents/MacOS/shop", dSYM: "My Shop.app" + inDSYM + "shop"},
		"beside an outer app": {program: "A.app/Frameworks/shop.framework/shop", dSYM: "shop.framework" + inDSYM + "shop"},
		"renamed":             {program: "bin/shop", dSYM: "store/1/a" + inDSYM + "a", dir: "store"},
		"renamed and alone":   {dSYM: "store/1/a" + inDSYM + "a", dir: "store"},
		"where it ran":        {dSYM: "bin/shop" + inDSYM + "shop"},
		"given as a folder":   {dSYM: "a" + inDSYM + "a", given: "a.dSYM"},
	} {
		for _, machine := range []string{"arm64", "x86_64"} {
			t.Run(name+"/"+machine, func(t *testing.T) {
				files, logged := map[string]string{test.dSYM: "shop.dwarf"}, "bin/shop"
				if test.program != "" {
					files[test.program], logged = "shop", test.program
				}
				dir := layOut(t, files)
				var options Options
				if test.given != "" {
					options.Objects = []string{filepath.Join(dir, test.given)}
				}
				if test.dir != "" {
					options.DebugDirs = []string{filepath.Join(dir, test.dir)}
				}
				b := machoBuildFor(t, machine)
				expectStack(t, options, b.stack(parse.Frame{Object: filepath.Join(dir, logged), BuildID: b.id()}), markedLines(t))
			})
		}
	}
}

func TestChoosesSlice(t *testing.T) {
	whole := Options{DebugDirs: []string{layOut(t, map[string]string{"shop": "shop", "shop" + inDSYM + "shop": "shop.dwarf"})}}
	alone := Options{DebugDirs: []string{layOut(t, map[string]string{"shop" + inDSYM + "shop": "shop.dwarf"})}}
	for machine, variant := range map[string]string{"arm64": "arm64e", "x86_64": "x86_64h"} {
		b := machoBuildFor(t, machine)
		expectStack(t, whole, b.stack(parse.Frame{Object: "shop"}), markedLines(t))
		expectStack(t, alone, b.stack(parse.Frame{Object: "shop", Machine: machine}), markedLines(t))
		expectStack(t, alone, b.stack(parse.Frame{Object: "shop", Machine: variant}), markedLines(t))
	}
	unsure := machoBuildFor(t, "x86_64").stack(parse.Frame{Object: "shop"})[:2]
	expectStack(t, alone, unsure, nil, "the x86_64 and arm64 slices", "lipo -thin")
	bare := parse.Frame{Kind: parse.ELFAddress, Offset: 0x100000000 + unsure[0].Offset, Position: parse.UnknownPosition}
	expectStack(t, Options{Objects: []string{testenv.Path("objects/macho/built/shop")}}, []parse.Frame{bare}, nil, "lipo -thin")
}

func TestSanitizersNumberInMachO(t *testing.T) {
	b := machoBuildFor(t, "arm64")
	options := Options{Objects: []string{testenv.Path("objects/macho/built/shop.dwarf")}}
	for _, header := range []parse.Offset{0x100000000, 0} { // as in a program, and as in a library
		frames := b.stack(parse.Frame{Object: "shop", Machine: "arm64"})
		for i := range frames {
			frames[i].Kind = parse.ELFAddress
			frames[i].Offset += header
		}
		expectStack(t, options, frames, markedLines(t))
	}
}

func TestRefusesOtherMachO(t *testing.T) {
	arm, intel := machoBuildFor(t, "arm64"), machoBuildFor(t, "x86_64")
	options := Options{DebugDirs: []string{layOut(t, map[string]string{"shop": "tree/shop"})}}
	expectStack(t, options, arm.stack(parse.Frame{Object: "shop"}), nil, "wrong binary")
	expectStack(t, options, intel.stack(parse.Frame{Object: "shop", Machine: "arm64"}), nil, "is for x86_64, and the log is from arm64")
	logged := parse.Frame{Object: "shop", Machine: "arm64", BuildID: arm.id()}
	expectStack(t, options, arm.stack(logged), nil, "wrong binary", ".dSYM with UUID "+arm.uuid)
	expectStack(t, Options{}, arm.stack(logged), nil, "not found", ".dSYM with UUID "+arm.uuid)
}

func TestStrippedMachO(t *testing.T) {
	b := machoBuildFor(t, "arm64")
	dir := layOut(t, map[string]string{"shop": "shop"})
	program := filepath.Join(dir, "shop")
	frames := b.stack(parse.Frame{Object: program})
	// dladdr counts from the export before validate, whose name must not be taken.
	frames[0].Symbol, frames[0].HasSymbolOffset = "checkout", true
	frames[0].SymbolOffset = parse.Size(b.returns["validate"] - b.returns["&checkout"])
	names := []string{"checkout", "main"}
	expectStack(t, Options{}, frames, names, ".dSYM with UUID "+b.uuid, "dsymutil")

	// The same dSYM, as if of another build.
	var uuid []byte
	if _, err := fmt.Sscanf(b.id(), "%x", &uuid); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, program+inDSYM+"shop", strings.ReplaceAll(machoFixture(t, "shop.dwarf"), string(uuid), "another build ID"))
	expectStack(t, Options{}, frames, names, "is from another build")
}

func TestDebugMap(t *testing.T) {
	b := machoBuildFor(t, "x86_64")
	want := markedLines(t)
	inPlace := layOut(t, map[string]string{"shop": "tree/shop", "obj/shop.o": "tree/shop.o", "obj/libcart.a": "tree/libcart.a"})
	frames := b.stack(parse.Frame{Object: filepath.Join(inPlace, "shop")})
	expectStack(t, Options{}, frames, want)

	setTime(t, filepath.Join(inPlace, "obj/shop.o"), linkedAt+1)
	stale := []string{want[0], want[1], "ring_up", "-[Till ringUp:]", "main"}
	expectStack(t, Options{}, frames, stale, "shop.o has changed since it was linked", b.uuid)

	moved := layOut(t, map[string]string{"a/shop.o": "tree/shop", "b/c/shop.o": "tree/shop.o"})
	expectStack(t, Options{DebugDirs: []string{moved}}, frames, want)

	library := strings.ReplaceAll(machoFixture(t, "tree/libcart.a"), strconv.Itoa(linkedAt), strconv.Itoa(linkedAt+1))
	testenv.Write(t, filepath.Join(inPlace, "obj/libcart.a"), library)
	expectStack(t, Options{}, frames[:2], []string{"validate", "checkout"}, "libcart.a(cart.o) has changed since it was linked")
}

func TestSwiftNames(t *testing.T) {
	b := machoBuildFor(t, "arm64")
	var frames []parse.Frame
	for _, function := range []string{"$s4Shop4TillV5totalSivg", "$s4Shop4openyyFyycfU_"} {
		frames = append(frames, parse.Frame{Object: "shop", BuildID: b.id(), Kind: parse.BaseRelative, Offset: b.returns[function]})
	}
	options := Options{Objects: []string{testenv.Path("objects/macho/built/shop.dwarf")}}
	expectStack(t, options, frames, []string{"Shop.Till.total.get Till.swift:12", "$s4Shop4openyyFyycfU_ Till.swift:22"})
}

func TestBareAppleAddresses(t *testing.T) {
	const inSharedCache, signature = 0x18a5522ec, 0x2f5b7c90 << 32
	b := machoBuildFor(t, "arm64")
	dir := layOut(t, map[string]string{"Shop.app/Shop": "shop", "Shop.app" + inDSYM + "Shop": "shop.dwarf"})
	options := Options{Objects: []string{filepath.Join(dir, "Shop.app")}}
	loadedAt := func(base parse.Address) (frames []parse.Frame) {
		for _, f := range b.stack(parse.Frame{}) {
			frames = append(frames, parse.Frame{Address: base + parse.Address(f.Offset), HasAddress: true})
		}
		return append(frames, parse.Frame{Address: inSharedCache, HasAddress: true})
	}
	expectStack(t, options, loadedAt(0x102a64000), markedLines(t))
	// No slide on arm64 is an odd number of 4 KiB.
	expectStack(t, options, loadedAt(0x102a65000), nil, "no object is known to hold")

	signed := loadedAt(0x102a64000)
	signed[2].Address |= signature
	expectStack(t, options, signed, markedLines(t))
}

func TestGoForMacOS(t *testing.T) {
	testenv.Need(t, "go")
	dir := t.TempDir()
	testenv.Write(t, filepath.Join(dir, "main.go"), "package main\n\nfunc main() {}\n")
	for name, flags := range map[string]string{"full": "", "stripped": "-s -w"} {
		build := exec.CommandContext(t.Context(), "go", "build", "-ldflags="+flags, "-o", name, "main.go")
		build.Dir, build.Env = dir, append(os.Environ(), "GOOS=darwin", "GOARCH=arm64", "CGO_ENABLED=0")
		if said, err := build.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, said)
		}
	}
	var main ELFAddress
	for line := range strings.Lines(testenv.Run(t, dir, "go", "tool", "nm", "full")) {
		if strings.HasSuffix(line, " main.main\n") {
			_, _ = fmt.Sscanf(line, "%x", &main) // zero fails below
		}
	}
	r := newResolver(t, Options{})
	for _, name := range []string{"full", "stripped"} {
		answers, err := r.Lookup(filepath.Join(dir, name), []ELFAddress{main}, Readable)
		if err != nil {
			t.Fatal(err)
		}
		if at := answers[0].Locations; len(at) != 1 || at[0].Function != "main.main" || at[0].Line != 3 {
			t.Errorf("%s: %#x is %+v", name, main, answers[0])
		}
	}
}
