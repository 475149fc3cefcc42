package container

import (
	"os"
	"path/filepath"
	"testing"

	"btfilt/internal/testenv"
)

func TestAtNeverLeavesTheFolder(t *testing.T) {
	root := t.TempDir()
	testenv.Write(t, filepath.Join(root, "usr/lib/libcart.so.1"), "")
	for link, target := range map[string]string{"lib": "usr/lib", "usr/lib/libcart.so": "/lib/libcart.so.1", "up": "../../..", "loop": "loop"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			testenv.Lacking(t, "symbolic links")
		}
	}
	for name, want := range map[string]string{
		"/usr/lib/libcart.so.1": "usr/lib/libcart.so.1",
		"lib/libcart.so":        "usr/lib/libcart.so.1",
		"/../../usr/lib":        "usr/lib",
		"/up/usr":               "usr",
		"/gone/../../../shop":   "gone/shop",
		"/loop/shop":            "",
	} {
		if got := Folder(root).At(name)[0].Path(); got != filepath.Join(root, want) {
			t.Errorf("%s leads to %s, want %s", name, got, want)
		}
	}
}

func TestStem(t *testing.T) {
	for name, want := range map[string]string{
		"/srv/shop.debug":     "shop",
		"libcart.so.1.2.dbg":  "libcart.so",
		"snd-hda-intel.ko":    "snd_hda_intel",
		`C:\build\shop.debug`: "shop",
	} {
		if got := Stem(name); got != want {
			t.Errorf("Stem(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestSearchSeesNewFilesOnceExpired(t *testing.T) {
	root := t.TempDir()
	testenv.Write(t, filepath.Join(root, "a/b/shop.debug"), "")
	testenv.Write(t, filepath.Join(root, ".git/shop"), "")
	tree := Folder(root)
	if got := tree.Search("/srv/shop"); len(got) != 1 {
		t.Errorf("got %v, want the debug file alone", got)
	}
	testenv.Write(t, filepath.Join(root, "shop"), "")
	tree.Expire(true)
	if got := tree.Search("/srv/shop"); len(got) != 2 {
		t.Errorf("got %v, want the new file too", got)
	}
}
