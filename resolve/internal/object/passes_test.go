package object

import (
	"bytes"
	"compress/zlib"
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

func TestDWARFFillsInOnlyWhatIsMissing(t *testing.T) {
	const callOfProbe = 0x356 // as gcc-dwarf5/calls lists it
	file := fixture(t, "gcc-dwarf5/app")
	sections := sectionsOf(file, "")
	queries := []source.Query{
		{Address: 1, Chain: []source.Location{{Function: "unknown to DWARF"}}},
		{Address: callOfProbe - 1, Chain: []source.Location{{Function: "settled", Line: 999}}},
		{Address: callOfProbe, Chain: []source.Location{{Function: "named"}}},
	}
	if err := dwarf.New(sections, dwarf.Text{Ranges: file.Text}, only{sections}, cache.Slot{}).Answer(queries); err != nil {
		t.Fatal(err)
	}
	if queries[0].Chain[0].Function != "unknown to DWARF" || queries[1].Chain[0].Line != 999 {
		t.Errorf("earlier answers were lost: %+v", queries[:2])
	}
	if got, want := queries[2].Chain[0].Line, testenv.Line(t, "objects/src/ship.cc", "ship"); got != want {
		t.Errorf("got line %d, want %d", got, want)
	}
}

// Later passes over a unit take short cuts. The first pass, which the end-to-end
// tests hold against other tools, does not.
func TestManySmallPassesAgreeWithOne(t *testing.T) {
	if testing.Short() {
		t.Skip("slow, and not concurrent")
	}
	paths, _ := filepath.Glob(testenv.Path("objects/built/*/app"))
	lines := 0
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path))
		file := fixture(t, name+"/app")
		sections := sectionsOf(file, "")
		data := dwarf.New(sections, dwarf.Text{Ranges: file.Text}, only{sections}, cache.Slot{})
		want := spread(file, 2000, 1)
		got := slices.Clone(want)
		wantErr := data.Answer(want)
		for i := range got {
			if err := data.Answer(got[i : i+1]); err != nil && wantErr == nil {
				t.Errorf("%s: %v", name, err)
			}
			if len(got[i].Chain) > 0 {
				lines++
			}
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(source.Query{}, "Damaged")); diff != "" {
			t.Errorf("%s (-one pass +many):\n%s", name, diff)
		}
	}
	if lines == 0 {
		t.Error("no address had an answer")
	}
}

// straddling returns a copy of a section that is inflated in two chunks, which meet at an offset.
func straddling(t *testing.T, s section.Section, offset uint64) section.Section {
	const chunkBoundary = 1 << 20
	data, err := s.Read(0, s.Size())
	if err != nil {
		t.Fatal(err)
	}
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = w.Write(make([]byte, chunkBoundary-offset))
	_, _ = w.Write(data)
	w.Close()
	whole := section.Zlib(section.Plain(s.Name(), packed.Bytes()), chunkBoundary-offset+s.Size(), nil, cache.Slot{})
	return whole.Part(chunkBoundary-offset, s.Size())
}

func TestAnswersDoNotDependOnWindowsOrOnWhatIsKept(t *testing.T) {
	if testing.Short() {
		t.Skip("slow, and not concurrent")
	}
	for _, name := range []string{"gcc-dwarf5", "clang-dwarf5"} {
		file := fixture(t, name+"/app")
		answers := func(sections *dwarf.Sections, maxKept uint64, passes int) []source.Query {
			data := dwarf.New(sections, dwarf.Text{Ranges: file.Text}, only{sections}, cache.Slot{})
			data.MaxKept = maxKept
			queries := spread(file, 300, 3)
			for part := range slices.Chunk(queries, len(queries)/passes) {
				if err := data.Answer(part); err != nil {
					t.Fatal(err)
				}
			}
			return queries
		}
		want := answers(sectionsOf(file, ""), 0, 1)
		if !slices.ContainsFunc(want, func(q source.Query) bool { return len(q.Chain) > 1 }) {
			t.Fatalf("%s: no address is in an inlined call", name)
		}
		if diff := cmp.Diff(want, answers(sectionsOf(file, ""), 1, 100), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-keeping units +forgetting them):\n%s", name, diff)
		}
		const cuts = 23
		for cut := range uint64(cuts) {
			s := *sectionsOf(file, "")
			for _, part := range []*section.Section{&s.Info, &s.Abbrev, &s.Line, &s.Str, &s.RngLists} {
				*part = straddling(t, *part, part.Size()*cut/cuts)
			}
			if diff := cmp.Diff(want, answers(&s, 0, 1+int(cut%3)), cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("%s (-whole +cut at %d of %d):\n%s", name, cut, cuts, diff)
			}
		}
	}
}
