package symsrv

import "testing"

func TestKeys(t *testing.T) {
	const guid = "0123456789abcdef0123456789abcdef"
	for _, c := range []struct{ name, id, want string }{
		{"shop.pdb", guid + "1a", "shop.pdb/0123456789ABCDEF0123456789ABCDEF1A"},
		{"shop.exe", "69a7bdbfa000", "shop.exe/69A7BDBFa000"},
		{"shop.exe", "69a7bdbf", ""},
		{"shop.pdb", "../../../../x", ""},
		{"..", guid + "1", ""},
		{"..a.pdb", guid + "1", ""}, // whose tier would be ".."
		{`a\b.pdb`, guid + "1", ""},
		{"a?b.pdb", guid + "1", ""},
	} {
		key, ok := NewKey(c.name, c.id)
		if ok != (c.want != "") || ok && key.Folder() != c.want {
			t.Errorf("NewKey(%q, %q) = %v, %v; want %q", c.name, c.id, key, ok, c.want)
		}
	}
}
