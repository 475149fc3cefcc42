package gotable

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
	"btfilt/resolve/internal/source"
)

// A program is a build of testdata/sample.
type program struct {
	path string
	data []byte
	file *elf.File
	// older hides where the table and the module data are, as older releases do.
	older bool
}

// goProgramIn reads data as an image.
func goProgramIn(data []byte) (*image.GoProgram, error) {
	file, err := formats.Open(container.Bytes("sample", data), image.Room{})
	if err != nil {
		return nil, err
	}
	return file.Go(), nil
}

func (p program) open(data []byte) (*Table, error) {
	found := must(goProgramIn(data))
	if p.older {
		found.Table, found.Module = 0, 0
	}
	return Open(found)
}

// build compiles the sample. To try another release, name its go command in
// BTFILT_TEST_GO and run the tests that match Agrees.
func build(t testing.TB, env string, flags ...string) program {
	t.Helper()
	tool := os.Getenv("BTFILT_TEST_GO")
	if tool == "" {
		tool = "go"
	}
	testenv.Need(t, tool)
	path := filepath.Join(t.TempDir(), "sample")
	cmd := exec.Command(tool, append([]string{"build", "-buildvcs=false", "-o", path}, flags...)...)
	cmd.Dir = "testdata/sample"
	cmd.Env = append(append(os.Environ(), "CGO_ENABLED=0"), strings.Fields(env)...)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, out)
	}
	data := must(os.ReadFile(path))
	return program{path: path, data: data, file: must(elf.NewFile(bytes.NewReader(data)))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (p program) answer(t *testing.T, queries []source.Query) []source.Query {
	t.Helper()
	table, err := p.open(p.data)
	if err != nil {
		t.Fatal(err)
	}
	if err := table.Answer(queries); err != nil {
		t.Fatal(err)
	}
	return queries
}

// everyNth returns queries spread over the program's code.
func (p program) everyNth(n uint64) []source.Query {
	var queries []source.Query
	text := p.file.Section(".text")
	for offset := uint64(0); offset < text.Size; offset += n {
		queries = append(queries, source.Query{Address: source.Address(text.Addr + offset)})
	}
	return queries
}

// mainAddress finds main.main in a program that may have no symbols.
func (p program) mainAddress(t *testing.T) source.Address {
	t.Helper()
	for _, query := range p.answer(t, p.everyNth(16)) {
		if n := len(query.Chain); n > 0 && query.Chain[n-1].Function == "main.main" {
			return query.SymbolStart
		}
	}
	t.Fatal("no address is in main.main")
	return 0
}

// checkOwnStack runs the program, and looks up the stack that it prints.
func (p program) checkOwnStack(t *testing.T, main source.Address) {
	t.Helper()
	chains := make(map[int][]source.Location)
	for line := range strings.Lines(string(must(exec.Command(p.path).CombinedOutput()))) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 4)
		distance, number := must(strconv.Atoi(fields[0])), must(strconv.Atoi(fields[2]))
		chains[distance] = append(chains[distance], source.Location{Function: fields[1], File: fields[3], Line: number})
	}
	typeArguments := regexp.MustCompile(`\[.*\]`) // which the runtime hides
	deepest := 0
	for distance, want := range chains {
		got := p.answer(t, []source.Query{{Address: main + source.Address(distance)}})[0].Chain
		for i := range got {
			got[i].Function = typeArguments.ReplaceAllString(got[i].Function, "[...]")
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("main.main%+#x (-runtime +table):\n%s", distance, diff)
		}
		deepest = max(deepest, len(want))
	}
	if deepest < 4 {
		t.Errorf("the longest chain has %d calls, so the sample was not inlined", deepest)
	}
}

func TestAgreesWithRuntime(t *testing.T) {
	for _, test := range []struct {
		name, env, mode, linkFlags string
		tools                      []string
	}{
		{"default", "", "exe", "", nil},
		{"stripped", "", "exe", "-s -w", nil},
		{"pie", "", "pie", "-s -w", nil},
		{"cgo", "CGO_ENABLED=1", "exe", "-s -w -linkmode=external", []string{"gcc"}},
		{"cgo pie", "CGO_ENABLED=1", "pie", "-s -w -linkmode=external", []string{"gcc"}},
		{"lld pie", "CGO_ENABLED=1", "pie", "-s -w -linkmode=external -extld=clang-22 -extldflags=-fuse-ld=lld", []string{"gcc", "clang-22", "ld.lld-22"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			testenv.Need(t, test.tools...)
			p := build(t, test.env, "-buildmode="+test.mode, "-ldflags="+test.linkFlags)
			main := p.mainAddress(t)
			p.checkOwnStack(t, main)

			p.older = true
			p.checkOwnStack(t, main)
		})
	}
}

func TestWithoutSectionHeaders(t *testing.T) {
	p := build(t, "")
	main := p.mainAddress(t)
	clear(p.data[0x28:0x30]) // e_shoff
	clear(p.data[0x3c:0x40]) // e_shnum and e_shstrndx
	p.checkOwnStack(t, main)
}

// These machines are big-endian, and one is 32-bit. Their programs cannot run
// here, so the truth is their DWARF.
func TestAgreesWithDWARF(t *testing.T) {
	for _, arch := range []string{"mips", "ppc64"} {
		t.Run(arch, func(t *testing.T) {
			p := build(t, "GOARCH="+arch)
			want := mainLines(t, must(p.file.DWARF()))
			var queries []source.Query
			for address := range want {
				queries = append(queries, source.Query{Address: address})
			}
			slices.SortFunc(queries, func(a, b source.Query) int { return int(a.Address) - int(b.Address) })
			got := make(map[source.Address]source.Location)
			var calls []string
			for _, query := range p.answer(t, queries) {
				var functions []string
				for _, location := range slices.Backward(query.Chain) {
					got[query.Address] = source.Location{File: location.File, Line: location.Line}
					functions = append(functions, location.Function)
				}
				calls = append(calls, strings.Join(functions, " "))
			}
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-DWARF +table):\n%s", diff)
			}
			if inlined := "main.outer main.middle main.inner"; !strings.Contains(strings.Join(calls, "\n"), inlined) {
				t.Errorf("no chain has %s", inlined)
			}
		})
	}
}

// mainLines returns the rows of package main's line table.
func mainLines(t *testing.T, data *dwarf.Data) map[source.Address]source.Location {
	t.Helper()
	lines := make(map[source.Address]source.Location)
	units := data.Reader()
	for unit := must(units.Next()); unit != nil; unit = must(units.Next()) {
		units.SkipChildren()
		if unit.Val(dwarf.AttrName) != "main" {
			continue
		}
		var row dwarf.LineEntry
		for rows := must(data.LineReader(unit)); rows.Next(&row) == nil; {
			if !row.EndSequence && filepath.IsAbs(row.File.Name) {
				lines[source.Address(row.Address)] = source.Location{File: row.File.Name, Line: row.Line}
			}
		}
	}
	return lines
}

func TestAnswersOnlyOpenQueries(t *testing.T) {
	p := build(t, "")
	main := p.mainAddress(t)
	settled := []source.Query{
		{Address: 1},
		{Address: main, Chain: []source.Location{{Function: "f", Line: 1}}},
		{Address: main + 1, Chain: []source.Location{{Function: "f"}, {Function: "g"}}},
		{Address: 1 << 40},
	}
	if diff := cmp.Diff(settled, p.answer(t, slices.Clone(settled))); diff != "" {
		t.Errorf("(-before +after):\n%s", diff)
	}
	got := p.answer(t, []source.Query{{Address: main, Chain: []source.Location{{Function: "f"}}}})[0].Chain[0]
	clear(p.data)
	if got.Function != "main.main" || filepath.Base(got.File) != "main.go" {
		t.Errorf("with the image gone, the answer is %+v", got)
	}
}

func TestNotGo(t *testing.T) {
	testenv.Need(t, "sh")
	shell := must(os.ReadFile(must(exec.LookPath("sh"))))
	if must(goProgramIn(shell)) != nil {
		t.Error("the shell was taken for a Go program")
	}
}

func TestRefusals(t *testing.T) {
	p := build(t, "")
	table, module := p.file.Section(".gopclntab").Offset, p.file.Section(".go.module").Offset
	for want, spoil := range map[string]func(data []byte){
		"unknown version 0xfffffff2":         func(data []byte) { data[table] = 0xf2 },
		"Go 1.17 or older":                   func(data []byte) { data[table] = 0xfa },
		"header is malformed":                func(data []byte) { data[table+7] = 3 },
		"no room for":                        func(data []byte) { data[table+15] = 1 },
		"out of order":                       func(data []byte) { data[table+39] = 1 },
		"no module data":                     func(data []byte) { data[module]++ },
		"it lists no code":                   func(data []byte) { clear(data[module+8*42:][:8*3]) },
		"does not lead to the inlined calls": func(data []byte) { clear(data[module+8*40:][:8]) },
	} {
		data := bytes.Clone(p.data)
		spoil(data)
		if _, err := p.open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// Go 1.27 put three words before the fields that are needed. Others may follow.
func TestModuleDataMayGrow(t *testing.T) {
	p := build(t, "")
	want := p.answer(t, p.everyNth(64))
	original := p.data
	for _, c := range []struct{ at, added uint64 }{{38, 3}, {21, 2}, {41, 5}} {
		at := p.file.Section(".go.module").Offset + 8*c.at
		p.data = bytes.Clone(original)
		copy(p.data[at+8*c.added:], original[at:][:8*(50-c.at)])
		clear(p.data[at:][:8*c.added])
		if diff := cmp.Diff(want, p.answer(t, p.everyNth(64))); diff != "" {
			t.Errorf("with %d more words at %d (-want +got):\n%s", c.added, c.at, diff)
		}
	}
}

func TestDamageCostsOneFunction(t *testing.T) {
	p := build(t, "")
	main := p.mainAddress(t)
	want := slices.DeleteFunc(p.answer(t, p.everyNth(16)), func(q source.Query) bool { return q.SymbolStart == main })
	table := must(p.open(p.data))
	index, _, _ := table.locate(main)
	copy(table.functions[index*indexEntrySize+4:], "\xff\xff\xff\xff")

	got := p.everyNth(16)
	if err := table.Answer(got); err == nil {
		t.Error("the damage was not reported")
	}
	onlyAnswers := func(queries []source.Query) []source.Query {
		return slices.DeleteFunc(queries, func(q source.Query) bool { return q.Chain == nil })
	}
	if !slices.ContainsFunc(got, func(q source.Query) bool { return q.Damaged }) {
		t.Error("no query is marked as damaged")
	}
	if diff := cmp.Diff(onlyAnswers(want), onlyAnswers(got)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// FuzzTable overwrites part of a real program's table or module data.
func FuzzTable(f *testing.F) {
	p := build(f, "", "-ldflags=-s -w")
	table, module := p.file.Section(".gopclntab"), p.file.Section(".go.module")
	for offset := uint64(0); offset < table.Size; offset += table.Size / 16 {
		f.Add(false, offset, bytes.Repeat([]byte{0xff, 1, 0, 0}, 256))
	}
	f.Add(true, uint64(8*40), []byte{0})
	f.Fuzz(func(t *testing.T, inModule bool, offset uint64, patch []byte) {
		section := table
		if inModule {
			section = module
		}
		data := bytes.Clone(p.data)
		copy(data[section.Offset+offset%section.Size:], patch)
		found, err := goProgramIn(data)
		if err != nil || found == nil {
			return // the patch reached the headers
		}
		opened, err := Open(found)
		if err != nil {
			return
		}
		queries := p.everyNth(509)
		err = opened.Answer(queries)
		if damaged := slices.ContainsFunc(queries, func(q source.Query) bool { return q.Damaged }); damaged != (err != nil) {
			t.Errorf("damaged is %v, but the error is %v", damaged, err)
		}
	})
}
