package e2e

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// A till is a build of testdata/till. Its addresses come from LLVM's disassembler.
type till struct {
	testing.TB
	path, listing string
}

const tillSource = "till/till.c"

// buildTill compiles for a target such as "aarch64-linux-gnu".
func buildTill(t testing.TB, target string, flags ...string) till {
	t.Helper()
	testenv.Need(t, "ld.lld-22")
	dir := t.TempDir()
	common := []string{"--target=" + target, "-g", "-O1", "-nostdlib", "-fuse-ld=lld", "-Wl,-e,ring", "-o", "till", testenv.Path(tillSource)}
	testenv.Run(t, dir, "clang-22", append(common, flags...)...)
	return till{t, filepath.Join(dir, "till"), testenv.Run(t, dir, "llvm-objdump-22", "-dl", "--no-show-raw-insn", "till")}
}

// asLibrary makes a build position-independent, with direct calls.
func asLibrary(more ...string) []string {
	return append([]string{"-shared", "-fPIC", "-Wl,-Bsymbolic"}, more...)
}

// numberIn returns the hexadecimal number that a pattern's group matches.
func numberIn(t testing.TB, text, pattern string) uint64 {
	t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(text)
	if match == nil {
		t.Fatalf("no %s in:\n%s", pattern, text)
	}
	number, err := strconv.ParseUint(match[1], 16, 64)
	if err != nil {
		t.Fatal(err)
	}
	return number
}

func (b till) entry(function string) uint64 {
	return numberIn(b, b.listing, `(?m)^(\w+) <`+function+`>:`)
}

// line returns the first instruction of a marked line.
func (b till) line(tag string) uint64 {
	return numberIn(b, b.listing, fmt.Sprintf(`till\.c:%d\n *(\w+):`, testenv.Line(b, tillSource, tag)))
}

// returnIn returns the address after a function's first call.
func (b till) returnIn(function string) uint64 {
	return numberIn(b, b.listing, `(?s)<`+function+`>:.*?\t(?:callq|bl)[\t ][^\n]*\n(?:;[^\n]*\n)* *(\w+):`)
}

// callers returns the return addresses of poke's callers, each plus shift.
func (b till) callers(shift uint64) []uint64 {
	return []uint64{b.returnIn("add") + shift, b.returnIn("total") + shift, b.returnIn("ring") + shift}
}

// code returns the file offset, address and size of the first segment of code.
func (b till) code() (offset, start, size uint64) {
	headers := testenv.Run(b, ".", "llvm-readelf-22", "-lW", b.path)
	column := func(n int) uint64 {
		return numberIn(b, headers, fmt.Sprintf(`LOAD(?: +0x\w+){%d} +0x(\w+).* R E `, n))
	}
	return column(0), column(1), column(4)
}

// expect runs btfilt with the build, and compares the lines it finds with the marked ones.
func (b till) expect(log string, tags ...string) {
	b.Helper()
	var got, want []string
	for _, one := range traces(b, log, "-e", b.path) {
		for _, f := range one.Frames {
			for _, at := range f.Locations {
				if path.Base(at.File) == "till.c" && at.Function != "resume" {
					got = append(got, fmt.Sprintf("%s:%d", at.Function, at.Line))
				}
			}
		}
	}
	for _, tag := range tags {
		want = append(want, fmt.Sprintf("%s:%d", tag, testenv.Line(b, tillSource, tag)))
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		b.Errorf("got %v, want %v, for:\n%s", got, want, log)
	}
}

// rows prints a line for each address. The format's operands are its index and the address.
func rows(format string, addresses ...uint64) string {
	var lines strings.Builder
	for i, a := range addresses {
		fmt.Fprintf(&lines, format+"\n", i, a)
	}
	return lines.String()
}
