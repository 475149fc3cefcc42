package e2e

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// splitSample lays the sample program out as a distribution would: stripped under
// main, and with its debug files in a build-ID store under debug.
func splitSample(t *testing.T) (main, debug string) {
	main, debug = t.TempDir(), t.TempDir()
	for _, name := range []string{"shop", "libcart.so"} {
		built := filepath.Join(sampleBin(), name)
		id := regexp.MustCompile(`Build ID: (\w\w)(\w+)`).FindStringSubmatch(testenv.Run(t, main, "readelf", "-n", built))
		testenv.Run(t, main, "objcopy", "--strip-all", built, testenv.Write(t, main+"/usr/lib/shop/"+name, ""))
		testenv.Run(t, main, "objcopy", "--only-keep-debug", built, testenv.Write(t, fmt.Sprintf("%s/usr/lib/debug/.build-id/%s/%s.debug", debug, id[1], id[2]), ""))
	}
	return main, debug
}

func TestPackagesServeAsFolders(t *testing.T) {
	main, debug := splitSample(t)
	log := sampleLog(t, "crash.log")
	for kind, packages := range map[string][2]string{
		"deb": {testenv.Deb(t, main, "shop", "1.2", "xz"), testenv.Deb(t, debug, "shop-dbgsym", "1.2", "zstd")},
		"rpm": {testenv.RPM(t, main, "shop", "1.2", "w1.gzdio"), testenv.RPM(t, debug, "shop-debuginfo", "1.2", "w3.zstdio")},
	} {
		t.Run(kind, func(t *testing.T) {
			assertEqual(t, places(traces(t, log, "--short", "-d", packages[0], "-d", packages[1])...), complaintStack(t))

			program := packages[0] + "/usr/lib/shop/shop"
			assertEqual(t, traces(t, "", "-e", program, "-d", packages[1], "0x1280")[0].Frames[0].Locations[0].Function, "main")

			folder, cache := t.TempDir(), t.TempDir()
			for _, path := range packages {
				testenv.Write(t, filepath.Join(folder, "pool", filepath.Base(path)), testenv.Read(t, path))
			}
			for range 2 { // the second time from the cache
				cmd := command(t, "--format", "json", "--short", "-d", folder)
				cmd.Env = append(cmd.Env, "BTFILT_CACHE="+cache)
				assertEqual(t, places(decodeTraces(t, outcome(t, cmd, log).stdout)...), complaintStack(t))
			}

			whole := testenv.Read(t, packages[1])
			testenv.Write(t, packages[1], whole[:len(whole)-100])
			r := btfilt(t, log, "-d", packages[0], "-d", packages[1])
			assertContains(t, r.stderr, filepath.Base(packages[1])+": the package is cut short")
			assertContains(t, r.stdout, strings.Split(log, "\n")...)
		})
	}
}

func TestAStoreBelowTheTopOfATar(t *testing.T) {
	main, debug := splitSample(t)
	testenv.Run(t, main, "tar", "czf", "symbols.tgz", "-C", filepath.Dir(debug), filepath.Base(debug))
	assertEqual(t, places(traces(t, sampleLog(t, "crash.log"), "--short", "-d", main)...), complaintStack(t))
}

func TestAPDBBesideItsBinaryInAZip(t *testing.T) {
	packed := filepath.Join(t.TempDir(), "symbols.zip")
	testenv.Run(t, testenv.Path("pdb/built/x64"), "zip", "-qr", packed, ".")
	call := regexp.MustCompile(`0x\w+`).FindString(testenv.Read(t, testenv.Path("pdb/built/x64/calls")))
	log := `#0 0x7ff600001008 (C:\shop\till.dll+` + call + ")\n"
	unpacked := traces(t, log, "-d", testenv.Path("pdb/built/x64"))[0].Frames[0].Locations
	if len(unpacked) == 0 || unpacked[0].Line == 0 {
		t.Fatalf("even the folder gives no line: %v", unpacked)
	}
	assertEqual(t, traces(t, log, "-d", packed)[0].Frames[0].Locations, unpacked)
}

func TestALargeCompressedObjectIsUnpackedOnce(t *testing.T) {
	dir, cache := t.TempDir(), t.TempDir()
	testenv.Run(t, dir, "sh", "-c", `(cat "$0"; head -c 300000 /dev/urandom) | gzip >shop.gz`, filepath.Join(sampleBin(), "shop"))
	for range 2 {
		cmd := command(t, "--format", "json", "--short", "-e", dir+"/shop.gz", "-e", filepath.Join(sampleBin(), "libcart.so"))
		cmd.Env = append(cmd.Env, "BTFILT_CACHE="+cache)
		assertEqual(t, places(decodeTraces(t, outcome(t, cmd, sampleLog(t, "crash.log")).stdout)...), complaintStack(t))
		kept, _ := os.ReadDir(cache)
		assertEqual(t, len(kept), 1)
	}
}

// apk has the sample library for x86_64, and the program under its name for another ABI.
func apk(t *testing.T, method uint16) (path string, offset int) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	library := testenv.Read(t, filepath.Join(sampleBin(), "libcart.so"))
	for _, entry := range [][2]string{{"x86", testenv.Read(t, filepath.Join(sampleBin(), "shop"))}, {"x86_64", library}} {
		member, err := w.CreateHeader(&zip.FileHeader{Name: "lib/" + entry[0] + "/libcart.so", Method: method})
		if err != nil {
			t.Fatal(err)
		}
		fmt.Fprint(member, entry[1])
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return testenv.Write(t, filepath.Join(t.TempDir(), "app-debug.apk"), out.String()), strings.Index(out.String(), library)
}

func TestALibraryInAnAPK(t *testing.T) {
	stored, offset := apk(t, zip.Store)
	deflated, _ := apk(t, zip.Deflate)
	id := regexp.MustCompile(`Build ID: (\w+)`).FindStringSubmatch(testenv.Run(t, sampleBin(), "readelf", "-n", "libcart.so"))[1]
	for name, c := range map[string]struct{ apk, heading, object string }{
		"by offset":            {stored, "", fmt.Sprintf("base.apk (offset %#x)", offset)},
		"by ID":                {deflated, "", "base.apk (offset 0x4000) (BuildId: " + id + ")"},
		"by the ABI line":      {deflated, "ABI: 'x86_64'\n", "base.apk!libcart.so (offset 0x4000)"},
		"by the folder's name": {deflated, "", "lib/x86_64/libcart.so"},
	} {
		t.Run(name, func(t *testing.T) {
			// This is the call in cart::checkout that the sample log returns from.
			log := c.heading + "backtrace:\n  #00 pc 0000000000001171  /data/app/com.example.shop-1/" + c.object + "\n"
			assertEqual(t, places(traces(t, log, "--short", "-e", c.apk)...), shopPlaces(t, "checkout"))
		})
	}
}
