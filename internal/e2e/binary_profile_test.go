package e2e

import (
	"encoding/binary"
	"path/filepath"
	"testing"

	"btfilt/internal/testenv"
)

// thriftBinary has the run's stack twice, as it would for two types.
func thriftBinary(t *testing.T) string {
	t.Helper()
	run := loadShopRun(t)
	words := []uint64{0, 3, 0, 0, 0}
	for _, calls := range []uint64{20, 3} {
		words = append(words, calls, uint64(len(run.frames)))
		for _, f := range run.frames {
			words = append(words, f.address())
		}
	}
	data, err := binary.Append(nil, binary.LittleEndian, append(words, 0, 1, 0))
	if err != nil {
		t.Fatal(err)
	}
	return string(data) + run.memoryMap()
}

func TestBinaryProfileIsResolvedAndSurvivesPprof(t *testing.T) {
	t.Parallel()
	profile := thriftBinary(t)
	assertEqual(t, foldedOf(t, profile), shopFolded+" 23\n")
	assertEqual(t, foldedOf(t, btfilt(t, profile, "--format", "pprof", "--short").stdout), shopFolded+" 23\n")

	folder := t.TempDir()
	testenv.Write(t, filepath.Join(folder, "calls"), profile)
	assertEqual(t, foldedOf(t, "", folder), shopFolded+" 23\n")
}

func TestBinaryProfileIsNeverEchoed(t *testing.T) {
	t.Parallel()
	profile := thriftBinary(t)
	want := btfilt(t, profile, "--format", "summary").stdout
	assertEqual(t, btfilt(t, profile).stdout, want)
	for _, name := range []string{"text", "thrift", "sanitizer"} {
		assertEqual(t, btfilt(t, profile, "--format", name).stdout, want)
	}
}

func TestDamagedBinaryProfileFails(t *testing.T) {
	t.Parallel()
	profile := thriftBinary(t)
	packed := btfilt(t, profile, "--format", "pprof").stdout
	badChecksum := []byte(packed)
	badChecksum[len(packed)-8]++
	for _, damaged := range []string{profile[:70], packed[:len(packed)-3], string(badChecksum)} {
		path := testenv.Write(t, filepath.Join(t.TempDir(), "damaged"), damaged)
		r := outcome(t, command(t, path), "")
		assertEqual(t, r.status, 1)
		assertEqual(t, r.stdout, "")
		assertContains(t, r.stderr, path+": ")
	}
}
