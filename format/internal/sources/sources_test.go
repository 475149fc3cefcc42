package sources

import (
	"path/filepath"
	"slices"
	"testing"

	"btfilt/internal/testenv"
)

func TestRewrite(t *testing.T) {
	for _, test := range []struct{ old, replacement, name, want string }{
		{"/build", "src", "/build/shop/cart.cc", "src/shop/cart.cc"},
		{"/build/", "src", "/build/cart.cc", "src/cart.cc"},
		{"/build", "src", "/builder/cart.cc", "/builder/cart.cc"},
		{"/build", "src", "/BUILD/cart.cc", "/BUILD/cart.cc"},
		{".", "src", "shop/cart.cc", "src/shop/cart.cc"},
		{".", "src", `shop\cart.cc`, "src/shop/cart.cc"},
		{".", "src", `D:\cart.cc`, `D:\cart.cc`},
		{`d:\src`, "/home/me", `D:\Src\Shop\Cart.cc`, "/home/me/Shop/Cart.cc"},
		{"D:/src/", "/home/me", `D:\src/shop\cart.cc`, "/home/me/shop/cart.cc"},
		{`D:\`, "/mnt/d", `D:\src\cart.cc`, "/mnt/d/src/cart.cc"},
		{`D:\src`, `C:\work\`, "D:/src/shop/cart.cc", `C:\work\shop\cart.cc`},
		{`D:\src`, "src", `D:\src2\cart.cc`, `D:\src2\cart.cc`},
		{`D:\src`, "src", `E:\src\cart.cc`, `E:\src\cart.cc`},
		{`D:\src`, "src", `D:\build\..\src\cart.cc`, "src/cart.cc"},
		{`\\server\share`, "src", `\\SERVER\share\cart.cc`, "src/cart.cc"},
	} {
		tree := New(".")
		tree.AddPrefix(test.old, test.replacement)
		if got := tree.Rewrite(test.name); got != test.want {
			t.Errorf("%s=%s makes %s of %s, want %s", test.old, test.replacement, got, test.name, test.want)
		}
	}
}

func TestWindowsSourcesAreFoundInAnyCase(t *testing.T) {
	workspace, elsewhere := t.TempDir(), t.TempDir()
	testenv.Write(t, filepath.Join(workspace, "Shop/Cart.cc"), "one\r\ntwo\r\nthree\r\n")
	testenv.Write(t, filepath.Join(elsewhere, "Lib/Price.h"), "price\n")
	tree := New(workspace)
	tree.AddPrefix(`E:\vendor`, elsewhere)
	for name, want := range map[string][]string{
		`d:\a\1\shop\cart.cc`: {"one", "two"}, "D:/Shop/Cart.cc": {"one", "two"}, `SHOP\CART.CC`: {"one", "two"},
		`e:\vendor\lib\price.h`: {"price"}, `d:\shop\till.cc`: nil,
	} {
		if _, got := tree.Around(name, 1, 1, false); !slices.Equal(got, want) {
			t.Errorf("%s has %q, want %q", name, got, want)
		}
	}
	if inside, found := tree.InWorkspace(`d:\a\1\shop\cart.cc`); !found || inside != "Shop/Cart.cc" {
		t.Errorf("it is %q in the workspace (found: %v)", inside, found)
	}
}
