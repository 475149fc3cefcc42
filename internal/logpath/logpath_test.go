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
		{`\\?\C:\`, "shop.exe"},
	} {
		name := test.folder + test.file
		folder, file := Split(name)
		if !IsAbs(name) || Base(name) != test.file || folder != test.folder || file != test.file {
			t.Errorf("%q has base %q, parts %q and %q, and is absolute: %v", name, Base(name), folder, file, IsAbs(name))
		}
	}
}
