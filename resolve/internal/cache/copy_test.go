package cache

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"
	"time"
)

// copyOf returns what a slot gives for text, and how often that had to be read.
func copyOf(t *testing.T, s Slot, text string) (got string, reads int) {
	t.Helper()
	kept, err := s.Copy(func() (io.Reader, error) {
		reads++
		return strings.NewReader(text), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Close()
	data, err := io.ReadAll(io.NewSectionReader(kept.File, 0, kept.Size))
	if err != nil {
		t.Fatal(err)
	}
	return string(data), reads
}

func TestACopyIsMadeAgainOnlyIfItWasDamaged(t *testing.T) {
	const text = "an unpacked file"
	for name, c := range map[string]struct {
		change func(path string) error
		reads  int
	}{
		"untouched": {func(string) error { return nil }, 0},
		"restored from a backup": {func(path string) error {
			return os.Chtimes(path, time.Time{}, time.Now().Truncate(time.Second))
		}, 0},
		"cut short": {func(path string) error { return os.Truncate(path, 3) }, 1},
		"overwritten": {func(path string) error {
			data, err := os.ReadFile(path)
			return errors.Join(err, os.WriteFile(path, append([]byte("A"), data[1:]...), 0o600))
		}, 1},
	} {
		s := In(t.TempDir()).For([]byte(name))
		copyOf(t, s, text)
		if err := c.change(s.path()); err != nil {
			t.Fatal(err)
		}
		if got, reads := copyOf(t, s, text); got != text || reads != c.reads {
			t.Errorf("%s: got %q after %d reads", name, got, reads)
		}
	}
}

func TestACopyNeedsNoCache(t *testing.T) {
	for _, dir := range []string{"", filepath.Join(os.DevNull, "cache")} {
		if got, _ := copyOf(t, In(dir), "text"); got != "text" {
			t.Errorf("with %q: got %q", dir, got)
		}
	}
}

func TestAFailedCopyLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	_, err := In(dir).Copy(func() (io.Reader, error) {
		return io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)), nil
	})
	if left, _ := os.ReadDir(dir); !errors.Is(err, io.ErrUnexpectedEOF) || len(left) > 0 {
		t.Errorf("got %v, and left %v", err, left)
	}
}
