package resolve

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/parse"
	"btfilt/resolve/internal/image/imagetest"
	"btfilt/resolve/internal/process"
)

const (
	dumpedProgram = "objects/built/gcc-dwarf5/app"
	dumpedBias    = 0x55f0518e0000
)

// returnFromTotal is where the disassembler has the call of that probe return.
func returnFromTotal(t *testing.T) uint64 {
	t.Helper()
	_, rest, _ := strings.Cut(testenv.Read(t, testenv.Path("objects/built/gcc-dwarf5/calls")), "\ntotal ")
	a, err := strconv.ParseUint(strings.Fields(rest)[0], 16, 64)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func isAtTotal(t *testing.T, f *Frame) bool {
	return len(f.Locations) == 1 && f.Locations[0].Line == testenv.Line(t, "objects/src/till.cc", "total")
}

func gzipped(data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(data)
	w.Close()
	return packed.Bytes()
}

func TestACorePlacesOneBareAddress(t *testing.T) {
	dump := imagetest.Dump{Program: dumpedProgram, Path: "/srv/app (deleted)", Bias: dumpedBias}
	kernels := dump.Core(t)
	dump.Gcore = true
	gcores := dump.Core(t)
	right, other := testenv.Path(dumpedProgram), testenv.Path("objects/built/clang-dwarf5/app")
	bare := parse.Frame{Address: parse.Address(dumpedBias + returnFromTotal(t)), HasAddress: true}
	for name, c := range map[string]struct {
		core           []byte
		object, notice string
	}{
		"the kernel's":           {kernels, right, ""},
		"gcore's, compressed":    {gzipped(gcores), right, ""},
		"not read to its end":    {append(gzipped(kernels), "\x1f\x8b\x08 junk"...), right, ""},
		"with GSYM alone":        {kernels, testenv.Path("objects/gsym/gcc-dwarf5.gsym"), ""},
		"without the objects":    {kernels[:len(kernels)-4096], right, "cut short, so some build IDs"},
		"without the notes":      {gzipped(gcores[:len(gcores)-20]), right, "cut short, so the core names no files"},
		"against another build ": {kernels, other, "has build ID"},
	} {
		core := testenv.Write(t, filepath.Join(t.TempDir(), "core"), string(c.core))
		frames, notices := resolvePE(t, Options{Maps: []string{core}, Objects: []string{c.object}}, bare)
		if isAtTotal(t, frames[0]) != (c.object != other) || !strings.Contains(notices, c.notice) || c.notice == "" && notices != "" {
			t.Errorf("%s: got %+v, and %q", name, frames[0], notices)
		}
	}
}

func TestACoreOfAnotherRunDoesNotVouchForItsObject(t *testing.T) {
	core := imagetest.Dump{Program: dumpedProgram, Path: "/srv/app", Bias: dumpedBias}.Core(t)
	options := Options{Maps: []string{testenv.Write(t, filepath.Join(t.TempDir(), "core"), string(core))}, Objects: []string{testenv.Path(dumpedProgram)}}
	// In the build that ran, the call was at another distance from the function's start.
	frames, notices := resolvePE(t, options, parse.Frame{
		Object: "/srv/app", Kind: parse.SymbolRelative, Symbol: "_ZN4shop4Till5totalEi", SymbolOffset: 1, HasSymbolOffset: true,
		Address: parse.Address(dumpedBias + returnFromTotal(t)), HasAddress: true,
	})
	if frames[0].Problem != WrongBinary || !strings.Contains(notices, "check that the core is of the run") {
		t.Errorf("got %+v, and %q", frames[0], notices)
	}
}

func TestOnlyACoreMayBeOverTheLimitOfAMap(t *testing.T) {
	core := imagetest.Dump{Program: dumpedProgram, Path: "/srv/app", Bias: dumpedBias}.Core(t)
	for start, want := range map[string]string{string(core): "", "1000 10 f\n": "larger than the limit", "\x04\x22\x4d\x18": "lz4"} {
		path := testenv.Write(t, filepath.Join(t.TempDir(), "map"), start)
		if err := os.Truncate(path, process.MaxListSize+1); err != nil {
			t.Fatal(err)
		}
		r, err := New(t.Context(), Options{Maps: []string{path}})
		if err == nil {
			r.Close()
		}
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
