package wasm_test

import (
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/wasm"
	"btfilt/resolve/internal/mapped"
)

const header = "\x00asm\x01\x00\x00\x00"

func open(data string) (image.Image, error) {
	return wasm.Open(&mapped.File{Data: []byte(data)}, func(string) image.Room { return image.Room{} })
}

func namesIn(file image.Image) (names []string) {
	for _, table := range file.SymbolTables() {
		for symbol := range table.Symbols() {
			names = append(names, string(table.Name(symbol.Name)))
		}
	}
	return names
}

func TestOnlyDefinedFunctionsHaveSymbols(t *testing.T) {
	file, err := open(testenv.Read(t, testenv.Path("wasm/built/till.wasm")))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := namesIn(file), []string{"split", "pay", "ring"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOnlyImportedFunctionsAreCounted(t *testing.T) {
	imports := strings.Join([]string{
		"\x06",                         // their count
		"\x01\x63\x70\x01\x01\x02",     // a table of a reference type, with a maximum
		"\x02\x0d\x01\x80\x80\x04\x10", // a 64-bit memory with a maximum and a page size
		"\x03\x7f\x01", "\x04\x00\x00", // a global and a tag
		"\x00\x00", "\x00\x81\x00", // functions
	}, "\x01m\x01n")
	file, err := open(header + "\x02" + string(rune(len(imports))) + imports)
	if err != nil {
		t.Fatal(err)
	}
	if got := file.Describe().Module.Imports; got != 2 {
		t.Errorf("%d imported functions, want 2", got)
	}
}

func TestBadModulesAreRefusedWithTheCause(t *testing.T) {
	for want, data := range map[string]string{
		"cut short":                     header[:6],
		"component":                     "\x00asm\x0d\x00\x01\x00",
		"the section at 0x8: cut short": header + "\x0a\x03\x02\x01\x0b",
		"unknown kind of import":        header + "\x02\x04\x01\x00\x00\x09",
		"10000000 functions":            header + "\x0a\x04\xff\xff\xff\x7f",
		"10000 sections":                header + strings.Repeat("\x00\x01\x00", 10_001),
	} {
		if _, err := open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzOpen(f *testing.F) {
	for _, name := range []string{"till", "linked"} {
		f.Add(testenv.Read(f, testenv.Path("wasm/built/"+name+".wasm")))
	}
	f.Fuzz(func(t *testing.T, data string) {
		file, err := open(data)
		if err != nil {
			return
		}
		described := file.Describe()
		if names := namesIn(file); len(names) > len(described.Module.Bodies) {
			t.Errorf("%d names for %d bodies", len(names), len(described.Module.Bodies))
		}
		for _, body := range described.Module.Bodies {
			if body.Start > body.End || int(body.End) > len(data) {
				t.Errorf("a body at %v in %d bytes", body, len(data))
			}
		}
	})
}
