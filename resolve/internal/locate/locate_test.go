package locate

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"btfilt/internal/testenv"
)

func TestSpellings(t *testing.T) {
	for _, test := range []struct {
		name Name
		want []string // a guess ends in "?"
	}{
		{Name{Object: "./shop"}, []string{"./shop"}},
		{Name{Object: "shop", Mapped: "/srv/shop (deleted)"}, []string{"/srv/shop", "shop"}},
		{Name{Object: "/app/base.apk!/lib/libcart.so"}, []string{"lib/libcart.so"}},
		{Name{Lead: "/my ", Object: "shop"}, []string{"/my shop", "shop", "/my?"}},
		{Name{Lead: `C:\My `, Object: `Shop\shop.exe`}, []string{`C:\My Shop\shop.exe`, `Shop\shop.exe`, `C:\My?`}},
		{Name{Object: `C:\shop.exe`}, []string{`C:\shop.exe`}},
		{Name{Object: "exe=/srv/shop"}, []string{"exe=/srv/shop", "/srv/shop"}},
		{Name{Lead: "postgres: ", Object: "idle"}, []string{"idle", "postgres: idle", "postgres?"}},
		{Name{Object: "/proc/self/exe"}, nil},
		{Name{Mapped: "[vdso]"}, nil},
	} {
		var got []string
		for _, s := range test.name.spellings() {
			if s.guess {
				s.path += "?"
			}
			got = append(got, s.path)
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%+v: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestKindsOfObject(t *testing.T) {
	for _, test := range []struct {
		name            string
		library, system bool
	}{
		{"./shop", false, false},
		{"libc", false, false},
		{"libc.so.6", true, true},
		{"[vdso]", true, true},
		{"/srv/libcart.so.1 (deleted)", true, false},
		{"/usr/lib/x86_64-linux-gnu/libssl.so.3", true, true},
		{"/usr/lib/ceph/libceph-common.so.2", true, false},
		{"lib/libcart.so", true, false},
		{`C:\Shop\shop.exe`, false, false},
		{`C:\Shop\CART.DLL`, true, false},
		{`C:\Shop\VCRUNTIME140_1.dll`, true, true},
		{`c:\windows\system32\d3d11.dll`, true, true},
		{`C:\Windows\Temp\shop.exe`, false, false},
		{"KERNELBASE", true, true},
		{"/srv/ntdll", false, false},
		{"/system/bin/app_process64", false, true},
	} {
		if IsLibrary(test.name) != test.library || IsSystem(test.name) != test.system {
			t.Errorf("%s: library %v, system %v", test.name, IsLibrary(test.name), IsSystem(test.name))
		}
	}
}

// As readelf -n shows it.
const appID = "bd45cffc2b2665964803c85657673723c6735e81"

const (
	app        = "debuglink/app"
	appDebug   = "debuglink/app.debug"
	otherBuild = "clang-dwarf5/app"
	stored     = "debug/.build-id/bd/45cffc2b2665964803c85657673723c6735e81.debug"
)

// finderAmong copies built objects to a new working folder, where "debug" is the
// debug folder and "path" is on the PATH.
func finderAmong(t *testing.T, files map[string]string, given ...string) *Finder {
	t.Helper()
	t.Chdir(t.TempDir())
	testenv.Write(t, "debug/empty", "")
	for name, original := range files {
		testenv.Write(t, name, testenv.Read(t, testenv.Path("objects/built/"+original)))
	}
	ignore := func(string) {}
	finder, err := New(t.Context(), Options{
		Given: given, Dirs: []string{"debug"}, Notice: ignore, Verbose: ignore, Progress: ignore,
		Getenv: func(name string) string { return map[string]string{"PATH": "path"}[name] },
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(finder.Close)
	return finder
}

func TestOrderOfSearch(t *testing.T) {
	finder := finderAmong(t, map[string]string{
		"given/shop": app, "debug/shop": app, "shop": app, "debug/deep/shop": app, "path/shop": app, "given/renamed": otherBuild,
	}, "given/shop", "given/renamed")
	want := [][]string{
		{"given/shop"}, {"debug/shop"}, {"shop"}, {"debug/deep/shop", "debug/shop"}, {"path/shop"}, {"given/shop", "given/renamed"}, nil,
	}
	search := finder.Search(Name{Object: "shop"})
	for i, paths := range want {
		var got []string
		for _, c := range search.Tier(i) {
			got = append(got, filepath.ToSlash(c.File.Path))
		}
		if !slices.Equal(got, paths) {
			t.Errorf("tier %d is %q, want %q", i, got, paths)
		}
	}
}

func TestStoredDebugFileGivesWayToItsObject(t *testing.T) {
	finder := finderAmong(t, map[string]string{stored: appDebug, "shop": app})
	for object, want := range map[string]string{"shop": "shop", "gone": stored} {
		tier := finder.Search(Name{Object: object, BuildID: appID}).Tier(0)
		if len(tier) != 1 || filepath.ToSlash(tier[0].File.Path) != want {
			t.Errorf("%s: got %+v, want %s", object, tier, want)
		}
	}
}

func TestDebugFile(t *testing.T) {
	for _, test := range []struct {
		name, object, debug, at string
		found, refused          bool
	}{
		{"beside", app, appDebug, "bin/app.debug", true, false},
		{"in .debug", app, appDebug, "bin/.debug/app.debug", true, false},
		{"in a store", app, appDebug, stored, true, false},
		{"in a tree", app, appDebug, "debug/deep/shop.dbg", true, false},
		{"by checksum", "debuglink-no-id/app", "debuglink-no-id/app.debug", "debug/shop.sym", true, false},
		{"stale", app, otherBuild, "bin/app.debug", false, true},
		{"out of reach", app, appDebug, "elsewhere/app.debug", false, false},
	} {
		t.Run(test.name, func(t *testing.T) {
			finder := finderAmong(t, map[string]string{"bin/shop": test.object, test.at: test.debug})
			file, refused := finder.DebugFile(finder.openPath("bin/shop"))
			if (file != nil) != test.found || (refused != nil) != test.refused {
				t.Errorf("found one: %v; refused: %v", file != nil, refused)
			}
		})
	}
}

func TestRefreshClosesFilesOnlyAfterAChange(t *testing.T) {
	finder := finderAmong(t, map[string]string{"shop": app, "rebuilt": otherBuild}, "shop")
	if finder.Refresh(false) {
		t.Error("files were closed though none had changed")
	}
	if err := os.Rename("rebuilt", "shop"); err != nil {
		t.Fatal(err)
	}
	if !finder.Refresh(false) || finder.Given()[0].BuildID == appID {
		t.Error("the old build is still open")
	}
}
