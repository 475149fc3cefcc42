package locate

import (
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/container"
)

// A pdbTree is a folder with bin/till.dll, whose PDB a test puts somewhere.
type pdbTree struct {
	*testing.T
	root, key string
	notices   []string
}

func newPDBTree(t *testing.T) *pdbTree {
	tree := &pdbTree{T: t, root: t.TempDir(), key: strings.TrimSpace(builtPDB(t, "x64/key"))}
	tree.put("bin/till.dll", builtPDB(t, "x64/till.dll"))
	tree.put("d/readme", "")
	return tree
}

func builtPDB(t *testing.T, name string) string {
	return testenv.Read(t, testenv.Path("pdb/built/"+name))
}

func (p *pdbTree) expand(text string) string {
	return strings.NewReplacer("ROOT", p.root, "KEY", p.key, "key", strings.ToLower(p.key)).Replace(text)
}

func (p *pdbTree) put(name, contents string) string {
	return testenv.Write(p.T, filepath.Join(p.root, p.expand(name)), contents)
}

// find returns the path of the PDB that serves, with the folder d as --debug-dir.
func (p *pdbTree) find(symbolPath string) (string, error) {
	p.Helper()
	env := map[string]string{"_NT_SYMBOL_PATH": p.expand(symbolPath), "HOME": p.root, "DEBUGINFOD_TIMEOUT": "0"}
	finder, err := New(p.Context(), Options{
		Dirs: []string{filepath.Join(p.root, "d")}, Getenv: func(name string) string { return env[name] },
		Notice: func(message string) { p.notices = append(p.notices, message) }, Verbose: func(string) {},
	})
	if err != nil {
		p.Fatal(err)
	}
	defer finder.Close()
	binary, err := finder.Open(container.File(filepath.Join(p.root, "bin/till.dll")))
	if err != nil {
		p.Fatal(err)
	}
	file, refused := finder.DebugFile(binary)
	if file == nil {
		return "", refused
	}
	return file.Path, refused
}

func TestPlacesOfAPDB(t *testing.T) {
	for _, c := range []struct{ place, symbolPath string }{
		{"bin/TILL.PDB", ""},
		{"d/deep/down/Till.pdb", ""},
		{"d/till.pdb/KEY/till.pd_", ""},
		{"s/Till.PDB/key/TILL.PD_", "ROOT/s"},
		{"s/till.pdb", `C:\symbols;ROOT/s`},
		{"s/symbols/dll/till.pdb", "ROOT/s"},
		{"s/till.pdb/KEY/till.pdb", "SRV*ROOT/other*ROOT/s"},
		{"tiers/ti/till.pdb/KEY/till.pdb", "symsrv*symsrv.dll*ROOT/tiers"},
	} {
		tree := newPDBTree(t)
		tree.put("tiers/index2.txt", "")
		tree.put("d/old/till.pdb", builtPDB(t, "x86/till.pdb"))
		contents := builtPDB(t, "x64/till.pdb")
		if strings.HasSuffix(c.place, "_") {
			contents = builtPDB(t, "x64/till.cab")
		}
		want := tree.put(c.place, contents)
		if got, err := tree.find(c.symbolPath); !strings.EqualFold(got, want) {
			t.Errorf("%s: got %q, %v", c.place, got, err)
		}
	}
}

func TestAnUnusablePDBIsNamed(t *testing.T) {
	for want, contents := range map[string]string{
		"till.pdb is from another build": builtPDB(t, "x86/till.pdb"),
		"till.pdb: it is a portable PDB": "BSJB",
	} {
		tree := newPDBTree(t)
		tree.put("bin/till.pdb", contents)
		if got, err := tree.find(""); got != "" || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %q, %v; want an error with %q", got, err, want)
		}
	}
}

func TestAStoreThatLacksThePDBIsNoObstacle(t *testing.T) {
	tree := newPDBTree(t)
	tree.put("s/till.pdb/0123/till.pdb", builtPDB(t, "x86/till.pdb"))
	if got, err := tree.find("ROOT/s"); got != "" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAPointerStaysInItsStore(t *testing.T) {
	for target, followed := range map[string]bool{"ROOT/s/kept/a.bin": true, `kept\a.bin`: true, "ROOT/a.bin": false, "../a.bin": false, "ROOT/s/../a.bin": false} {
		tree := newPDBTree(t)
		tree.put("a.bin", builtPDB(t, "x64/till.pdb"))
		tree.put("s/kept/a.bin", builtPDB(t, "x64/till.pdb"))
		tree.put("s/till.pdb/KEY/file.ptr", "PATH:"+tree.expand(target)+"\r\n")
		if got, _ := tree.find("srv*ROOT/s"); (got != "") != followed {
			t.Errorf("%s: got %q", target, got)
		}
	}
}

// serve has the folder "served" on loopback, and counts requests.
func (p *pdbTree) serve(requests *atomic.Int32) string {
	files := http.FileServer(http.Dir(filepath.Join(p.root, "served")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		files.ServeHTTP(w, r)
	}))
	p.Cleanup(server.Close)
	return server.URL
}

func TestSymbolServerFillsItsCache(t *testing.T) {
	for _, c := range []struct{ symbolPath, cache, name, fixture string }{
		{"srv*ROOT/c*", "c", "till.pdb", "till.pdb"},
		{"cache*ROOT/c;srv*", "c", "till.pd_", "till.cab"},
		{"srv*", ".cache/btfilt-symbols", "till.pd_", "till.cab"},
	} {
		tree := newPDBTree(t)
		tree.put("served/till.pdb/KEY/"+c.name, builtPDB(t, "x64/"+c.fixture))
		var requests atomic.Int32
		symbolPath := c.symbolPath + tree.serve(&requests)
		want := filepath.Join(tree.root, c.cache, "till.pdb", tree.key, c.name)
		for _, run := range []string{"first", "second"} {
			requests.Store(0)
			if got, err := tree.find(symbolPath); got != want || (requests.Load() > 0) != (run == "first") {
				t.Errorf("%s, %s run: got %q, %v after %d requests", c.symbolPath, run, got, err, requests.Load())
			}
		}
	}
}

func TestADownloadThatIsNoObjectStopsAtItsStart(t *testing.T) {
	tree := newPDBTree(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "1000000000") // to read on would be to find it cut short
		_, _ = w.Write(make([]byte, 64<<10))
	}))
	defer server.Close()
	got, _ := tree.find("srv*ROOT/c*" + server.URL)
	want := server.Listener.Addr().String() + ": it sent a wrong file"
	if got != "" || len(tree.notices) != 1 || !strings.Contains(tree.notices[0], want) {
		t.Errorf("got %q, said %q", got, tree.notices)
	}
}

func TestAServersWrongFileIsNotKept(t *testing.T) {
	tree := newPDBTree(t)
	tree.put("served/till.pdb/KEY/till.pdb", builtPDB(t, "x86/till.pdb"))
	got, _ := tree.find("srv*ROOT/c*" + tree.serve(new(atomic.Int32)))
	kept, _ := fs.Glob(os.DirFS(tree.root), "c/*/*/*")
	told := slices.ContainsFunc(tree.notices, func(notice string) bool { return strings.Contains(notice, "it sent a wrong file") })
	if got != "" || len(kept) > 0 || !told {
		t.Errorf("got %q, kept %q, said %q", got, kept, tree.notices)
	}
}
