//go:build unix

package mapped

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func TestFileCutShortWhileMapped(t *testing.T) {
	path := testenv.Write(t, filepath.Join(t.TempDir(), "object"), strings.Repeat("x", 1<<20))
	file, err := Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if file.Changed() {
		t.Error("it has not changed yet")
	}
	if err := os.Truncate(path, 0); err != nil {
		t.Fatal(err)
	}
	err = Guard(func() error {
		t.Logf("read %d bytes", bytes.Count(file.Data, []byte("x")))
		return nil
	})
	if err == nil || errors.Is(err, ErrPanic) || !file.Changed() {
		t.Errorf("reading gave %v, and Changed %v", err, file.Changed())
	}
}
