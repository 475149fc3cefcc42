package container

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/cache"
)

// files maps names to contents, or to "-> " and the target of a link.
type files map[string]string

func (all files) tar(t *testing.T) string {
	var out bytes.Buffer
	compressed, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	w := tar.NewWriter(compressed)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		header, contents := tar.Header{Name: name, Size: int64(len(all[name]))}, all[name]
		if target, isLink := strings.CutPrefix(contents, "-> "); isLink {
			header, contents = tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: target}, ""
		}
		err := w.WriteHeader(&header)
		_, writeErr := w.Write([]byte(contents))
		if err := errors.Join(err, writeErr); err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(w.Close(), compressed.Close()); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// A watched container records what it has listed, and what it has told the user.
type watched struct {
	*Packages
	listed, notices []string
}

func watch(t *testing.T, folder string, slot cache.Slot) *watched {
	w := &watched{}
	w.Packages = NewPackages(PackageOptions{
		Cache: slot, Progress: func(string) {},
		Notice: func(message string) { w.notices = append(w.notices, filepath.Base(message)) },
		Verbose: func(message string) {
			path, _, _ := strings.Cut(message, ": ")
			w.listed = append(w.listed, filepath.Base(path))
		},
	})
	if _, err := w.Add(folder); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Close)
	return w
}

func folderOf(t *testing.T, packages map[string]files) string {
	folder := t.TempDir()
	for name, members := range packages {
		testenv.Write(t, filepath.Join(folder, name), members.tar(t))
	}
	return folder
}

func assertContents(t *testing.T, blobs []Blob, want ...string) {
	t.Helper()
	var got []string
	for _, blob := range blobs {
		file, err := blob.Open()
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, string(file.Data))
		file.Close()
	}
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestPackagesServeAsOneRoot(t *testing.T) {
	outside := testenv.Write(t, filepath.Join(t.TempDir(), "outside"), "this machine's")
	ps := watch(t, folderOf(t, map[string]files{
		"base.tgz":     {"lib": "-> usr/lib", "loop": "-> loop", "out": "-> " + outside, "up": "-> ../../../.." + outside},
		"cart-1.tgz":   {"usr/lib/libcart.so.1": "-> libcart.so.1.0", "usr/lib/libcart.so.1.0": "cart 1"},
		"cart-2.tgz":   {"usr/lib/libcart.so.1": "-> /usr/lib/libcart.so.1.0", "usr/lib/libcart.so.1.0": "cart 2"},
		"debug.tgz":    {"usr/lib/debug/.build-id/ab/cd": "-> ../../../../bin/shop"},
		"artifact.tgz": {"out/shop.tar.gz": files{"usr/bin/shop": "shop", "Till.PDB": "till"}.tar(t)},
	}), cache.Slot{})
	assertContents(t, ps.At("/usr/bin/shop"), "shop")
	assertContents(t, ps.At("/lib/libcart.so.1"), "cart 1", "cart 2")
	assertContents(t, ps.At("/usr/lib/debug/.build-id/ab/cd"), "shop")
	assertContents(t, ps.Search("/opt/libcart.so"), "cart 1", "cart 2")
	assertContents(t, ps.InAnyCase("till.pdb"), "till")
	for _, name := range []string{"/loop", "/out", "/up", "/usr/bin", "/usr/bin/shop/more"} {
		assertContents(t, ps.At(name))
	}
	for _, library := range ps.At("/lib/libcart.so.1") {
		beside := ps.ByPath(filepath.Join(filepath.Dir(library.Path()), "libcart.so.1"))
		if beside.Identity() != library.Identity() {
			t.Errorf("beside %s is %s", library.Path(), beside.Path())
		}
	}
}

// filler makes a package larger than is read unasked.
func filler() string {
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	return string(noise)
}

func TestOnlyLikelyPackagesAreListed(t *testing.T) {
	folder := folderOf(t, map[string]files{
		"shop-1.2.tgz": {"bin/shop": "shop", "data": filler()},
		"extras.tgz":   {"lib/libcart.so": "cart", "data": filler()},
	})
	slot := cache.In(t.TempDir())
	first := watch(t, folder, slot)
	assertContents(t, first.Search("shop"), "shop")
	assertContents(t, first.Search("libcart.so"))
	if !first.Widen("libcart.so") || first.Widen("libcart.so") {
		t.Error("there was one more package to list")
	}
	assertContents(t, first.Search("libcart.so"), "cart")

	second := watch(t, folder, slot)
	assertContents(t, second.Search("libcart.so"), "cart")
	if got := fmt.Sprint(first.listed, second.listed); got != "[shop-1.2.tgz extras.tgz] [extras.tgz]" {
		t.Errorf("listed %s", got)
	}
}

func TestAllReleasesAreListedOnceOneHasTheFile(t *testing.T) {
	ps := watch(t, folderOf(t, map[string]files{
		"release-1.tgz": {"shop": "large", "data": filler()},
		"release-2.tgz": {"shop": "small"},
	}), cache.Slot{})
	assertContents(t, ps.Search("shop"), "large", "small")
}

func TestAReplacedPackageIsReadAgain(t *testing.T) {
	folder := folderOf(t, map[string]files{"shop.tgz": {"shop": "old"}})
	ps := watch(t, folder, cache.In(t.TempDir()))
	file, err := ps.At("/shop")[0].Open()
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	testenv.Write(t, filepath.Join(folder, "shop.tgz"), files{"shop": "newer"}.tar(t))
	if !file.Changed() {
		t.Error("the member has not changed with its package")
	}
	ps.Expire(true)
	assertContents(t, ps.At("/shop"), "newer")
}

func TestADamagedPackageIsToldOfOnceItMatters(t *testing.T) {
	folder := t.TempDir()
	for _, name := range []string{"shop.tgz", "other.tgz"} {
		whole := files{"shop": strings.Repeat("text", 1000)}.tar(t)
		testenv.Write(t, filepath.Join(folder, name), whole[:len(whole)-4])
	}
	ps := watch(t, folder, cache.Slot{})
	assertContents(t, ps.Search("shop"))
	ps.notices = append(ps.notices, "then")
	ps.Widen("shop")
	if diff := cmp.Diff([]string{"shop.tgz: the package is cut short", "then", "other.tgz: the package is cut short"}, ps.notices); diff != "" {
		t.Error(diff)
	}
}
