package e2e

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

const damaged = "damaged-debug-info"

// linesAndSymbols returns what is left without entries: the innermost line under the outermost name.
func (v variant) linesAndSymbols(t testing.TB) []string {
	want := v.named(t, damaged)
	for i, chain := range v.chains(t) {
		want[i] = strings.Replace(want[i], " ("+damaged, markedPlace.FindString(chain)+" ("+damaged, 1)
	}
	return want
}

// onlyIn takes the chains of one source file from some, and the rest from others.
func (v variant) onlyIn(t testing.TB, file string, some []string) []string {
	want := v.chains(t)
	for i := range want {
		if strings.Contains(want[i], file) {
			want[i] = some[i]
		}
	}
	return want
}

func TestDamageCostsOnlyWhatItMust(t *testing.T) {
	t.Parallel()
	const plain, packed, zstd variant = "gcc-dwarf5", "zlib", "zstd"
	const compressionHeader = 24
	secondUnit := func(image elfImage) []byte {
		info := image.section(t, ".debug_info")
		return info[4+binary.LittleEndian.Uint32(info):]
	}
	for name, test := range map[string]struct {
		variant
		spoil   func(elfImage)
		want    []string
		message string
	}{
		"units that do not inflate": {
			packed, func(image elfImage) { image.section(t, ".debug_info")[compressionHeader+40] ^= 0xff },
			packed.linesAndSymbols(t), ".debug_info does not inflate",
		},
		"units that do not inflate from zstd": {
			zstd, func(image elfImage) { image.section(t, ".debug_info")[compressionHeader] ^= 0xff },
			zstd.linesAndSymbols(t), ".debug_info does not inflate",
		},
		"an unknown compression type": {
			packed, func(image elfImage) { image.section(t, ".debug_info")[0] = 9 },
			packed.linesAndSymbols(t), ".debug_info: unknown compression type 9",
		},
		"lines that do not inflate": {
			packed, func(image elfImage) { image.section(t, ".debug_line")[compressionHeader+40] ^= 0xff },
			withoutLines(packed.chains(t)), ".debug_line does not inflate",
		},
		"an unknown version in one unit": {
			plain, func(image elfImage) { secondUnit(image)[4] = 6 },
			plain.onlyIn(t, "ship.cc", plain.linesAndSymbols(t)), "unknown DWARF version 6",
		},
		"an impossible length in one unit": {
			plain, func(image elfImage) { secondUnit(image)[3] = 0x7f },
			plain.onlyIn(t, "ship.cc", plain.linesAndSymbols(t)), "runs past the end",
		},
		"an unknown form in one unit": {
			plain, func(image elfImage) {
				abbrevs := image.section(t, ".debug_abbrev")
				const compileUnitWithProducer = "\x11\x01\x25\x0e"
				abbrevs[bytes.Index(abbrevs, []byte(compileUnitWithProducer))+3] = 0x7e
			},
			plain.onlyIn(t, "till.cc", plain.linesAndSymbols(t)), "unknown form 0x7e",
		},
	} {
		t.Run(name, func(t *testing.T) {
			image := readImage(t, test.app())
			test.spoil(image)
			got, stderr := shortChains(t, test.log(t, "app"), "-e", image.saveAs(t, t.TempDir(), "app"))
			assertEqual(t, got, test.want)
			assertOneMessage(t, stderr, "app: debug info is damaged", test.message)
		})
	}
}

func withoutLines(chains []string) []string {
	for i := range chains {
		chains[i] = markedPlace.ReplaceAllString(chains[i], "") + " (" + damaged + ")"
	}
	return chains
}

func TestDamagedAddressIndexCostsNothing(t *testing.T) {
	t.Parallel()
	const v variant = "gcc-dwarf5"
	image := readImage(t, v.app()).withPacked(t, ".debug_aranges", elf.COMPRESS_ZLIB, 100, []byte("junk"))
	v.assertResolves(t, v.log(t, "app"), "-e", image.saveAs(t, t.TempDir(), "app"))
}

func TestLostOrStaleSplitUnit(t *testing.T) {
	t.Parallel()
	for v, other := range map[variant]variant{"gcc-split4": "clang-split4", "clang-split5": "gcc-split5"} {
		dir := v.copied(t)
		check := func() {
			got, stderr := shortChains(t, v.log(t, "app"), "-e", filepath.Join(dir, "app"))
			assertEqual(t, got, v.onlyIn(t, "till.cc", v.linesAndSymbols(t)))
			assertOneMessage(t, stderr, "till.dwo of this build was not found (7 frames); put it beside the object")
		}
		stale := readImage(t, other.file("till.dwo")).saveAs(t, dir, "till.dwo")
		check()
		os.Remove(stale)
		check()
	}
}

func TestLostSupplementKeepsEveryLine(t *testing.T) {
	t.Parallel()
	const v variant = "dwz-multi"
	got, stderr := shortChains(t, v.log(t, "app"), "-e", readImage(t, v.app()).saveAs(t, t.TempDir(), "app"))
	lines := func(chains []string) []string {
		return regexp.MustCompile(`\w+\.cc:\d+|;`).FindAllString(strings.Join(chains, ";"), -1)
	}
	assertEqual(t, lines(got), lines(v.chains(t)))
	assertOneMessage(t, stderr, "the dwz file common.debug of this build was not found")
}

func TestDamageIsToldOnceInAStream(t *testing.T) {
	t.Parallel()
	const v variant = "gcc-split5"
	alone := readImage(t, v.app()).saveAs(t, t.TempDir(), "app")
	log := v.log(t, "app") + "over\n"
	once := btfilt(t, log, "-e", alone).stdout
	p := startPiped(t, command(t, "-v", "-e", alone))
	for range 3 {
		p.send(log)
		p.expect(once)
	}
	p.stdin.Close()
	stderr := p.wait().stderr
	assertEqual(t, strings.Count(stderr, "damaged or incomplete"), 1)
	assertEqual(t, strings.Count(stderr, "app.dwp"), 1)
}

func TestObjectCutShortKeepsItsExports(t *testing.T) {
	t.Parallel()
	image := readImage(t, testenv.Path("bin/libcart.so"))
	dir := t.TempDir()
	image[:len(image)-3000].saveAs(t, dir, "libcart.so")
	got, stderr := shortChains(t, sampleLog(t, "crash.log"), "-d", dir, "-e", testenv.Path("bin/shop"))
	assertEqual(t, got[1], "cart::reject ("+damaged+")")
	assertOneMessage(t, stderr, "libcart.so", "is the file cut short?")
}

func TestSpoiledObjectsNeverStopTheLog(t *testing.T) {
	t.Parallel()
	copies := 24
	if testing.Short() {
		copies = 4
	}
	for seed, v := range allVariants(t) {
		random := rand.New(rand.NewPCG(uint64(seed), 8))
		files, _ := os.ReadDir(v.file("."))
		files = slices.DeleteFunc(files, func(f os.DirEntry) bool { return f.Name() == "calls" })
		root := t.TempDir()
		var log strings.Builder
		for n := range copies {
			dir := filepath.Join(root, fmt.Sprint(n))
			victim := random.IntN(len(files))
			for i, file := range files {
				image := readImage(t, v.file(file.Name()))
				if i == victim {
					image = spoiled(image, random)
				}
				image.saveAs(t, dir, file.Name())
			}
			log.WriteString("again\n" + v.log(t, filepath.Join(dir, "app")))
		}
		added := regexp.MustCompile(`(?m)^\s*-> .*\n`)
		assertEqual(t, added.ReplaceAllString(btfilt(t, log.String(), "-v").stdout, ""), log.String())
	}
}

func spoiled(image elfImage, random *rand.Rand) elfImage {
	if random.IntN(6) == 0 {
		return image[:random.IntN(len(image))]
	}
	for range 1 << random.IntN(7) {
		image[random.IntN(len(image))] ^= byte(1 + random.IntN(255))
	}
	return image
}
