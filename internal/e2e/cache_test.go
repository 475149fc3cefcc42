package e2e

import (
	"bytes"
	"compress/zlib"
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"btfilt/internal/testenv"
)

func deflated(data []byte) []byte {
	var packed bytes.Buffer
	w, _ := zlib.NewWriterLevel(&packed, zlib.BestSpeed)
	_, _ = w.Write(data) // a Buffer takes it all
	w.Close()
	return packed.Bytes()
}

// enlarged returns a variant with no aranges whose units are compressed, and
// follow one that is just large enough to be worth caching.
func enlarged(t *testing.T, v variant) elfImage {
	const size = 8 << 20
	image := readImage(t, v.app())
	random := rand.New(rand.NewPCG(1, 1))
	info := image.section(t, ".debug_info")
	// The filler is the first unit made a partial one, with noise after its entries.
	filler := append(make([]byte, 0, size), info[:4+binary.LittleEndian.Uint32(info)]...)
	filler[6] = 3
	for len(filler) < size {
		filler = binary.LittleEndian.AppendUint64(filler, random.Uint64N(256))
	}
	binary.LittleEndian.PutUint32(filler, uint32(len(filler)-4))
	info = slices.Concat(filler, info)
	return image.withPacked(t, ".debug_info", elf.COMPRESS_ZLIB, uint64(len(info)), deflated(info))
}

func assertResolvesWithCache(t *testing.T, cache string, v variant, app string) {
	t.Helper()
	cmd := command(t, "--short", "--format=json", "-e", app)
	cmd.Env = append(cmd.Env, "BTFILT_CACHE="+cache)
	r := outcome(t, cmd, v.log(t, "app"))
	assertEqual(t, chainsOf(decodeTraces(t, r.stdout)), v.chains(t))
	assertEqual(t, r.stderr, "")
	assertEqual(t, r.status, 0)
}

func cacheEntries(t *testing.T, cache string) (paths []string, size int64) {
	paths, _ = filepath.Glob(filepath.Join(cache, "*"))
	for _, path := range paths {
		size += int64(len(testenv.Read(t, path)))
	}
	return paths, size
}

func TestCacheChangesNothingButSpeed(t *testing.T) {
	t.Parallel()
	const v variant = "clang-dwarf5"
	image := enlarged(t, v)
	app := image.saveAs(t, t.TempDir(), "app")
	cache := filepath.Join(t.TempDir(), "new", "cache")
	assertResolvesWithCache(t, "off", v, app)
	assertResolvesWithCache(t, cache, v, v.app())
	small, _ := cacheEntries(t, cache)
	if small != nil {
		t.Errorf("a small file left %q", small)
	}

	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() { assertResolvesWithCache(t, cache, v, app) })
	}
	runs.Wait()
	entries, size := cacheEntries(t, cache)
	if len(entries) != 2 || size > int64(len(image)) { // restart points, and an index
		t.Fatalf("%q hold %d bytes for a file of %d", entries, size, len(image))
	}
	assertResolvesWithCache(t, cache, v, app)

	random := rand.New(rand.NewPCG(2, 2))
	for range 6 {
		for _, entry := range entries {
			contents := readImage(t, entry)
			if len(contents) > 0 {
				spoiled(contents, random).saveAs(t, entry)
			}
		}
		assertResolvesWithCache(t, cache, v, app)
	}

	// Not even root can write to these.
	assertResolvesWithCache(t, filepath.Join(app, "below-a-file"), v, app)
	for _, entry := range entries {
		os.Remove(entry)
		testenv.Write(t, filepath.Join(entry, "in-the-way"), "")
	}
	assertResolvesWithCache(t, cache, v, app)
	if err := os.Chmod(cache, 0o500); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Chmod(cache, 0o700) }) // so that it can be removed
	assertResolvesWithCache(t, cache, v, app)
}

// Reproducible builds give every file one time stamp, and some have no build ID.
func TestRebuiltFileNeverHitsTheCache(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	cache := t.TempDir()
	stamp := time.Unix(1, 0)
	for _, v := range []variant{"clang-dwarf5", "gcc-no-aranges"} {
		image := enlarged(t, v)
		clear(image.section(t, ".note.gnu.build-id"))
		app := append(image, make([]byte, 4<<20-len(image))...).saveAs(t, dir, "app")
		if err := os.Chtimes(app, stamp, stamp); err != nil {
			t.Fatal(err)
		}
		assertResolvesWithCache(t, cache, v, app)
	}
	entries, _ := cacheEntries(t, cache)
	assertEqual(t, len(entries), 4)
}
