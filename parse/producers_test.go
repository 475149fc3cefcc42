package parse_test

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/testenv"
)

// failing runs a program that is meant to fail, and returns all it printed.
func failing(t *testing.T, env string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
	cmd.Env = append(os.Environ(), "DEBUGINFOD_URLS=", env)
	out, err := cmd.CombinedOutput()
	if len(out) == 0 {
		t.Fatalf("%v printed nothing: %v", cmd, err)
	}
	return string(out)
}

// checkStacks compares each trace, as "report crash", and the lines of its frames in one source.
func checkStacks(t *testing.T, log, source, title string, want ...string) {
	t.Helper()
	var got []string
	for _, trace := range tracesIn(log) {
		var line strings.Builder
		fmt.Fprintf(&line, "%d %s", trace.Report, trace.Crash)
		for _, f := range trace.Frames {
			for _, at := range f.Locations {
				if path.Base(at.File) == source {
					fmt.Fprintf(&line, " %s:%d", at.Function, at.Line)
				}
			}
		}
		if !trace.Excerpt {
			got = append(got, line.String())
		}
		if !strings.Contains(trace.Title, title) {
			t.Errorf("the title %q lacks %q", trace.Title, title)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s\nof:\n%s", diff, log)
	}
}

func TestSymbolizedByTheirProducers(t *testing.T) {
	t.Parallel()
	const program = `#include <stdlib.h>
int peek(int *entry) { return *entry; }
int descend(int depth) { return depth ? descend(depth - 1) : peek(0); }
int main(int argc, char **argv) {
  int *entry = malloc(4);
  free(entry);
  return argc > 1 ? descend(9) : peek(entry);
}`
	build := func(t *testing.T, flags ...string) string {
		dir := filepath.Dir(testenv.Write(t, filepath.Join(t.TempDir(), "till.c"), program))
		testenv.Run(t, dir, "gcc", append(flags, "-g", "-w", "till.c", "-o", "till")...)
		return filepath.Join(dir, "till")
	}
	deep := "1 SIGSEGV peek:2" + strings.Repeat(" descend:3", 10) + " main:7"
	t.Run("AddressSanitizer", func(t *testing.T) {
		till := build(t, "-fsanitize=address")
		checkStacks(t, failing(t, "ASAN_OPTIONS=", till), "till.c", "AddressSanitizer: heap-use-after-free",
			"1 heap-use-after-free peek:2 main:7", "1 heap-use-after-free main:6", "1 heap-use-after-free main:5")
		checkStacks(t, failing(t, "ASAN_OPTIONS=", till, "deep"), "till.c", "AddressSanitizer: SEGV", deep)
	})
	t.Run("valgrind", func(t *testing.T) {
		testenv.Need(t, "valgrind")
		checkStacks(t, failing(t, "VALGRIND_OPTS=", "valgrind", build(t)), "till.c", "Invalid read of size 4",
			"1 Invalid-read peek:2 main:7", "1 Invalid-read main:6", "1 Invalid-read main:5")
	})
	t.Run("gdb", func(t *testing.T) {
		testenv.Need(t, "gdb")
		till := build(t)
		for _, width := range []string{"set width 0", "set width 44"} {
			log := failing(t, "LC_ALL=C", "gdb", "-batch", "-nx", "-ex", width, "-ex", "run", "-ex", "bt", "--args", till, "deep")
			checkStacks(t, log, "till.c", "received signal SIGSEGV", deep)
		}
	})
	t.Run("Go", func(t *testing.T) {
		source := testenv.Write(t, filepath.Join(t.TempDir(), "till.go"), `package main
type till struct{ entry *int }
func (t *till) peek(_ string) int { return *t.entry }
func main() { new(till).peek("cart") }`)
		checkStacks(t, failing(t, "GOTRACEBACK=single", "go", "run", source), "till.go", "panic: runtime error: invalid memory address",
			"1 panic main.(*till).peek:3 main.main:4")
	})
	t.Run("Rust", func(t *testing.T) {
		dir := filepath.Dir(testenv.Write(t, filepath.Join(t.TempDir(), "till.rs"), "fn peek() { panic!(\"cart rejected\") }\nfn main() { peek() }"))
		testenv.Run(t, dir, "rustc", "-g", "till.rs")
		till := filepath.Join(dir, "till")
		checkStacks(t, failing(t, "RUST_BACKTRACE=0", till), "till.rs", "cart rejected", "1 panic")
		checkStacks(t, failing(t, "RUST_BACKTRACE=1", till), "till.rs", "cart rejected", "1 panic till::peek:1 till::main:2")
	})
}
