package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"btfilt/internal/testenv"
)

func symbolListFile(t testing.TB, text string) string {
	return testenv.Write(t, filepath.Join(t.TempDir(), "symbols"), text)
}

func TestSymbolListsOfEachKind(t *testing.T) {
	t.Parallel()
	const jit, fixed = "[0x7f0000001008]\n", "[0x401008]\n"
	for name, c := range map[string]struct{ list, frame, want string }{
		"perf map":        {"7f0000001000 5c JS:^add to cart /srv/app.js:2:23\n", jit, "JS:^add to cart /srv/app.js:2:23+0x8"},
		"Java":            {"0x00007f0000001000 0x0000000000000378 long Shop.price(int)\n", jit, "long Shop.price(int)+0x8"},
		"Python":          {"7f0000001000 b py::Cart.total:/srv/app.py\n", jit, "py::Cart.total:/srv/app.py+0x8"},
		"later line wins": {"7f0000001000 100 old\n7f0000001004 10 new\n", jit, "new+0x4"},
		"start and end":   {"0x7f0000001000 0x7f0000001008 rule:discount\n0x7f0000001008 0x7f0000001010 next\n", jit, "rule:discount+0x8"},
		"compressed":      {gzipMember("7f0000001000 10 packed\n"), jit, "packed+0x8"},
		"nm":              {"                 U puts\n0000000000401000 T _ZN4cart4pokeEi\n0000000000401100 T main\n", fixed, "cart::poke(int)+0x8"},
		"nm -S":           {"0000000000401000 000000000000002a T spin\n", fixed, "spin+0x8"},
		"nm of a PIE":     {"0000000000001000 T spin\n0000000000001100 T main\n", "/nowhere/app(+0x1008) [0x55f0518e1008]\n", "spin+0x8"},
		"kallsyms":        {"ffffffff81001000 T vfs_read\nffffffff81001100 t other\t[ext4]\n", "[0xffffffff81001008]\n", "vfs_read+0x8"},
		"pprof --raw": {
			"--- symbol\nbinary=./shop\n0x00007f0000001007 shop::load()<0000000000001149>--shop::reserve(int)\n---\n--- profile\n\x00\x03",
			jit, "shop::reserve(int) (inlined)\n    -> shop::load()",
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := btfilt(t, c.frame, "--map", symbolListFile(t, c.list))
			assertEqual(t, r.stdout+r.stderr, c.frame+"    -> "+c.want+"\n")
		})
	}
}

func TestSymbolListsAndAMemoryMapTogether(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	assertEqual(t, foldedOf(t, "[0x7e0000001008]\n[0x7e0000002008]\n"+run.addresses("[%#x]\n"),
		"--map", symbolListFile(t, "7e0000001000 10 inner\n"), "--map", symbolListFile(t, ""),
		"--map", symbolListFile(t, "0x7e0000002000 0x7e0000002010 outer\n"), "--map", symbolListFile(t, run.memoryMap()),
	), shopFolded+";outer;inner 1\n")
}

func TestNMOfAProgramNamesNoLibraryFrame(t *testing.T) {
	t.Parallel()
	list := symbolListFile(t, "0000000000001000 T spin\n0000000000001100 T main\n")
	for _, log := range []string{"/nowhere/libx.so(+0x1008) [0x7f0000001008]\n", perfStamp(7, 1) + "\n\t            1008 [unknown] (/nowhere/libx.so)\n"} {
		assertEqual(t, btfilt(t, log, "--map", list).stdout, log)
	}
}

func TestBadSymbolLists(t *testing.T) {
	t.Parallel()
	r := btfilt(t, "[0x7f0000002008]\n", "--map", symbolListFile(t, "7f0000001000 10 broken\nname\n7f0000002000 10 whole\n7f00"))
	assertContains(t, r.stdout, "-> whole+0x8")
	assertContains(t, r.stderr, "skipped 2 bad lines")

	for path, why := range map[string]string{symbolListFile(t, "dear diary\n"): `line 1 is "dear diary"`, "absent.map": "absent.map: "} {
		r = outcome(t, command(t, "--map", path), "")
		assertEqual(t, r.status, 1)
		assertContains(t, r.stderr, why)
	}
}

func TestPerfMapIsReadAgainWhenItChanges(t *testing.T) {
	t.Parallel()
	path := symbolListFile(t, "")
	p := startPiped(t, command(t, "-q", "--map", path))
	for _, c := range []struct{ contents, want string }{
		{"7f0000001000 10 first\n", "first"},
		{"7f0000001000 10 first\n7f0000001000 10 sec", "sec"},
		{"7f0000001000 10 first\n7f0000001000 10 second\n", "second"},
		{"7f0000001000 10 written afresh, and longer than it was before\n", "written afresh, and longer than it was before"},
		{"7f0000001000 10 shorter\n", "shorter"},
	} {
		p.send("waiting\n")
		p.expect("waiting\n")
		if err := os.WriteFile(path, []byte(c.contents), 0o666); err != nil {
			t.Fatal(err)
		}
		p.send("[0x7f0000001008]\n")
		p.expect("[0x7f0000001008]\n    -> " + c.want + "+0x8\n")
	}
	p.endQuietly()
}
