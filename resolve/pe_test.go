package resolve

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/parse"
)

const (
	peBase     = 0x180000000    // of the 64-bit builds
	peLoadedAt = 0x7ffb51c20000 // in the traces
)

// installPE copies built files to new names in a new folder.
func installPE(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, built := range files {
		testenv.Write(t, filepath.Join(dir, name), testenv.Read(t, testenv.Path("pe/built/"+built)))
	}
	return dir
}

func resolvePE(t *testing.T, options Options, logged ...parse.Frame) (frames []*Frame, notices string) {
	t.Helper()
	options.Notice = func(message string) { notices += message + "\n" }
	r := newResolver(t, options)
	frames = framesOf(t, r.Resolve(only(&parse.Batch{Traces: []parse.Trace{{Frames: logged}}}), Readable))
	r.Complain()
	return frames, notices
}

func byRVA(object string, calls []testenv.Call) (frames []parse.Frame) {
	for _, call := range calls {
		frames = append(frames, parse.Frame{Object: object, Kind: parse.BaseRelative, Offset: parse.Offset(call.Return & 0xffff)})
	}
	return frames
}

func byAddress(object string, loadedAt uint64, calls []testenv.Call) (frames []parse.Frame) {
	for _, call := range calls {
		frames = append(frames, parse.Frame{Object: object, Address: parse.Address(call.Return - peBase + loadedAt), HasAddress: true})
	}
	return frames
}

func assertAtCalls(t *testing.T, frames []*Frame, calls []testenv.Call) {
	t.Helper()
	for i, call := range calls {
		at := frames[i].Locations
		if len(at) != 1 || at[0].Function != call.Function || int(at[0].Line) != testenv.Line(t, "pe/till.c", call.Function) {
			t.Errorf("the call in %s is at %+v (%v)", call.Function, at, frames[i].Problem)
		}
	}
}

func TestLinesInPE(t *testing.T) {
	for _, build := range []string{"x86_64", "i686", "aarch64", "mingw"} {
		t.Run(build, func(t *testing.T) {
			calls := testenv.CallsInPE(t, build)
			frames, _ := resolvePE(t, Options{}, byRVA(testenv.Path("pe/built/"+build+".dll"), calls)...)
			assertAtCalls(t, frames, calls)
		})
	}
}

func TestWindowsSpellingsOfAModule(t *testing.T) {
	calls := testenv.CallsInPE(t, "x86_64")
	dir := installPE(t, map[string]string{"out/Till-Core.2.dll": "x86_64.dll", "out/shop.exe": "mingw.dll"})
	for _, logged := range []string{`C:\Program Files\TILL-CORE.2.DLL`, "c:/shop/till-core.2.dll", `bin\till-core.2.dll`, "till-core.2", "Till_Core_2"} {
		for _, options := range []Options{
			{DebugDirs: []string{dir}},
			{Objects: []string{filepath.Join(dir, "out/Till-Core.2.dll")}},
			{Objects: []string{filepath.Join(dir, "out/shop.exe")}},
		} {
			frames, _ := resolvePE(t, options, byRVA(logged, calls)...)
			assertAtCalls(t, frames, calls)
		}
	}
	for _, logged := range []string{"till-core.2.exe", "/srv/till-core.2"} {
		if frames, _ := resolvePE(t, Options{DebugDirs: []string{dir}}, byRVA(logged, calls)...); frames[0].Problem != NoObject {
			t.Errorf("%s was taken for the DLL", logged)
		}
	}
}

func TestGivenProgramIsNotTakenForAnotherModule(t *testing.T) {
	dir := installPE(t, map[string]string{"shop.exe": "x86_64.dll"})
	for _, object := range []string{"cart", "cart.dll", "KERNELBASE"} {
		frames, _ := resolvePE(t, Options{Objects: []string{filepath.Join(dir, "shop.exe")}},
			parse.Frame{Object: object, Kind: parse.BaseRelative, Offset: 0x1004, Position: parse.Exact})
		if frames[0].Problem != NoObject {
			t.Errorf("%s is at %+v", object, frames[0].Locations)
		}
	}
}

func TestLoadAddressOfPE(t *testing.T) {
	calls := testenv.CallsInPE(t, "x86_64")
	given := Options{Objects: []string{testenv.Path("pe/built/x86_64.dll")}}
	frames, _ := resolvePE(t, given, byAddress("", peLoadedAt, calls)...)
	assertAtCalls(t, frames, calls)

	frames, _ = resolvePE(t, given, byAddress("x86_64.dll", peLoadedAt, calls[:1])...)
	assertAtCalls(t, frames, calls[:1])

	frames, _ = resolvePE(t, given, byAddress("x86_64.dll", peLoadedAt+0x1000, calls)...)
	if frames[0].Problem != UnknownLoadAddress {
		t.Errorf("an address that Windows would not choose gave %+v", frames[0].Locations)
	}
}

func TestOffsetFromTheNearestExport(t *testing.T) {
	calls := slices.DeleteFunc(testenv.CallsInPE(t, "x86_64"), func(call testenv.Call) bool { return call.Function != "validate" })
	const byStack = peBase + 0x1020 // as llvm-objdump -d shows it
	frames, _ := resolvePE(t, Options{}, parse.Frame{
		Object: testenv.Path("pe/built/x86_64.dll"), Kind: parse.SymbolRelative,
		Symbol: "by_stack", SymbolOffset: parse.Size(calls[0].Return - byStack), HasSymbolOffset: true,
	})
	assertAtCalls(t, frames, calls)
}

// The addresses are as llvm-objdump -d shows them.
func TestOffsetFromAThunkOrItsFunction(t *testing.T) {
	for _, test := range []struct {
		symbol   string
		offset   parse.Size
		position parse.Position
		want     ELFAddress
	}{
		{"first", 0x6, parse.ReturnAddress, peBase + 0x1026},
		{"first", 0xb, parse.Exact, peBase + 0x102b},
		{"third", 0x1c, parse.ReturnAddress, peBase + 0x1026},
	} {
		frames, _ := resolvePE(t, Options{}, parse.Frame{
			Object: testenv.Path("pe/built/incremental.dll"), Kind: parse.SymbolRelative, Position: test.position,
			Symbol: test.symbol, SymbolOffset: test.offset, HasSymbolOffset: true,
		})
		if frames[0].ELFAddress != test.want {
			t.Errorf("%+v leads to %#x", test, frames[0].ELFAddress)
		}
	}
}

func TestMessagesAboutPE(t *testing.T) {
	calls := testenv.CallsInPE(t, "x86_64")
	stamped := byRVA("till.dll", calls[:1])
	stamped[0].BuildID = "6553f101"
	for _, test := range []struct {
		built  string
		logged []parse.Frame
		want   string
	}{
		{"x86_64-exports.dll", byRVA("till.dll", calls), "till.pdb"},
		{"incremental.dll", byRVA("till.dll", []testenv.Call{{Return: 0x1026}}), "/Zi and link with /DEBUG"},
		{"mingw.dll", byRVA("till.dll", testenv.CallsInPE(t, "mingw")), "build with -g"},
		{"mingw.dll", byRVA("till.dll", calls), "wrong binary"},
		{"x86_64.dll", stamped, "has time stamp 6553f100, and the log has 6553f101"},
		{"incremental.obj", byRVA("TILL", calls), "a COFF object"},
		{"x86_64.dll", slices.Concat(byRVA("KERNEL32", calls), byRVA(`C:\WINDOWS\System32\d3d11.dll`, calls)), ""},
	} {
		_, notices := resolvePE(t, Options{DebugDirs: []string{installPE(t, map[string]string{"till.dll": test.built})}}, test.logged...)
		if !strings.Contains(notices, test.want) || test.want == "" && notices != "" {
			t.Errorf("%s: got %q, want %q", test.built, notices, test.want)
		}
	}
}

func TestBareNameMeansTheLogsOwnSystem(t *testing.T) {
	dir := installPE(t, map[string]string{"windows/shop.exe": "x86_64.dll"})
	testenv.Write(t, filepath.Join(dir, "linux/shop"), testenv.Read(t, shop()))
	// One exact frame has no call to choose by.
	logged := []parse.Frame{{Object: "shop", Kind: parse.BaseRelative, Offset: 0x1004, Position: parse.Exact}}
	for _, test := range []struct {
		dialect, folder string
		found           bool
	}{{"windbg", ".", true}, {"windbg", "linux", false}, {"glibc", "windows", false}} {
		r := newResolver(t, Options{DebugDirs: []string{filepath.Join(dir, test.folder)}})
		f := framesOf(t, r.Resolve(only(&parse.Batch{Traces: []parse.Trace{{Dialect: test.dialect, Frames: logged}}}), Readable))[0]
		inRecord := len(f.Locations) == 1 && f.Locations[0].Function == "record"
		if inRecord != test.found || !test.found && f.Problem != NoObject {
			t.Errorf("%+v: got %+v (%v)", test, f.Locations, f.Problem)
		}
	}
}
