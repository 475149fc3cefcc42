package pe_test

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/debug/gotable"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
	"btfilt/resolve/internal/image/imagetest"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

const built = "pe/built/"

func machines() []string { return []string{"x86_64", "i686", "aarch64"} }

func nameAt(t *testing.T, from source.Source, a source.Address) string {
	t.Helper()
	queries := []source.Query{{Address: a}}
	if err := from.Answer(queries); err != nil {
		t.Fatal(err)
	}
	if len(queries[0].Chain) == 0 {
		return ""
	}
	return queries[0].Chain[0].Function
}

func symbolsOf(file *image.File) *symtab.Table {
	return symtab.New(file.SymbolTables(), file.HasFullSymbols())
}

func TestSymbolsEndWithTheirFunctions(t *testing.T) {
	exported := map[string]string{"record": "record", "by_stack": "by_stack", "ring_up": "ring_up"}
	for _, machine := range machines() {
		full, stripped := imagetest.Open(t, built+machine+".dll"), imagetest.Open(t, built+machine+"-exports.dll")
		if !full.HasFullSymbols() || stripped.HasFullSymbols() || !full.HasDWARF() || stripped.HasDWARF() {
			t.Errorf("%s: the full file and the stripped one are not told apart", machine)
		}
		for _, call := range testenv.CallsInPE(t, machine) {
			a := source.Address(call.Return)
			if !stripped.Code.FollowsCall(a) {
				t.Errorf("%s: %#x follows no call", machine, a)
			}
			if got := nameAt(t, symbolsOf(full), a-1); got != call.Function {
				t.Errorf("%s: the symbols call %s %q", machine, call.Function, got)
			}
			if got := nameAt(t, symbolsOf(stripped), a-1); got != exported[call.Function] {
				t.Errorf("%s: the exports call %s %q", machine, call.Function, got)
			}
		}
	}
}

// The addresses are as llvm-objdump -d shows them.
func TestThunksAndChainedEntries(t *testing.T) {
	symbols := symbolsOf(imagetest.Open(t, built+"incremental.dll"))
	for a, want := range map[source.Address]string{
		0x180001000: "first", 0x18000100a: "third", 0x18000100f: "", // thunks, and their padding
		0x180001021: "first", 0x180001026: "first", // its two parts
		0x180001010: "tail_call", 0x18000102e: "", // which jumps to a function of another name
		0x180001035: "second", 0x180001036: "third",
	} {
		if got := nameAt(t, symbols, a); got != want {
			t.Errorf("%#x is in %q, want %q", a, got, want)
		}
	}
}

func TestIdentity(t *testing.T) {
	for _, machine := range machines() {
		file := imagetest.Open(t, built+machine+"-exports.dll")
		id := strings.TrimSpace(testenv.Read(t, testenv.Path(built+machine+"-exports.id")))
		if link, crc := file.DebugLink(); file.BuildID != id || link != `D:\build\till.pdb` || crc != 0 {
			t.Errorf("%s: ID %s, want %s; link %q with CRC %d", machine, file.BuildID, id, link, crc)
		}
	}

	file := imagetest.Open(t, built+"x86_64-exports.dll")
	reference, err := pe.NewFile(bytes.NewReader(file.Data))
	if err != nil {
		t.Fatal(err)
	}
	header, _ := reference.OptionalHeader.(*pe.OptionalHeader64)
	const stamp = "6553f100" // as make.sh sets it
	for id, want := range map[string]bool{
		file.BuildID: true, stamp: true, fmt.Sprintf("%s%x", stamp, header.SizeOfImage): true, stamp + "1": false, "6553f101": false, "": false,
	} {
		if file.HasID(id) != want {
			t.Errorf("HasID(%q) is not %v", id, want)
		}
	}
}

func TestGNUDebugFile(t *testing.T) {
	file, debug := imagetest.Open(t, built+"mingw.dll"), imagetest.Open(t, built+"mingw.dbg")
	if link, _ := file.DebugLink(); link != "mingw.dbg" || file.BuildID == "" || file.BuildID != debug.BuildID {
		t.Errorf("link %q, IDs %q and %q", link, file.BuildID, debug.BuildID)
	}
	if debug.Code.Present() || debug.Damage != nil || !debug.Text.Contains(file.Text[0].Start) {
		t.Errorf("the debug file has code: %v, damage %v, and text %v", debug.Code.Present(), debug.Damage, debug.Text)
	}
}

func TestStrippedGoProgram(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles Go's runtime")
	}
	dir := t.TempDir()
	testenv.Write(t, filepath.Join(dir, "main.go"), "package main\nfunc main() {}\n")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", "app.exe", "main.go")
	build.Dir, build.Env = dir, append(os.Environ(), "GOOS=windows", "GOARCH=amd64", "CGO_ENABLED=0")
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	file, err := open([]byte(testenv.Read(t, filepath.Join(dir, "app.exe"))))
	if err != nil || !file.HasGoTable() {
		t.Fatalf("no Go table (%v)", err)
	}
	table, err := gotable.Open(file.Go())
	if err != nil {
		t.Fatal(err)
	}
	const entryPointAt = 40
	entry := binary.LittleEndian.Uint32(file.Data[signatureOf(file.Data)+entryPointAt:])
	if got := nameAt(t, table, file.Segments[0].Start+source.Address(entry)); got != "_rt0_amd64_windows" {
		t.Errorf("the entry point is in %q", got)
	}
}

func open(data []byte) (*image.File, error) {
	return formats.Open(container.Bytes("app", data), image.Room{})
}

func signatureOf(data []byte) int { return int(binary.LittleEndian.Uint32(data[0x3c:])) }

func TestRefusals(t *testing.T) {
	whole := imagetest.Open(t, built+"x86_64.dll")
	patched := func(data []byte, at int, with string) []byte {
		data = bytes.Clone(data)
		copy(data[at:], with)
		return data
	}
	const machineAt, sectionCountAt, clrDirectoryAt, clrFlagsAt = 4, 6, 248, 16
	signature := signatureOf(whole.Data)
	managed := patched(whole.Data, signature+clrDirectoryAt, "\x00\x10\x00\x00\x48\x00\x00\x00") // at the start of .text
	managed = patched(managed, int(whole.Segments[1].FileOffset)+clrFlagsAt, "\x01\x00\x00\x00")
	for want, data := range map[string][]byte{
		"a .NET assembly":         managed,
		"32-bit ARM":              patched(whole.Data, signature+machineAt, "\xc4\x01"),
		"machine 0x1234":          patched(whole.Data, signature+machineAt, "\x34\x12"),
		"over the limit":          patched(whole.Data, signature+sectionCountAt, "\xff\xff"),
		"a DOS or 16-bit program": patched(whole.Data, signature, "NE"),
		"cut short":               whole.Data[:signature+300],
		"a COFF object":           []byte(testenv.Read(t, testenv.Path(built+"incremental.obj"))),
		"import library":          []byte("!<arch>\n/               0           0     0     0       4         `\n\x00\x00\x00\x00"),
	} {
		if _, err := open(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}

	cut, err := open(whole.Data[:len(whole.Data)/2])
	if err != nil || cut.Damage == nil || !cut.Code.Present() {
		t.Errorf("half a file should keep its code, and tell of its damage (%v)", err)
	}
}

func FuzzPE(f *testing.F) {
	for _, name := range []string{"x86_64.dll", "i686.dll", "i686-exports.dll", "aarch64.dll", "incremental.dll", "mingw.dll", "mingw.dbg"} {
		f.Add([]byte(testenv.Read(f, testenv.Path(built+name))))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := open(data)
		if errors.Is(err, mapped.ErrPanic) {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		defer file.Close()
		file.DebugLink()
		if program := file.Go(); program != nil {
			_, _ = gotable.Open(program) // only a panic matters
		}
		info := file.DebugSection(".debug_info")
		_, _ = info.From(0, 1)
		symbols := symbolsOf(file)
		symbols.Named("ring_up")
		for _, code := range file.Text {
			file.Code.InCall(code.Start)
			file.Code.FollowsCall(code.End)
			nameAt(t, symbols, code.Start)
		}
	})
}
