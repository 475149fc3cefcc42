package format_test

import (
	"strings"
	"testing"

	"btfilt/format"
)

func TestFlameGraphWeighsTracesAndRewritesPaths(t *testing.T) {
	crashes := crashLog(t, "SEGV", "pay /build/till.cc:7", "pay /build/till.cc:9", "pay /build/till.cc:9", "ring /build/till.cc:20")
	svg := report(t, format.FlameGraph, format.Options{SourcePrefixes: []format.Prefix{{Old: "/build", New: "src"}}}, crashes)
	if want := "<title>pay\n3 traces, 75.0%\nsrc/till.cc:9</title>"; !strings.Contains(strings.ReplaceAll(svg, `\`, "/"), want) {
		t.Errorf("no %q in:\n%s", want, svg)
	}
}
