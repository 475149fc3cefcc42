package gsym

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

func fixture(t testing.TB, variant string) []byte {
	return []byte(testenv.Read(t, testenv.Path("objects/gsym/"+variant+".gsym")))
}

func open(t *testing.T, data []byte) image.Image {
	t.Helper()
	opened, err := Open(&mapped.File{Data: data}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return opened
}

// taxCall returns what the disassembler lists for the probe "tax".
func taxCall(t *testing.T, variant string) (inCall source.Address, symbol string) {
	t.Helper()
	_, rest, _ := strings.Cut(testenv.Read(t, testenv.Path("objects/built/"+variant+"/calls")), "tax ")
	fields := strings.Fields(rest)
	returnAddress, err := strconv.ParseUint(fields[0], 16, 64)
	if err != nil {
		t.Fatal(err)
	}
	return source.Address(returnAddress - 1), fields[1]
}

func checkChain(t *testing.T, data []byte, variant string) {
	t.Helper()
	a, _ := taxCall(t, variant)
	queries := []source.Query{{Address: a}}
	err := open(t, data).Lines().Answer(queries)
	want := []struct{ function, mark string }{{"tax", "tax"}, {"price", "price-tax"}, {"total", "total-price"}}
	if err != nil || len(queries[0].Chain) != len(want) {
		t.Fatalf("%s: got %+v, %v", variant, queries[0], err)
	}
	for i, got := range queries[0].Chain {
		line := testenv.Line(t, "objects/src/till.cc", want[i].mark)
		if !strings.Contains(got.Function, want[i].function) || got.File != "/src/testdata/objects/src/till.cc" || got.Line != line {
			t.Errorf("%s: got %+v, want %s at line %d", variant, got, want[i].function, line)
		}
	}
}

func TestChainsAreThoseThatTheSourceMarks(t *testing.T) {
	for _, variant := range []string{"gcc-dwarf5", "ppc64-be", "icf"} {
		checkChain(t, fixture(t, variant), variant)
	}
}

// llvm-gsymutil takes the smallest size that will do, so the test rewrites the tables.
// It moves all else up as one block, and keeps the functions within a byte of the base.
func TestEverySizeOfAddress(t *testing.T) {
	const shift = 1024
	data := fixture(t, "gcc-dwarf5")
	f := open(t, data).(*file)
	a, _ := taxCall(t, "gcc-dwarf5")
	for _, size := range []uint8{1, 2, 4, 8} {
		h := f.header
		h.OffsetSize, h.Base, h.StringsAt = size, a-0x40, h.StringsAt+shift
		var starts, places []byte
		for i := range f.count() {
			if offset := f.start(i) - h.Base; offset < 0x100 {
				starts = append(starts, binary.LittleEndian.AppendUint64(nil, uint64(offset))[:size]...)
				places = f.order.(binary.AppendByteOrder).AppendUint32(places, f.order.Uint32(f.places[i*4:])+shift)
			}
		}
		h.Functions = uint32(len(places) / 4)
		tables, _ := binary.Append(nil, f.order, h)
		paths := binary.LittleEndian.AppendUint32(nil, uint32(len(f.paths)/8))
		tables = slices.Concat(tables, starts, make([]byte, (4-len(starts)%4)%4), places, paths, f.paths)
		checkChain(t, slices.Concat(tables, make([]byte, shift-len(tables)), data), "gcc-dwarf5")
	}
}

func TestAFileWithOnlySymbols(t *testing.T) {
	opened := open(t, fixture(t, "symtab"))
	a, symbol := taxCall(t, "symtab")
	found := symtab.New(opened.SymbolTables(), true).Named(symbol)
	if opened.Lines() != nil || len(found) != 1 || !found[0].Contains(a) {
		t.Errorf("got lines %v, and %s at %x", opened.Lines(), symbol, found)
	}
}

func TestUnusableFiles(t *testing.T) {
	whole := fixture(t, "gcc-dwarf5")
	with := func(at int, value byte) []byte { return slices.Concat(whole[:at], []byte{value}, whole[at+1:]) }
	for want, data := range map[string][]byte{"cut short": whole[:len(whole)-9], "version is 2": with(4, 2), "header": with(6, 3)} {
		if _, err := Open(&mapped.File{Data: data}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestInliningIsBounded(t *testing.T) {
	scopeWithInner := []byte{1, 0, 1, 1, 0, 0, 0, 0, 1, 1}
	c := cursor{rest: bytes.Repeat(scopeWithInner, 2*maxChain), order: binary.LittleEndian}
	if _, err := readScope(&c, 0, 0); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func FuzzGSYM(f *testing.F) {
	for _, variant := range []string{"gcc-dwarf5", "ppc64-be", "icf"} {
		f.Add(fixture(f, variant))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		opened, err := Open(&mapped.File{Data: data}, nil)
		if err != nil || opened.Lines() == nil {
			return
		}
		queries := make([]source.Query, 128)
		for i := range queries {
			queries[i].Address = opened.Describe().Text[0].Start + source.Address(4*i)
		}
		_ = opened.Lines().Answer(queries)
		_ = symtab.New(opened.SymbolTables(), true).Answer(queries)
		if slices.ContainsFunc(queries, func(q source.Query) bool { return len(q.Chain) > maxChain }) {
			t.Error("a chain is over the limit")
		}
	})
}
