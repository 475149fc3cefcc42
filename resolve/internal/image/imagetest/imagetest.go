// Package imagetest opens the committed objects for tests.
package imagetest

import (
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
)

// Open returns the image at a path under testdata, until the test ends.
func Open(t testing.TB, name string) *image.File {
	t.Helper()
	file, err := formats.Open(container.File(testenv.Path(name)), image.Room{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(file.Close)
	return file
}
