package main

import (
	"io/fs"
	"path/filepath"
	"testing"
)

func TestTheReleasedAPIHolds(t *testing.T) {
	const checkout = "../.."
	watchSources(t, checkout)
	library, err := loadLibrary(checkout)
	if err != nil {
		t.Fatal(err)
	}
	if len(released()) == 0 {
		t.Fatal("released.txt lists nothing")
	}
	for _, feature := range without(released(), features(library)) {
		t.Errorf("no longer holds: %s", feature)
	}
}

// watchSources keeps go test from replaying a pass after the code has changed.
// It watches the folders that a test reads, but not those that a child process does.
func watchSources(t *testing.T, checkout string) {
	t.Helper()
	err := filepath.WalkDir(checkout, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
