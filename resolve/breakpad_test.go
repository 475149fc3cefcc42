package resolve

import (
	"debug/elf"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/parse"
)

// symFile describes one function that covers all code, so that its line tells which file has answered.
func symFile(module string, line int) string {
	return fmt.Sprintf("MODULE %s\nFILE 0 /src/cart.cc\nFUNC 100 8000 0 cart::add(int)\n100 8000 %d 0\n", module, line)
}

func writeAll(t *testing.T, files map[string]string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, contents := range files {
		testenv.Write(t, filepath.Join(dir, name), contents)
	}
	return dir
}

const (
	someGUID    = "00112233445566778899aabbccddeeff"
	elfModuleID = "33221100554477668899AABBCCDDEEFF0"
	staleID     = "000000000000000000000000000000010"
)

func TestSymbolFileServesAlone(t *testing.T) {
	upper := strings.ToUpper(someGUID)
	for _, c := range []struct {
		system, id, stored string
		frame              parse.Frame
	}{
		{"Linux", elfModuleID, "libcart.so/%s/libcart.so.sym", parse.Frame{Object: "/srv/libcart.so", BuildID: someGUID + "01234567", Kind: parse.ELFAddress, Offset: 0x1129}},
		{"Linux", elfModuleID, "a/libcart.so/%s/libcart.so.sym", parse.Frame{Object: "libcart.so", BuildID: strings.ToLower(elfModuleID), Kind: parse.BaseRelative, Offset: 0x1129}},
		{"mac", upper + "0", "shop/%s/shop.sym", parse.Frame{Object: "shop", BuildID: someGUID, Kind: parse.ELFAddress, Offset: 0x100001129}},
		{"windows", upper + "2", "cart.pdb/%s/cart.sym", parse.Frame{Object: `C:\shop\cart.dll`, BuildID: someGUID + "2", Kind: parse.BaseRelative, Offset: 0x1129}},
		{"windows", upper + "2", "a/%s/cart.sym", parse.Frame{Object: "cart.dll", BuildID: someGUID + "2", Kind: parse.BaseRelative, Offset: 0x1129}},
	} {
		t.Run(c.stored, func(t *testing.T) {
			right, stale := fmt.Sprintf(c.stored, c.id), fmt.Sprintf(c.stored, staleID)
			dir := writeAll(t, map[string]string{right: symFile(c.system+" x86_64 "+c.id+" cart", 7), stale: symFile(c.system+" x86_64 "+staleID+" cart", 99)})
			right, stale = filepath.Join(dir, right), filepath.Join(dir, stale)
			frames, want := []parse.Frame{c.frame}, []string{"cart::add cart.cc:7"}
			expectStack(t, Options{DebugDirs: []string{dir}}, frames, want)
			expectStack(t, Options{Objects: []string{right}}, frames, want)
			expectStack(t, Options{Objects: []string{stale}}, frames, nil, stale, "the log has "+c.frame.BuildID)
			expectStack(t, Options{DebugDirs: []string{filepath.Dir(stale)}}, frames, nil, stale)

			frames[0].BuildID = ""
			expectStack(t, Options{Objects: []string{right}}, frames, want)
			expectStack(t, Options{DebugDirs: []string{filepath.Dir(right)}}, frames, want)
			expectStack(t, Options{DebugDirs: []string{dir}}, frames, nil, "several builds")
		})
	}
}

// strippedCart returns the sample library with its DWARF hidden, and its module ID.
func strippedCart(t *testing.T) (contents, id string) {
	t.Helper()
	file, err := elf.Open(testenv.Path("bin/libcart.so"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	note, err := file.Section(".note.gnu.build-id").Data()
	if err != nil {
		t.Fatal(err)
	}
	guid, order := note[16:32], file.ByteOrder
	id = fmt.Sprintf("%08X%04X%04X%X0", order.Uint32(guid), order.Uint16(guid[4:]), order.Uint16(guid[6:]), guid[8:])
	return strings.ReplaceAll(testenv.Read(t, testenv.Path("bin/libcart.so")), ".debug_", ".debux_"), id
}

func TestSymbolFileServesAStrippedBinary(t *testing.T) {
	cart, cartID := strippedCart(t)
	mac := machoBuildFor(t, "arm64")
	for _, c := range []struct {
		name, binary, system, machine, id, stored string
		offset                                    parse.Offset
	}{
		{"libcart.so", cart, "Linux", "", cartID, "libcart.so/%s/libcart.so.sym", 0x1129},
		{"renamed.dll", testenv.Read(t, testenv.Path("pdb/built/x64/till.dll")), "windows", "", "53657A660EAAFA2C4C4C44205044422E1", "till.pdb/%s/till.sym", 0x1010},
		{"shop", machoFixture(t, "shop"), "mac", "arm64", strings.ToUpper(mac.id()) + "0", "shop/%s/shop.sym", mac.returns["checkout"]},
	} {
		t.Run(c.system, func(t *testing.T) {
			binary := filepath.Join(writeAll(t, map[string]string{c.name: c.binary}), c.name)
			frames := []parse.Frame{{Object: binary, Kind: parse.BaseRelative, Offset: c.offset, Position: parse.Exact, Machine: c.machine}}
			store := func(id string) Options {
				return Options{DebugDirs: []string{writeAll(t, map[string]string{fmt.Sprintf(c.stored, id): symFile(c.system+" arm64 "+id+" cart", 7)})}}
			}
			expectStack(t, store(c.id), frames, []string{"cart::add cart.cc:7"})
			got, told := resolveStack(t, store(staleID), frames)
			if strings.Contains(fmt.Sprint(got), "cart.cc:7") || !strings.Contains(told, ".sym is from another build") {
				t.Errorf("a stale file gave %q, and told %q", got, told)
			}
		})
	}
}

func TestWhatASymbolFileCanPlace(t *testing.T) {
	options := Options{DebugDirs: []string{writeAll(t, map[string]string{"till.sym": symFile("Linux x86_64 "+elfModuleID+" till", 7)})}}
	want := []string{"cart::add cart.cc:7"}
	mangled := parse.Frame{
		Object: "till", Kind: parse.SymbolRelative, Symbol: "_ZN4cart3addEi", SymbolOffset: 9, HasSymbolOffset: true, Address: 0x7f41e4ab0109, HasAddress: true,
	}
	expectStack(t, options, []parse.Frame{mangled}, want)

	// The program was not moved, so its addresses count from a base that the file lacks.
	fixed := parse.Frame{Object: "till", Kind: parse.ELFAddress, Offset: 0x1129, Address: 0x1129, HasAddress: true}
	expectStack(t, options, []parse.Frame{fixed}, nil, "give the binary too")

	scanned := func(offset parse.Offset) parse.Frame {
		return parse.Frame{Object: "till", Kind: parse.BaseRelative, Offset: offset, Doubtful: true}
	}
	twoFunctions := symFile("Linux x86_64 "+elfModuleID+" till", 7) + "FUNC 8100 10 0 main\n8100 10 20 0\n"
	options = Options{DebugDirs: []string{writeAll(t, map[string]string{"till.sym": twoFunctions})}}
	expectStack(t, options, []parse.Frame{scanned(0x200), scanned(0x8100), scanned(0x9000), scanned(0x8105)}, append(want, "main cart.cc:20"))
}
