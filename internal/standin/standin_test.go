package standin

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// ask returns what a tool prints on both streams.
func ask(t testing.TB, tool Tool, stdin string, args ...string) (stdout, stderr string, status int) {
	file, err := os.Open(testenv.Write(t, filepath.Join(t.TempDir(), "stdin"), stdin))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var out, said strings.Builder
	status = Run(tool, args, World{Stdin: file, Stdout: &out, Stderr: &said, Getenv: func(string) string { return "" }})
	return out.String(), said.String(), status
}

func TestNamesOfLinks(t *testing.T) {
	for program, want := range map[string]Tool{
		"/opt/bin/arm-none-eabi-addr2line": Addr2line, "llvm-addr2line": Addr2line, "Addr2line.exe": Addr2line,
		"llvm-symbolizer-22": LLVMSymbolizer, "btfilt": "", "/addr2line/btfilt": "",
	} {
		if got, _ := Named(program); got != want {
			t.Errorf("%s stands in for %q", program, got)
		}
	}
}

func TestRefusedFlags(t *testing.T) {
	for _, c := range []struct {
		tool       Tool
		args, want string
	}{
		{Addr2line, "-Cx", "unknown flag -x"},
		{Addr2line, "-fe", "-e needs a value"},
		{Addr2line, "--inlines=no", "--inlines takes no value"},
		{Addr2line, "--demangle=cobol", `"cobol" is no value`},
		{Addr2line, "-e missing", "missing: no such file"},
		{LLVMSymbolizer, "--pretty", "unknown flag --pretty"},
		{LLVMSymbolizer, "--filter-markup", "not supported"},
		{LLVMSymbolizer, "--adjust-vma=x", `"x" is no number`},
	} {
		stdout, stderr, status := ask(t, c.tool, "0x1\n", strings.Fields(c.args)...)
		if stdout != "" || status != 1 || !strings.Contains(stderr, c.want) {
			t.Errorf("%s %s: %q, %q, exit %d", c.tool, c.args, stdout, stderr, status)
		}
	}
}

func TestArgumentsFromAFile(t *testing.T) {
	file := testenv.Write(t, filepath.Join(t.TempDir(), "args"), "-f\n-e '"+testenv.Path("bin/shop")+"' main")
	if stdout, stderr, _ := ask(t, Addr2line, "", "@"+file); !strings.HasPrefix(stdout, "main\n") {
		t.Errorf("%q, %q", stdout, stderr)
	}
}

// Whatever a client sends, each line gets one answer, or the client would wait for ever.
func FuzzEachLineIsAnswered(f *testing.F) {
	for _, seed := range []string{"0x1280", "CODE 0x1280\nDATA 16400", ",\n\nmain+0x4", "FRAME 1\n'a\r", "-1\n18446744073709551616"} {
		f.Add(seed)
	}
	shop := testenv.Path("bin/shop")
	f.Fuzz(func(t *testing.T, stdin string) {
		lines := strings.Count(stdin+"\n", "\n")
		for _, args := range [][]string{{string(Addr2line), "-p"}, {string(LLVMSymbolizer), "--output-style=JSON"}} {
			stdout, _, status := ask(t, Tool(args[0]), stdin+"\n", args[1], "-e", shop)
			if got := strings.Count(stdout, "\n"); got != lines || status != 0 {
				t.Errorf("%s: %d answers to %d lines, exit %d", args[0], got, lines, status)
			}
		}
	})
}
