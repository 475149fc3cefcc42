package macho

import (
	"debug/macho"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	return []byte(testenv.Read(t, testenv.Path("objects/macho/built/"+name)))
}

func open(data []byte) (*file, error) {
	opened, err := Open(&mapped.File{Data: data}, func(string) image.Room { return image.Room{} })
	f, _ := opened.(*file)
	return f, err
}

func mustOpen(t *testing.T, data []byte) *file {
	t.Helper()
	f, err := open(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// withWord returns the program with one word of its header changed.
func withWord(t *testing.T, offset int, word uint32) []byte {
	t.Helper()
	data := fixture(t, "tree/shop")
	binary.LittleEndian.PutUint32(data[offset:], word)
	return data
}

func TestRefusals(t *testing.T) {
	for want, data := range map[string][]byte{
		"header is cut short":         fixture(t, "tree/shop")[:20],
		"load commands are cut short": fixture(t, "tree/shop")[:200],
		"32-bit":                      withWord(t, 0, macho.Magic32),
		"a core dump":                 withWord(t, 12, uint32(typeCore)),
		"impossible size":             withWord(t, headerSize+4, 0),
		"over the limit":              withWord(t, headerSize+64, 1<<31),
	} {
		if _, err := open(data); !Sniff(data) || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	whole := fixture(t, "tree/shop")
	if f := mustOpen(t, whole[:len(whole)/2]); f.Damage == nil || !f.Code.Present() {
		t.Errorf("half a file has damage %v, and code: %v", f.Damage, f.Code.Present())
	}
}

func TestMachineName(t *testing.T) {
	// The top byte of an arm64e's subtype holds the version of its pointer authentication.
	got := []string{machineName(macho.CpuArm64, 0), machineName(macho.CpuArm64, 0x80000002), machineName(macho.CpuAmd64, 0x80000003), machineName(macho.CpuAmd64, 8)}
	if diff := cmp.Diff([]string{"arm64", "arm64e", "x86_64", "x86_64h"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestChainedPointers(t *testing.T) {
	listed := map[string]source.Address{}
	for line := range strings.Lines(string(fixture(t, "x86_64.txt"))) {
		var a source.Address
		var name string
		if _, err := fmt.Sscanf(line, "%x &%s", &a, &name); err == nil {
			listed[name] = a
		}
	}
	pointers := maps.Collect(mustOpen(t, fixture(t, "tree/shop")).chainedPointers)
	handlers, checkout := listed["handlers"], listed["checkout"]
	got := []source.Address{pointers[handlers], pointers[handlers+8], pointers[handlers+16]}
	if want := []source.Address{checkout, 0, checkout}; checkout == 0 || !slices.Equal(got, want) {
		t.Errorf("handlers holds %#x, want %#x", got, want)
	}
}

func TestInputOf(t *testing.T) {
	for path, want := range map[string]image.Input{
		"/b/libcart.a(cart.o)":         {Path: "/b/libcart.a", Member: "cart.o"},
		"/b (old)/cart (2).o":          {Path: "/b (old)/cart (2).o"},
		"/b/lib (2).a(cart (3).o)":     {Path: "/b/lib (2).a", Member: "cart (3).o"},
		"/b/Cart.framework/Cart(a.o)":  {Path: "/b/Cart.framework/Cart", Member: "a.o"},
		"/b/libcart.rlib(cart.rcgu.o)": {Path: "/b/libcart.rlib", Member: "cart.rcgu.o"},
	} {
		if got := inputOf(path, 0); got != want || got.String() != path {
			t.Errorf("%s: got %#v", path, got)
		}
	}
}

func FuzzMachO(f *testing.F) {
	f.Add(fixture(f, "tree/shop"))
	f.Add(fixture(f, "tree/shop.o"))
	f.Fuzz(func(t *testing.T, data []byte) {
		opened, err := open(data)
		if err != nil {
			return
		}
		defer opened.Release()
		opened.HasFullSymbols()
		opened.Go()
		info := opened.DebugSection(".debug_info")
		_, _ = info.From(0, 1)
		for range opened.chainedPointers {
			continue
		}
		table := opened.SymbolTables()[0]
		for s := range table.Symbols() {
			table.Name(s.Name)
			opened.Code.InCall(s.Start)
			if s.End <= s.Start {
				t.Errorf("a symbol covers nothing: %+v", s)
			}
		}
		if m := opened.DebugMap(); m != nil {
			for _, function := range m.Functions {
				_ = m.Inputs[function.Input].String() + string(m.Names.Name(function.Name))
			}
		}
	})
}
