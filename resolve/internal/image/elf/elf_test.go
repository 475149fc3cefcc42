package elf_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"hash/crc32"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
	"btfilt/resolve/internal/image/imagetest"
	"btfilt/resolve/internal/source"
)

const built = "objects/built/"

func TestWhatEachKindOfFileHolds(t *testing.T) {
	type contents struct {
		linkage                  image.Linkage
		code, dwarf, fullSymbols bool
		link, supplement         string
	}
	for name, want := range map[string]contents{
		"dialects/bin/shop":           {image.Fixed, true, true, true, "", ""},
		built + "zlib-gnu/app":        {image.Movable, true, true, true, "", ""},
		built + "symtab/app":          {image.Movable, true, false, true, "", ""},
		built + "debuglink/app":       {image.Movable, true, false, false, "app.debug", ""},
		built + "debuglink/app.debug": {image.Movable, false, true, true, "", ""},
		built + "no-sections/app":     {image.Movable, true, false, false, "", ""},
		built + "dwz-multi/app":       {image.Movable, true, true, true, "", "common.debug"},
		built + "dwz-sup/app":         {image.Movable, true, true, true, "", "common.debug"},
		built + "module/app":          {image.Unlinked, true, true, true, "", ""},
	} {
		file := imagetest.Open(t, name)
		got := contents{linkage: file.Linkage, code: file.Code.Present(), dwarf: file.HasDWARF(), fullSymbols: file.HasFullSymbols()}
		got.link, _ = file.DebugLink()
		got.supplement, _ = file.SupplementLink()
		if got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}
}

func TestBuildIDIsReadelfs(t *testing.T) {
	for _, variant := range []string{"gcc-dwarf5", "no-sections", "i386", "ppc64-be"} {
		name := built + variant + "/app"
		_, after, _ := strings.Cut(testenv.Run(t, "", "readelf", "-n", testenv.Path(name)), "Build ID: ")
		want, _, _ := strings.Cut(after, "\n")
		if got := imagetest.Open(t, name).BuildID; got != want {
			t.Errorf("%s: got %q, want %q", variant, got, want)
		}
	}
}

func TestLinksLeadToTheirFiles(t *testing.T) {
	_, crc := imagetest.Open(t, built+"debuglink/app").DebugLink()
	if want := crc32.ChecksumIEEE(imagetest.Open(t, built+"debuglink/app.debug").Data); crc != want {
		t.Errorf("got checksum %#x, want %#x", crc, want)
	}
	for _, variant := range []string{"dwz-multi", "dwz-sup"} {
		app := imagetest.Open(t, built+variant+"/app")
		_, id := app.SupplementLink()
		if !imagetest.Open(t, built+variant+"/common.debug").HasID(id) || app.HasID(id) {
			t.Errorf("%s: %q does not mean the supplement alone", variant, id)
		}
	}
}

// Each row of a variant's "calls" has a return address and its symbol, as llvm-objdump shows them.
func TestCodeAndSymbolsAreTheDisassemblers(t *testing.T) {
	for _, variant := range []string{"gcc-dwarf5", "i386", "thumb", "aarch64", "aarch64-be", "riscv64", "minidebuginfo"} {
		file := imagetest.Open(t, built+variant+"/app")
		packed, _, err := file.PackedSymbols()
		if err != nil {
			t.Fatal(err)
		}
		starts := map[string]source.Address{}
		for _, table := range append(file.SymbolTables(), packed...) {
			for s := range table.Symbols() {
				starts[string(table.Name(s.Name))] = s.Start
			}
		}
		for row := range strings.Lines(testenv.Read(t, testenv.Path(built+variant+"/calls"))) {
			var probe, symbol string
			var after, start source.Address
			if _, err := fmt.Sscanf(row, "%s %x %s %x", &probe, &after, &symbol, &start); err != nil {
				t.Fatal(err)
			}
			if starts[symbol] != start || !file.Text.Contains(start) || !file.Code.FollowsCall(after) {
				t.Errorf("%s: %s starts at %#x, or no call returns to %#x; the row is %s", variant, symbol, starts[symbol], after, row)
			}
		}
	}
}

func TestDebugSectionsAreThoseOfDebugELF(t *testing.T) {
	for _, variant := range []string{"gcc-dwarf5", "zlib", "zstd", "i386", "ppc64-be"} {
		file := imagetest.Open(t, built+variant+"/app")
		reference, err := elf.NewFile(bytes.NewReader(file.Data))
		if err != nil {
			t.Fatal(err)
		}
		want, wantErr := reference.Section(".debug_info").Data()
		info := file.DebugSection(".debug_info")
		got, err := info.Read(0, info.Size())
		if err != nil || wantErr != nil || !bytes.Equal(got, want) {
			t.Errorf("%s: got %d bytes (%v), want %d (%v)", variant, len(got), err, len(want), wantErr)
		}
	}
}

func TestDamagedFiles(t *testing.T) {
	whole := imagetest.Open(t, built+"gcc-dwarf5/app")
	core := bytes.Clone(whole.Data)
	core[16] = byte(elf.ET_CORE)
	for want, data := range map[string][]byte{"not an ELF file": []byte("#!/bin/sh\n"), "cut short": whole.Data[:20], "a core dump": core} {
		_, err := formats.Open(container.Bytes("app", data), image.Room{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}

	cut, err := formats.Open(container.Bytes("app", whole.Data[:len(whole.Data)/2]), image.Room{})
	if err != nil {
		t.Fatal(err)
	}
	if cut.Damage == nil || cut.BuildID != whole.BuildID || !cut.Code.Present() {
		t.Errorf("half a file has damage %v, build ID %q, and code: %v", cut.Damage, cut.BuildID, cut.Code.Present())
	}
}
