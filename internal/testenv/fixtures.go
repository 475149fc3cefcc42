package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// Path returns the absolute path of a file under testdata.
func Path(name string) string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "testdata", filepath.FromSlash(name))
}

// Read returns the contents of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Write creates a file and its folders, and returns its path.
func Write(t testing.TB, path, contents string) string {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(contents), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

// Line returns the number of the line that ends in "at: tag" in a source under testdata.
func Line(t testing.TB, source, tag string) int {
	t.Helper()
	for i, line := range strings.Split(Read(t, Path(source)), "\n") {
		if strings.HasSuffix(strings.TrimSpace(line), "at: "+tag) {
			return i + 1
		}
	}
	t.Fatalf("%s has no line marked %q", source, tag)
	return 0
}

// Run runs a tool in dir and returns its output. The tool has to succeed.
func Run(t testing.TB, dir, tool string, args ...string) string {
	t.Helper()
	Need(t, tool)
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Dir = dir
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}
