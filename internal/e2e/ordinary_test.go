package e2e

import (
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/testdata/dialects"
)

func assertNoTrace(t *testing.T, log string, args ...string) {
	t.Helper()
	assertEqual(t, traces(t, log, args...), nil)
	got := btfilt(t, log, append(args, "-v", "--fail-on", "crash,unresolved")...)
	assertEqual(t, got.stdout, log)
	if len(args) == 0 { // an object that serves no frame is worth a warning
		assertEqual(t, got.stderr, "")
	}
}

func TestOrdinaryTextIsNoTrace(t *testing.T) {
	t.Parallel()
	log := testenv.Read(t, testenv.Path("dialects/ordinary.txt"))
	assertNoTrace(t, log, "-e", testenv.Path("bin/shop"))
	var wrapped strings.Builder
	for _, collector := range dialects.Collectors() {
		wrapped.WriteString(collector.Wrap(log) + "\n")
	}
	assertNoTrace(t, wrapped.String())
}

func TestToolOutputIsNoTrace(t *testing.T) {
	t.Parallel()
	for _, tool := range [][]string{
		{"readelf", "-aW", "--debug-dump"},
		{"objdump", "-dxs"},
		{"llvm-dwarfdump-22", "--all"},
		{"gdb", "-batch", "-nx", "-ex", "disassemble main", "-ex", "info files", "-ex", "info functions"},
	} {
		t.Run(tool[0], func(t *testing.T) {
			t.Parallel()
			assertNoTrace(t, testenv.Run(t, sampleBin(), tool[0], append(tool[1:], "shop")...))
		})
	}
}
