package pdb

import (
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

func chains(t *testing.T, f *File, base source.Address, addresses ...source.Address) (all []string) {
	t.Helper()
	queries := make([]source.Query, len(addresses))
	for i, a := range addresses {
		queries[i].Address = a
	}
	if err := f.Answer(base, queries); err != nil {
		t.Fatal(err)
	}
	for _, q := range queries {
		var frames []string
		for _, at := range q.Chain {
			frames = append(frames, fmt.Sprintf("%s %s:%d", at.Function, at.File, at.Line))
		}
		all = append(all, strings.Join(frames, " < "))
	}
	return all
}

func check(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestCallsHaveTheirMarkedLines(t *testing.T) {
	at := func(function, file, mark string) string {
		return fmt.Sprintf(`%s D:\src\%s:%d`, function, file, testenv.Line(t, "pdb/"+file, mark))
	}
	for _, build := range []struct {
		name, ringUp string
		base         source.Address
	}{{"x64", "?ring_up@Till@shop@@QEAAHH@Z", 0x180000000}, {"x86", "?ring_up@Till@shop@@QAEHH@Z", 0x10010000}} {
		var calls []source.Address
		for word := range strings.FieldsSeq(string(fixture(t, build.name+"/calls"))) {
			returnAddress, _ := strconv.ParseUint(word, 0, 64)
			calls = append(calls, source.Address(returnAddress-1))
		}
		linked := fixture(t, build.name+"/till.pdb")
		for _, data := range [][]byte{linked, scattered(streamsOf(t, linked))} {
			f, err := Open(data)
			if err != nil {
				t.Fatal(err)
			}
			check(t, []string{fmt.Sprintf("%s%X\n", f.GUID, f.Age)}, string(fixture(t, build.name+"/key")))
			check(t, chains(t, f, build.base, calls...),
				at("shop::Coupon<5>::redeem", "till.h", "redeem")+" < "+at("shop::discount", "till.cc", "discount")+" < "+at(build.ringUp, "till.cc", "ring_up"),
				at("?twin_a@shop@@YAHH@Z", "till.cc", "twin_a"), at("checkout", "till.cc", "checkout"), at("validate", "till.cc", "validate"))
		}
	}
}

func TestBlocksOfLinesInterleave(t *testing.T) {
	f := madeUp(t, outer(), subsectionOf(subLines, 0, 1, 0x40,
		0, 3, 0, 0x00, 10, 0x20, 1<<31|11, 0x30, 0xfeefee,
		8, 2, 0, 0x10, 70, 0x10, 71))
	check(t, chains(t, f, 0, 0x100f, 0x1010, 0x1025, 0x1030, 0x1040), "outer a.cc:10", "outer b.h:71", "outer a.cc:11", "outer :0", "")
}

func TestAnnotations(t *testing.T) {
	f := madeUp(t,
		outer(site(0x1000, opAddLines, 2<<1, opLengthAndStep, 4, 8, opAddLines, 1<<1|1, opLengthAndStep, 2, 0x10,
			opSetFile, 0, opStepAndAddLines, 3<<5|8, opLength, 4, opStep, 4, opLength, 1)),
		subsectionOf(subLines, 0, 1, 0x40, 0, 1, 0, 0, 10), subsectionOf(subInlinees, 1, 0x1000, 8, 50, 1, 0))
	const caller = "outer a.cc:10"
	check(t, chains(t, f, 0, 0x1007, 0x1008, 0x100c, 0x1019, 0x101a, 0x1023, 0x1024, 0x1028),
		caller, "helper b.h:52 < "+caller, caller, "helper b.h:51 < "+caller, caller, "helper a.cc:54 < "+caller, caller, "helper a.cc:54 < "+caller)
}

func TestInlineeOfAnotherModule(t *testing.T) {
	const secondOfSecond = 1<<31 | 1<<20 | 1
	f := madeUp(t, outer(site(secondOfSecond, opLengthAndStep, 4, 0)),
		subsectionOf(subLines, 0, 1, 0x40, 0, 1, 0, 0, 10), subsectionOf(subInlinees, 0, secondOfSecond, 8, 50),
		subsectionOf(subImports, 1, 1, 0x80000003, 10, 2, 0x80000003, 0x80000007))
	check(t, chains(t, f, 0, 0x1000), "foreign b.h:50 < outer a.cc:10")
}

func TestSeparatedCode(t *testing.T) {
	symbols := appendScope(outer(site(0x1000, opLengthAndStep, 2, 1, opSetPart, 1, opLengthAndStep, 4, 8)), symSeparatedCode, words(0x10, 0, 0x800, 0, 1<<16|1))
	f := madeUp(t, symbols, subsectionOf(subLines, 0x800, 1, 0x10, 0, 1, 0, 0, 30), subsectionOf(subInlinees, 0, 0x1000, 8, 50))
	check(t, chains(t, f, 0, 0x1800, 0x1808, 0x1810), "outer a.cc:30", "helper b.h:50 < outer a.cc:30", "")
}

func TestDamagedSitesGiveNoLine(t *testing.T) {
	f := madeUp(t, outer(site(0x1000, 0x7f, 0)), subsectionOf(subLines, 0, 1, 0x40, 0, 1, 0, 0, 10))
	queries := []source.Query{{Address: 0x1000}}
	err := f.Answer(0, queries)
	if fmt.Sprint(err) != "the PDB has damage in its inline sites, for main.obj" || !queries[0].Damaged || queries[0].HasLine() {
		t.Errorf("got %+v, %v", queries[0], err)
	}
}

func TestRefusals(t *testing.T) {
	whole := fixture(t, "x64/till.pdb")
	moved, typesOnly := streamsOf(t, whole), streamsOf(t, whole)
	optional := moved[dbiStream][len(moved[dbiStream])-2*11:]
	binary.LittleEndian.PutUint16(optional[2*3:], uint16(infoStream))
	typesOnly[dbiStream] = nil
	for want, data := range map[string][]byte{
		"MSFZ":           []byte("Microsoft MSFZ Container\r\n\x1aALD\x00\x00"),
		"version 2.00":   []byte("Microsoft C/C++ program database 2.00\r\n\x1aJG\x00\x00"),
		".NET":           []byte("BSJB\x01\x00\x01\x00"),
		"cut short":      whole[:len(whole)-1],
		"OMAP":           scattered(moved),
		"compiler's PDB": scattered(typesOnly),
	} {
		if _, err := Open(data); !Sniff(data) || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v; want an error with %q", err, want)
		}
	}
}

func TestAPublicMustSpellItsFunction(t *testing.T) {
	for _, c := range []struct {
		public, recorded string
		want             bool
	}{
		{"?twin_a@shop@@YAHH@Z", "shop::twin_a", true},
		{"?twin_b@shop@@YAHH@Z", "shop::twin_a", false},
		{"?size@Cart@@QEBAHXZ", "Till::size", false},
		{"??0Till@shop@@QEAA@XZ", "shop::Till::Till", true},
		{"??1Till@shop@@QEAA@XZ", "shop::Till::Till", false},
		{"??1?$Box@H@@QEAA@XZ", "Box<int>::~Box<int>", true},
		{"??$pick@H@@YAHH@Z", "pick<int>", true},
		{"??M?$Box@H@@QEBA_NH@Z", "Box<int>::operator<", true},
		{"_ZN4shop6twin_aEi", "shop::twin_a", true},
		{"_ZN4shop6twin_aEi", "shop::twin", false},
		{"_main", "main", false},
	} {
		if spells(c.public, c.recorded) != c.want {
			t.Errorf("spells(%q, %q) is not %v", c.public, c.recorded, c.want)
		}
	}
}

func TestQualify(t *testing.T) {
	check(t, []string{qualify("a::Box<b::c>", "{ctor}"), qualify("Till", "{dtor}"), qualify("shop::?A0x26b469a4", "add"), qualify("", "add")},
		"a::Box<b::c>::Box", "Till::~Till", "shop::`anonymous namespace'::add", "add")
}

func FuzzPDB(f *testing.F) {
	f.Add(scattered(streamsOf(f, fixture(f, "x64/till.pdb"))))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Open(data)
		if err != nil {
			return
		}
		queries := make([]source.Query, 64)
		for i := range queries {
			queries[i].Address = source.Address(0x1000 + 3*i)
		}
		if err := file.Answer(0, queries); errors.Is(err, mapped.ErrPanic) {
			t.Fatal(err)
		}
		for i := range file.Publics() {
			file.PublicName(i)
		}
		file.Functions()
		file.LinkCommand()
	})
}
