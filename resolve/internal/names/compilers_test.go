package names

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func outputLines(t *testing.T, tool string, args ...string) []string {
	t.Helper()
	out, err := exec.Command(tool, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", tool, err, out)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestCompiledNames(t *testing.T) {
	for _, compiler := range []string{"g++", "clang++-22"} {
		t.Run(compiler, func(t *testing.T) {
			testenv.Need(t, compiler, "nm", "c++filt", "llvm-cxxfilt-22")
			object := filepath.Join(t.TempDir(), "shapes.o")
			outputLines(t, compiler, "-c", "-o", object, "testdata/shapes.cc")
			symbols := outputLines(t, "nm", "--defined-only", "--format=just-symbols", object)
			gnu := outputLines(t, "c++filt", symbols...)
			llvm := outputLines(t, "llvm-cxxfilt-22", symbols...)

			verbose, short := make(map[string]string), make(map[string]string)
			for i, symbol := range symbols {
				verbose[symbol] = gnu[i]
				for _, text := range []string{gnu[i], llvm[i], Function(symbol, Readable)} {
					if !IsMangled(text) {
						short[text] = Function(symbol, Short)
					}
				}
			}
			checkAll(t, in(Verbose), verbose)
			checkAll(t, in(Short), short)
		})
	}
}
