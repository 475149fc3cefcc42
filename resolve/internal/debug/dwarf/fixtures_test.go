package dwarf

import (
	std "debug/dwarf"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/section"
	"btfilt/resolve/internal/source"
)

func built(name string) string { return testenv.Path("objects/built/" + name) }

func openELF(t *testing.T, path string) *elf.File {
	t.Helper()
	file, err := elf.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { file.Close() })
	return file
}

func sectionsIn(t *testing.T, file *elf.File) *Sections {
	t.Helper()
	s := &Sections{BigEndian: file.Data == elf.ELFDATA2MSB}
	byName := map[string]*section.Section{
		"info": &s.Info, "abbrev": &s.Abbrev, "line": &s.Line, "str": &s.Str, "line_str": &s.LineStr, "str_offsets": &s.StrOffsets,
		"addr": &s.Addr, "ranges": &s.Ranges, "rnglists": &s.RngLists, "aranges": &s.Aranges, "cu_index": &s.CUIndex,
	}
	for _, stored := range file.Sections {
		if into := byName[strings.TrimSuffix(strings.TrimPrefix(stored.Name, ".debug_"), ".dwo")]; into != nil {
			data, err := stored.Data()
			if err != nil {
				t.Fatal(err)
			}
			*into = section.Plain(stored.Name, data)
		}
	}
	return s
}

func textOf(file *elf.File) source.Range {
	text := file.Section(".text")
	return source.Range{Start: source.Address(text.Addr), End: source.Address(text.Addr + text.Size)}
}

// openFixture reads a variant's program, with the split files of another or the same.
func openFixture(t *testing.T, variant, splitFrom string) *Data {
	t.Helper()
	var others otherFiles
	splits, _ := filepath.Glob(built(splitFrom + "/*.dw[op]"))
	for _, path := range splits {
		others.splits = append(others.splits, sectionsIn(t, openELF(t, path)))
	}
	supplements, _ := filepath.Glob(built(variant + "/common.debug"))
	for _, path := range supplements {
		others.supplement = sectionsIn(t, openELF(t, path))
	}
	file := openELF(t, built(variant+"/app"))
	return open(sectionsIn(t, file), source.Ranges{textOf(file)}, others)
}

// taxCall returns a query inside the call that the disassembler lists for the probe "tax".
func taxCall(t *testing.T, variant string) []source.Query {
	t.Helper()
	for line := range strings.Lines(testenv.Read(t, built(variant+"/calls"))) {
		if fields := strings.Fields(line); fields[0] == "tax" {
			returnAddress, err := strconv.ParseUint(fields[1], 16, 64)
			if err != nil {
				t.Fatal(err)
			}
			return []source.Query{{Address: source.Address(returnAddress - 1)}}
		}
	}
	t.Fatalf("%s has no such call", variant)
	return nil
}

// The expected lines are those that the program's source marks.
func TestChainFromEveryProducer(t *testing.T) {
	want := []struct{ function, mark string }{{"tax", "tax"}, {"price", "price-tax"}, {"total", "total-price"}}
	for _, variant := range []string{
		"gcc-dwarf2", "gcc-dwarf3", "gcc-dwarf4", "gcc-dwarf5", "gcc-dwarf64", "gcc-types", "gcc-lto", "gcc-gold", "gcc-no-aranges",
		"clang-dwarf4", "clang-dwarf5", "clang-dwarf64", "clang-lto", "i386", "aarch64-be", "ppc64-be",
		"gcc-split4", "gcc-split5", "gcc-dwp4", "clang-split4", "clang-split5", "clang-dwp4", "clang-dwp5",
		"dwz-single", "dwz-multi", "dwz-sup",
	} {
		t.Run(variant, func(t *testing.T) {
			queries := taxCall(t, variant)
			checkError(t, openFixture(t, variant, variant).Answer(queries), "")
			if len(queries[0].Chain) != len(want) {
				t.Fatalf("got %s", spell(queries[0]))
			}
			for i, got := range queries[0].Chain {
				line := testenv.Line(t, "objects/src/till.cc", want[i].mark)
				if !strings.Contains(got.Function, want[i].function) || got.File != "/src/testdata/objects/src/till.cc" || got.Line != line {
					t.Errorf("got %+v, want %s at line %d", got, want[i].function, line)
				}
			}
		})
	}
}

func TestSplitFilesOfAnotherBuildAreRefused(t *testing.T) {
	for _, splitFrom := range []string{"clang-split5", "clang-dwp5"} {
		queries := taxCall(t, "gcc-split5")
		err := openFixture(t, "gcc-split5", splitFrom).Answer(queries)
		chain := queries[0].Chain
		line := testenv.Line(t, "objects/src/till.cc", "tax")
		if !errors.Is(err, ErrMissing) || len(chain) != 1 || chain[0].Function != "" || chain[0].Line != line {
			t.Errorf("with %s: got %q (%v), want line %d alone", splitFrom, spell(queries[0]), err, line)
		}
	}
}

// debug/dwarf fails on the fixtures that are big-endian or in 64-bit DWARF.
func TestEveryLineAgreesWithTheStandardLibrary(t *testing.T) {
	for _, variant := range []string{
		"gcc-dwarf2-strict", "gcc-dwarf3", "gcc-dwarf4", "gcc-dwarf5", "gcc-unoptimized",
		"clang-dwarf4", "clang-dwarf5", "i386", "thumb", "aarch64", "riscv64",
	} {
		t.Run(variant, func(t *testing.T) {
			file := openELF(t, built(variant+"/app"))
			want := standardLines(t, file)
			if len(want) < 100 {
				t.Fatalf("only %d addresses have lines", len(want))
			}
			var queries []source.Query
			text := textOf(file)
			for a := text.Start; a < text.End; a++ {
				queries = append(queries, source.Query{Address: a})
			}
			checkError(t, openFixture(t, variant, variant).Answer(queries), "")
			for _, q := range queries {
				var got string
				if len(q.Chain) > 0 && q.Chain[0].Line != 0 {
					got = fmt.Sprint(q.Chain[0].File, ":", q.Chain[0].Line, ":", q.Chain[0].Column)
				}
				if got != want[q.Address] {
					t.Fatalf("%#x: got %q, want %q", q.Address, got, want[q.Address])
				}
			}
		})
	}
}

// standardLines returns the position that debug/dwarf gives each byte of live code.
func standardLines(t *testing.T, file *elf.File) answers {
	t.Helper()
	data, err := file.DWARF()
	if err != nil {
		t.Fatal(err)
	}
	lines := answers{}
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if err != nil {
			t.Fatal(err)
		}
		if unit == nil {
			return lines
		}
		rows, err := data.LineReader(unit)
		if err != nil {
			t.Fatal(err)
		}
		maps.Copy(lines, linesOf(rows, textOf(file)))
	}
}

func linesOf(rows *std.LineReader, text source.Range) answers {
	lines := answers{}
	last := std.LineEntry{EndSequence: true}
	var row std.LineEntry
	var live bool
	for rows.Next(&row) == nil {
		if last.EndSequence {
			live = text.Contains(source.Address(row.Address))
		} else if live && last.Line != 0 {
			for a := last.Address; a < row.Address; a++ {
				lines[source.Address(a)] = fmt.Sprint(path.Clean(last.File.Name), ":", last.Line, ":", last.Column)
			}
		}
		last = row
	}
	return lines
}
