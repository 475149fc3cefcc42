package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func builtWasm(name string) string { return testenv.Path("wasm/built/" + name) }

// wasmFolder holds built modules at other paths, which are the keys.
func wasmFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for path, name := range files {
		testenv.Write(t, filepath.Join(folder, path), testenv.Read(t, builtWasm(name)))
	}
	return folder
}

func wasmPlaces(t *testing.T, log string, args ...string) (found []string) {
	t.Helper()
	for _, one := range traces(t, log, args...) {
		for _, f := range one.Frames {
			for _, at := range f.Locations {
				found = append(found, fmt.Sprint(at.Function, ":", at.Line))
			}
		}
	}
	return found
}

func wasmStack(t *testing.T) (want []string) {
	t.Helper()
	for _, function := range []string{"share", "split", "pay", "ring"} {
		want = append(want, fmt.Sprint(function, ":", testenv.Line(t, "wasm/till.c", function)))
	}
	return want
}

func TestAModuleThatTrapsUnderNode(t *testing.T) {
	log := testenv.Run(t, t.TempDir(), "node", testenv.Path("wasm/run.js"), builtWasm("stripped.wasm"))
	assertEqual(t, wasmPlaces(t, log, "-e", builtWasm("till.wasm")), wasmStack(t))
	r := outcome(t, command(t, "-e", builtWasm("till.wasm"), "--format", "summary", "--fail-on", "crash"), log+log)
	assertEqual(t, r.status, 3)
	assertContains(t, r.stdout, "2x RuntimeError: divide by zero", "divide-by-zero: share < split < pay")
}

func TestFindingAModuleAndItsDebugFile(t *testing.T) {
	named, nameless := testenv.Read(t, builtWasm("named.txt")), testenv.Read(t, builtWasm("nameless.txt"))
	byURL := strings.ReplaceAll(nameless, "wasm://wasm/", "https://shop.example/my%20till.wasm?v=")
	linked := wasmFolder(t, map[string]string{"bin/a.wasm": "linked.wasm", "far/a b.dw": "dwarf.wasm"})
	for name, c := range map[string]struct {
		log  string
		args []string
	}{
		"among those given":  {nameless, []string{"-e", builtWasm("other.wasm"), "-e", filepath.Join(sampleBin(), "shop"), "-e", builtWasm("till.wasm")}},
		"by its code":        {nameless, []string{"-d", wasmFolder(t, map[string]string{"a.wasm": "other.wasm", "b.wasm": "till.wasm"})}},
		"by its own name":    {named, []string{"-d", wasmFolder(t, map[string]string{"till.wasm": "other.wasm", "x/7": "till.wasm"})}},
		"by its URL":         {byURL, []string{"-d", wasmFolder(t, map[string]string{"x/my till.wasm": "till.wasm"})}},
		"by its build ID":    {nameless, []string{"-e", builtWasm("stripped.wasm"), "-d", wasmFolder(t, map[string]string{"x/7": "dwarf.wasm"})}},
		"by its link":        {nameless, []string{"-e", filepath.Join(linked, "bin/a.wasm")}},
		"by unstripped twin": {nameless, []string{"-e", builtWasm("linked.wasm"), "-e", builtWasm("till.wasm")}},
	} {
		t.Run(name, func(t *testing.T) { assertEqual(t, wasmPlaces(t, c.log, c.args...), wasmStack(t)) })
	}
}

func TestTheSameCodeUnderAnotherBuildIDIsPassedOver(t *testing.T) {
	right := testenv.Read(t, builtWasm("till.wasm"))
	before, after, _ := strings.Cut(right, "build_id")
	moved := before + "build_id" + after[:1] + "other" + after[1+len("other"):]
	folder := t.TempDir()
	testenv.Write(t, filepath.Join(folder, "a/till.wasm"), strings.ReplaceAll(moved, "till.c", "move.c"))
	testenv.Write(t, filepath.Join(folder, "b/till.wasm"), right)
	r := btfilt(t, testenv.Read(t, builtWasm("nameless.txt")), "-e", builtWasm("stripped.wasm"), "-d", folder)
	assertContains(t, r.stdout, fmt.Sprint("till.c:", testenv.Line(t, "wasm/till.c", "ring")))
}

func TestNamesAloneFromAModule(t *testing.T) {
	assertEqual(t, wasmPlaces(t, testenv.Read(t, builtWasm("nameless.txt")), "-e", builtWasm("names.wasm")), []string{"split:0", "pay:0", "ring:0"})
	const safari = "<?>.wasm-function[1]@[wasm code]\n<?>.wasm-function[2]@[wasm code]\n"
	assertEqual(t, wasmPlaces(t, safari, "-e", builtWasm("till.wasm")), []string{"split:0", "pay:0"})
}

func TestModulesThatGiveNoLines(t *testing.T) {
	log := testenv.Read(t, builtWasm("nameless.txt"))
	stale := wasmFolder(t, map[string]string{"bin/a.wasm": "linked.wasm", "far/a b.dw": "other-dwarf.wasm"})
	for _, c := range []struct{ log, file, want string }{
		{log, builtWasm("other.wasm"), "wrong binary"},
		{strings.Replace(log, "[2]", "[3]", 1), builtWasm("till.wasm"), "wrong binary"},
		{"@a.wasm:wasm-function[1]:0x6a\n@a.wasm:wasm-function[2]:0x78\n", builtWasm("till.wasm"), "wrong binary"}, // a byte before the call
		{log, filepath.Join(stale, "bin/a.wasm"), "a b.dw is from another build"},
		{log, builtWasm("dwarf.wasm"), "dwarf.wasm has no code"},
		{log, filepath.Join(sampleBin(), "shop"), "not found"},
		{"./till(+0x10) [0x55f0518e1010]\n", builtWasm("till.wasm"), "not found"},
	} {
		r := btfilt(t, c.log, "-e", c.file)
		assertEqual(t, r.stdout, c.log)
		assertContains(t, r.stderr, c.want)
	}
}
