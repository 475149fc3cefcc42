package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/mapped"
)

var saved = [][]byte{[]byte("first"), {}, []byte("the third record")}

// usable returns the records of a slot, with nil for those that are refused.
func usable(s Slot) (records [][]byte) {
	entry := s.Load()
	defer entry.Close()
	for i := range entry.Len() {
		record, _ := entry.Record(i)
		records = append(records, bytes.Clone(record))
	}
	return records
}

func TestEntryServesOnlyItsOwnKey(t *testing.T) {
	root := In(t.TempDir())
	slot, other := root.For([]byte("a"), []byte("bc")), root.For([]byte("ab"), []byte("c"))
	slot.Save(saved)
	if diff := cmp.Diff(saved, usable(slot)); diff != "" {
		t.Error(diff)
	}
	if err := os.Rename(slot.path(), other.path()); err != nil {
		t.Fatal(err)
	}
	if got := usable(other); got != nil {
		t.Errorf("another key's entry gave %q", got)
	}
}

func TestDamageNeverYieldsAWrongRecord(t *testing.T) {
	slot := In(t.TempDir())
	slot.Save(saved)
	intact := testenv.Read(t, slot.path())
	for at := range len(intact) {
		flipped := []byte(intact)
		flipped[at] ^= 1
		for _, contents := range []string{string(flipped), intact[:at]} {
			testenv.Write(t, slot.path(), contents)
			for i, record := range usable(slot) {
				if record != nil && (i >= len(saved) || !bytes.Equal(record, saved[i])) {
					t.Fatalf("damage at %d made record %d %q", at, i, record)
				}
			}
		}
	}
}

func TestEntriesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	slot := In(filepath.Join(t.TempDir(), "new"))
	slot.Save(saved)
	for _, path := range []string{slot.dir, slot.path()} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	// Only root can give a file away.
	if os.Chown(slot.path(), os.Geteuid()+1, -1) == nil && usable(slot) != nil {
		t.Error("another user's entry was believed")
	}
}

func TestReadersSeeWholeEntries(t *testing.T) {
	slot := In(t.TempDir())
	version := func(n int) [][]byte { return slices.Repeat([][]byte{bytes.Repeat([]byte{byte(n)}, 5000)}, 3) }
	slot.Save(version(0))
	var workers sync.WaitGroup
	for n := range 4 {
		workers.Go(func() {
			for range 20 {
				slot.Save(version(n))
				if got := usable(slot); len(got) > 0 && (got[0] == nil || !cmp.Equal(got, version(int(got[0][0])))) {
					t.Error("read a mixed or partial entry")
				}
			}
		})
	}
	workers.Wait()
	if left, _ := os.ReadDir(slot.dir); len(left) != 1 {
		t.Errorf("left %v", left)
	}
}

func TestSavingEvictsByAgeAndSize(t *testing.T) {
	slot := In(t.TempDir())
	add := func(name string, size int64, age time.Duration) {
		path, used := testenv.Write(t, filepath.Join(slot.dir, name), ""), time.Now().Add(-age)
		if os.Truncate(path, size) != nil || os.Chtimes(path, used, used) != nil {
			t.Fatal("cannot make", path)
		}
	}
	const day = 24 * time.Hour
	add("recent"+suffix, maxTotalSize*6/10, day)
	add("over-budget"+suffix, maxTotalSize*6/10, 2*day)
	add("small"+suffix, 1, 29*day)
	add("old"+suffix, 1, 31*day)
	add("not-ours", 1, 400*day)
	slot.Save(saved)

	var left []string
	entries, _ := os.ReadDir(slot.dir)
	for _, entry := range entries {
		left = append(left, entry.Name())
	}
	if diff := cmp.Diff([]string{filepath.Base(slot.path()), "not-ours", "recent" + suffix, "small" + suffix}, left); diff != "" {
		t.Error(diff)
	}
}

func FuzzEntry(f *testing.F) {
	slot := In(f.TempDir())
	slot.Save(saved)
	f.Add([]byte(testenv.Read(f, slot.path())))
	f.Fuzz(func(t *testing.T, data []byte) {
		entry := Entry{&mapped.File{Data: data}, slot.count(data)}
		for i := range entry.Len() + 1 {
			if record, ok := entry.Record(i); ok && (i == entry.Len() || !bytes.Contains(data, record)) {
				t.Errorf("record %d is %q", i, record)
			}
		}
	})
}
