package object

import (
	"errors"
	"iter"
	"path/filepath"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
	"btfilt/resolve/internal/image/imagetest"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

func fixture(t testing.TB, name string) *image.File {
	t.Helper()
	return imagetest.Open(t, "objects/built/"+name)
}

// only serves one set of sections as every companion, so that no path is opened.
type only struct{ sections *dwarf.Sections }

func (o only) Supplement() (*dwarf.Sections, error) { return o.sections, nil }

func (o only) Split(_, _ string) iter.Seq[*dwarf.Sections] {
	return func(yield func(*dwarf.Sections) bool) { yield(o.sections) }
}

// spread returns sorted queries across the start of a file's code.
func spread(file *image.File, count int, step source.Address) (queries []source.Query) {
	for i := 0; i < count && len(file.Text) > 0; i++ {
		if a := file.Text[0].Start + source.Address(i)*step; a >= file.Text[0].Start {
			queries = append(queries, source.Query{Address: a})
		}
	}
	return queries
}

// survive fails if any address makes the source panic. Each is also asked for
// alone, since only the first error of a pass is told.
func survive(t *testing.T, from source.Source, queries []source.Query) {
	t.Helper()
	passes := [][]source.Query{queries}
	for i := 0; i < len(queries); i += 8 {
		passes = append(passes, []source.Query{{Address: queries[i].Address}})
	}
	for _, pass := range passes {
		if err := from.Answer(pass); errors.Is(err, mapped.ErrPanic) {
			t.Fatal(err)
		}
	}
}

func FuzzELFAndDWARF(f *testing.F) {
	paths, _ := filepath.Glob(testenv.Path("objects/built/*/app"))
	for _, path := range paths {
		f.Add([]byte(testenv.Read(f, path)))
	}
	supplement := only{sectionsOf(fixture(f, "dwz-multi/common.debug"), "")}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := formats.Open(container.Bytes("fuzzed", data), image.Room{})
		if errors.Is(err, mapped.ErrPanic) {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		sections := sectionsOf(file, "")
		defer file.Close()
		file.DebugLink()
		file.SupplementLink()
		file.Go()
		packed, full, _ := file.PackedSymbols()
		queries := spread(file, 48, 7)
		for _, q := range queries {
			file.Code.InCall(q.Address)
			file.Code.IsSigreturn(q.Address)
		}
		survive(t, dwarf.New(sections, dwarf.Text{Ranges: file.Text}, supplement, cache.Slot{}), queries)
		symbols := symtab.New(append(file.SymbolTables(), packed...), full)
		survive(t, symbols, queries)
		symbols.Named("_start")

		// With no units, line tables are indexed by themselves.
		sections.Info = section.Section{}
		survive(t, dwarf.New(sections, dwarf.Text{Ranges: file.Text}, supplement, cache.Slot{}), spread(file, 8, 41))
	})
}

func FuzzSplitPackage(f *testing.F) {
	var apps []*image.File
	var packages []*dwarf.Sections
	whole := func(s section.Section) []byte {
		data, _ := s.Read(0, s.Size())
		return data
	}
	for i, variant := range []string{"gcc-dwp4", "clang-dwp4", "clang-dwp5"} {
		s := sectionsOf(fixture(f, variant+"/app.dwp"), ".dwo")
		apps, packages = append(apps, fixture(f, variant+"/app")), append(packages, s)
		f.Add(uint8(i), whole(s.CUIndex), whole(s.Info), whole(s.Abbrev))
	}
	f.Fuzz(func(t *testing.T, which uint8, index, info, abbrev []byte) {
		app, split := apps[int(which)%len(apps)], *packages[int(which)%len(apps)]
		split.CUIndex, split.Info, split.Abbrev = section.Plain("index", index), section.Plain("info", info), section.Plain("abbrev", abbrev)
		survive(t, dwarf.New(sectionsOf(app, ""), dwarf.Text{Ranges: app.Text}, only{&split}, cache.Slot{}), spread(app, 48, 7))
	})
}
