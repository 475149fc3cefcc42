package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"btfilt/internal/testenv"
)

const heapHeading = "heap profile:      2:  3145828 [     2:  3145828] @ heapprofile\n"

func heapEntry(liveBytes int, addresses string) string {
	return fmt.Sprintf("%6d: %8d [%6d: %8d] @%s\n", 1, liveBytes, 9, 999999, addresses)
}

func heapTable(run shopRun) string {
	return "\nMAPPED_LIBRARIES:\n" + run.memoryMap() + "7ffd60ce0000-7ffd60ce1000 rwxp 00000000 00:00 0           \n"
}

func TestHeapProfile(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	stack := run.addresses(" %#x")
	profile := heapHeading + heapEntry(3000, stack) + heapEntry(72, stack) + heapEntry(0, " 0x1234") + heapTable(run)
	assertEqual(t, foldedOf(t, profile), shopFolded+" 3072\n")
	assertEqual(t, places(traces(t, profile, "--short")[0]), complaintStack(t))
	assertContains(t, btfilt(t, profile).stdout, fmt.Sprintf("-> %#x: main at %s\n", run.frames[5].address(), thriftPlace(t, "shop.cc", "main")))
}

func TestHeapProfileOfGeneratedCode(t *testing.T) {
	t.Parallel()
	run := loadShopRun(t)
	// The second return address is the end of its function, and the start of the next.
	profile := heapHeading + heapEntry(64, " 0x7ffd60ce0050 0x7ffd60ce0020"+run.addresses(" %#x")) + heapTable(run)
	list := testenv.Write(t, filepath.Join(t.TempDir(), "jit.txt"),
		"0x7ffd60ce0000 0x7ffd60ce0020 rule:apply discount\n0x7ffd60ce0020 0x7ffd60ce0040 unused\n0x7ffd60ce0040 0x7ffd60ce0055 _ZN3jit4growEv\n")
	assertEqual(t, foldedOf(t, profile, "--map", list), shopFolded+";rule:apply discount;jit::grow 64\n")
	assertContains(t, btfilt(t, profile).stderr, "generated code (2 frames)", "--map")
}

func TestHeapProfileWaitsOnDiskForItsTable(t *testing.T) {
	t.Parallel()
	if testing.Short() {
		t.Skip("too large")
	}
	run := loadShopRun(t)
	for entries, wantOnDisk := range map[int]bool{100: false, 100_000: true} {
		// The file is unlinked at once, but that still moves its folder's time on.
		spool := t.TempDir()
		longAgo := time.Unix(1e9, 0)
		if err := os.Chtimes(spool, longAgo, longAgo); err != nil {
			t.Fatal(err)
		}
		cmd := command(t, "--format", "folded", "--short")
		cmd.Env = append(cmd.Env, "TMPDIR="+spool, "TMP="+spool)
		r := outcome(t, cmd, heapHeading+strings.Repeat(heapEntry(3, run.addresses(" %#x")), entries)+heapTable(run))
		assertEqual(t, r.stdout+r.stderr, fmt.Sprintln(shopFolded, 3*entries))

		folder, err := os.Stat(spool)
		if err != nil {
			t.Fatal(err)
		}
		if onDisk := folder.ModTime().After(longAgo); onDisk != wantOnDisk {
			t.Errorf("%d entries waited on disk: %t, want %t", entries, onDisk, wantOnDisk)
		}
		left, err := os.ReadDir(spool)
		if err != nil || len(left) > 0 {
			t.Errorf("%d entries left %v behind (%v)", entries, left, err)
		}
	}
}

func TestHeapProfileThatIsCutShortFails(t *testing.T) {
	t.Parallel()
	profile := heapHeading + heapEntry(64, " 0x1234")
	r := outcome(t, command(t), profile)
	assertEqual(t, r.status, 1)
	assertEqual(t, r.stdout, profile)
	assertContains(t, r.stderr, "cut short")
}

func TestWeightsThatWereNotRecordedAreExplained(t *testing.T) {
	t.Parallel()
	jemalloc := "heap_v2/1\n@ 0x1234\n  t*: 1: 64 [0: 0]\n" + heapTable(loadShopRun(t))
	assertContains(t, btfilt(t, jemalloc, "--format", "folded", "--weight", "alloc_space").stderr, "prof_accum:true")
	const stats = "@b[\n    main+1\n]: count 2, average 3, total 6\n"
	assertContains(t, btfilt(t, stats, "--format", "folded", "--weight", "@b").stderr, "no stack has any @b", "plain count")
}

func TestPerfDataIsNamedAsSuch(t *testing.T) {
	t.Parallel()
	profile := "PERFILE2h" + strings.Repeat("\x00", 8)
	r := btfilt(t, profile)
	assertEqual(t, r.stdout, profile)
	assertContains(t, r.stderr, "binary profile", "perf script")
}

func TestFoldedNamesCannotBreakTheFormat(t *testing.T) {
	t.Parallel()
	list := testenv.Write(t, filepath.Join(t.TempDir(), "jit.map"),
		"7f0000001000 10 Ljava/lang/String;::length\n7f0000002000 10 red\x1b[31m\rtext\xff\n7f0000003000 10 stub 12\n")
	profile := heapEntry(5, " 0x7f0000003004 0x7f0000002004 0x7f0000001004 0x7f0000009004")
	assertEqual(t, btfilt(t, profile, "--format", "folded", "--map", list).stdout, `[unknown];Ljava/lang/String:::length;red\x1b[31m\x0dtext\xff;stub_12 5`+"\n")
}

func TestFoldedWeighsEachCrashOnce(t *testing.T) {
	t.Parallel()
	assertEqual(t, foldedOf(t, strings.Repeat(sampleLog(t, "crash.log"), 3), "-d", sampleBin()), shopFolded+" 3\n")
}
