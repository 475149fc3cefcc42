package elf_test

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/image/elf"
	"btfilt/resolve/internal/image/imagetest"
	"btfilt/resolve/internal/space"
)

func TestCoresOfEveryShape(t *testing.T) {
	const bias, path = 0x56550000, "/srv/app (deleted)"
	for _, dump := range []imagetest.Dump{
		{Program: "gcc-dwarf5"}, {Program: "clang-dwarf5"}, {Program: "clang-dwarf5", Gcore: true},
		{Program: "i386"}, {Program: "i386", Gcore: true}, {Program: "ppc64-be"},
		{Program: "i386", Empty: 70_000}, {Program: "aarch64-be", Gcore: true, Empty: 70_000},
	} {
		dump.Program, dump.Path, dump.Bias = built+dump.Program+"/app", path, bias
		core, err := elf.ReadCore(bytes.NewReader(dump.Core(t)))
		if err != nil || core.Loss != nil {
			t.Fatalf("%+v: %v, %+v", dump, err, core)
		}
		program := imagetest.Open(t, dump.Program)
		code := parse.Address(bias + program.TextSection)
		m := space.New(core.Mappings).Find(code)
		if m == nil || !m.Executable || m.Object != path || m.BuildID != program.BuildID {
			t.Fatalf("%+v: the code is in %+v", dump, m)
		}
		if got, _ := address.FromMapping(&program.Description, m, code); got != program.TextSection {
			t.Errorf("%+v: got %#x, want %#x", dump, got, program.TextSection)
		}
		if want := len(program.Segments) + dump.Empty; len(core.Mappings) != want {
			t.Errorf("%+v: got %d mappings, want %d", dump, len(core.Mappings), want)
		}
	}
}

func TestGcoreAgreesWithTheProcess(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc")
	}
	testenv.Need(t, "gdb")
	dir := t.TempDir()
	testenv.Run(t, dir, "gdb", "-nx", "-batch", "-readnever", "-ex", "catch syscall exit_group", "-ex", "run /proc/self/maps >maps", "-ex", "gcore core", "cat")
	file, err := os.Open(filepath.Join(dir, "core"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	core, err := elf.ReadCore(file)
	if err != nil || core.Loss != nil || !elf.Sniff(core.VDSO) {
		t.Fatalf("got %v, %+v", err, core)
	}
	compared := 0
	for _, want := range space.Parse([]byte(testenv.Read(t, filepath.Join(dir, "maps")))) {
		if !want.Executable || want.Object == "[vsyscall]" {
			continue
		}
		compared++
		got := space.New(core.Mappings).Find(want.Start)
		if got == nil || !got.Executable || got.End != want.End || got.Object != want.Object || got.BuildID == "" {
			t.Errorf("got %+v, want %+v with a build ID", got, want)
		}
	}
	if compared < 2 {
		t.Errorf("compared only %d mappings", compared)
	}
}

func FuzzCore(f *testing.F) {
	f.Add(imagetest.Dump{Program: built + "i386/app", Path: "/app", Bias: 1 << 20}.Core(f))
	f.Add(imagetest.Dump{Program: built + "ppc64-be/app", Path: "/app", Gcore: true}.Core(f))
	f.Fuzz(func(t *testing.T, data []byte) {
		core, err := elf.ReadCore(bytes.NewReader(data))
		if err == nil && !slices.IsSortedFunc(core.Mappings, func(a, b parse.Mapping) int { return cmp.Compare(a.Start, b.Start) }) {
			t.Error("the mappings are out of order")
		}
	})
}
