package logpath

import (
	"path"
	"testing"
)

func TestUnixPathsReadAsPackagePathReadsThem(t *testing.T) {
	for _, name := range []string{"", "/", "shop", "./shop", "/srv/shop/", "//anon", `/run/a\x2db/shop`, `a\b`, "c:shop", "1:/shop", "[vdso]"} {
		wantFolder, wantFile := path.Split(name)
		folder, file := Split(name)
		if Base(name) != path.Base(name) || IsAbs(name) != path.IsAbs(name) || folder != wantFolder || file != wantFile {
			t.Errorf("%q has base %q, parts %q and %q, and is absolute: %v", name, Base(name), folder, file, IsAbs(name))
		}
	}
}

func TestWindowsPaths(t *testing.T) {
	for _, test := range []struct{ folder, file string }{
		{`C:\Program Files\Shop\`, "shop.exe"},
		{`d:/a/1\build/`, "cart.dll"},
		{`\\server\share\`, "shop.exe"},
		{`\Device\HarddiskVolume3\`, "shop.exe"},
		{`\\?\C:\`, "shop.exe"},
	} {
		name := test.folder + test.file
		folder, file := Split(name)
		if !IsAbs(name) || Base(name) != test.file || folder != test.folder || file != test.file {
			t.Errorf("%q has base %q, parts %q and %q, and is absolute: %v", name, Base(name), folder, file, IsAbs(name))
		}
	}
}

func TestSameModule(t *testing.T) {
	for _, test := range []struct {
		a, b string
		same bool
	}{
		{`C:\Shop\CART.DLL`, "bin/cart.dll", true},
		{`.\cart.dll`, "Cart.dll", true},
		{`C:\Shop\MAYA.MLL`, "maya.mll", true},
		{"Shop_Core_2", "shop-core.2.dll", true},
		{"libstdc___6", `C:\mingw\libstdc++-6.dll`, true},
		{"chrome.exe", "chrome.dll", false},
		{"/srv/shop", "shop.exe", false},
		{"Shop", "shop", false},
	} {
		if SameModule(test.a, test.b) != test.same || SameModule(test.b, test.a) != test.same {
			t.Errorf("%s and %s: want %v", test.a, test.b, test.same)
		}
	}
}

func TestIsShare(t *testing.T) {
	for name, want := range map[string]bool{
		`\\server\share\shop.exe`: true, "//server/share": true, `/\server\share`: true, `\\?\UNC\server\share`: true, `\??\UNC\server`: true,
		`\\?\C:\shop.exe`: false, `C:\shop.exe`: false, "/srv/shop": false,
	} {
		if IsShare(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}
