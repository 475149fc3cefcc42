package e2e

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

// buildWithClang returns a program whose DWARF both real tools read in full, and
// the address of each instruction of its own functions.
func buildWithClang(t *testing.T) (program string, addresses []string) {
	dir := t.TempDir()
	testenv.Write(t, dir+"/till.cc", `namespace shop {
int stock[4];
inline __attribute__((always_inline)) int price(int item) { return stock[item] * 3; }
template <class T> struct Box { T value; };
__attribute__((noinline)) int total(Box<Box<int>> box) { int sum = 0; for (int i = 0; i < box.value.value; i++) sum += price(i); return sum; }
}
int main(int argc, char **) { return shop::total({{argc}}); }
`)
	testenv.Run(t, dir, "clang-22", "-g", "-gdwarf-4", "-O1", "-fdebug-info-for-profiling", "till.cc", "-o", "till")
	for _, function := range []string{"main", "_ZN4shop5totalENS_3BoxINS0_IiEEEE"} {
		listing := testenv.Run(t, dir, "objdump", "--no-show-raw-insn", "--disassemble="+function, "till")
		for _, found := range regexp.MustCompile(`(?m)^ +([0-9a-f]+):\t`).FindAllStringSubmatch(listing, -1) {
			addresses = append(addresses, "0x"+found[1])
		}
	}
	return dir + "/till", addresses
}

func TestStandInsPrintWhatTheRealToolsDo(t *testing.T) {
	program, addresses := buildWithClang(t)
	questions := strings.Join(addresses, "\n") + "\n0\n,\n\nmain+0x1\nno_such\n0xffffffffffffffff"
	stock := "0x" + regexp.MustCompile(`(\w+) B _ZN4shop5stockE`).FindStringSubmatch(testenv.Run(t, "", "nm", program))[1]
	for _, c := range []struct{ tool, real, flags, stdin string }{
		{"addr2line", "addr2line", "", questions},
		{"addr2line", "addr2line", "-aCf", questions},
		{"addr2line", "addr2line", "--pretty --base -f", questions},
		{"addr2line", "addr2line", "-f -j .text 0x10 0xffffff", ""},
		{"llvm-symbolizer", "llvm-symbolizer-22", "", strings.Join(addresses, "\n") + "\n0\n1x\n\nmain+1\nno_such\nDATA " + stock + "\nDATA 1\n"},
		{"llvm-symbolizer", "llvm-symbolizer-22", "-aps --output-style=GNU", strings.Join(addresses, "\n")},
		{"llvm-symbolizer", "llvm-symbolizer-22", "--no-inlines -demangle=false --relativenames", strings.Join(addresses, "\n")},
		{"llvm-symbolizer", "llvm-symbolizer-22", "-f=short --verbose", strings.Join(addresses, "\n")},
		{"llvm-symbolizer", "llvm-symbolizer-22", "--output-style=JSON", strings.Join(addresses, "\n") + "\nmain\nno_such\nDATA " + stock},
		{"llvm-symbolizer", "llvm-symbolizer-22", "--output-style JSON -p 0 " + addresses[0], ""},
	} {
		t.Run(c.tool+" "+c.flags, func(t *testing.T) {
			testenv.Need(t, c.real)
			args := append(strings.Fields(c.flags), "-e", program)
			want := outcome(t, exec.CommandContext(t.Context(), c.real, args...), c.stdin)
			got := outcome(t, command(t, append([]string{"--as", c.tool}, args...)...), c.stdin)
			assertEqual(t, got.stdout, want.stdout)
			assertEqual(t, got.status, want.status)
		})
	}
}

// linkAs returns a link to btfilt with another name.
func linkAs(t *testing.T, name string) string {
	link := filepath.Join(t.TempDir(), name)
	if err := os.Symlink(os.Getenv(binaryVariable), link); err != nil {
		t.Skip(err)
	}
	return link
}

func TestAStandInAnswersBeforeTheNextQuestion(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), linkAs(t, "llvm-symbolizer-22"), "--basenames")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	answers := bufio.NewScanner(out)
	shop := filepath.Join(sampleBin(), "shop")
	for _, c := range [][2]string{
		{`CODE "` + shop + `" 0x1280`, fmt.Sprint("main shop.cc:", testenv.Line(t, "shop/shop.cc", "main"), ":")},
		{"missing 0x1280", "?? ??:0:0"},
		{"FRAME " + shop + " 0x1280", "??"},
		{strings.Repeat("x", 1<<20), "?? ??:0:0"},
	} {
		fmt.Fprintln(in, c[0])
		var lines []string
		for answers.Scan() && answers.Text() != "" {
			lines = append(lines, answers.Text())
		}
		assertContains(t, strings.Join(lines, " "), c[1])
	}
	in.Close()
	assertEqual(t, cmd.Wait(), nil)
}

func TestASanitizerGetsItsLinesThroughALink(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir+"/a.c", "int stock[4];\nint main(int argc, char **argv) {\n  return stock[argc + 3];\n}\n")
	testenv.Run(t, dir, "clang-22", "-g", "-fsanitize=address", "a.c", "-o", "a")
	for name, want := range map[string][]string{"llvm-symbolizer": {"a.c:3:10", "a.c:1'"}, "addr2line": {"a.c:3"}} {
		cmd := exec.CommandContext(t.Context(), dir+"/a")
		cmd.Env = append(os.Environ(), "ASAN_OPTIONS=external_symbolizer_path="+linkAs(t, name))
		assertContains(t, outcome(t, cmd, "").stderr, want...)
	}
}

func TestAddr2linesHabitsInTheOrdinaryMode(t *testing.T) {
	library := filepath.Join(sampleBin(), "libcart.so")
	for _, arg := range []string{"_ZN4cart8checkoutEiPFvPKcE+0x8", "cart::checkout+8", "_ZN4cart8checkoutEiPFvPKcE+0x8/0x11"} {
		assertEqual(t, places(traces(t, "", "--short", "-e", library, arg)...), shopPlaces(t, "checkout"))
	}
	assertContains(t, btfilt(t, "", "-e", library, "no_such+0x8").stderr, "no file given with -e has no_such")

	r := outcome(t, command(t, "-Cfipe", library), "")
	assertEqual(t, r.status, 2)
	assertContains(t, r.stderr, "--as addr2line")
}

func TestAStandInReadsAnObjectFileWhoseTextIsEmpty(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir+"/a.c", "int stock;\nint main(void) { return stock; }\n")
	testenv.Run(t, dir, "gcc", "-g", "-O2", "-c", "a.c") // main goes to .text.startup
	for flags, want := range map[string]string{"-fse": "main\na.c:2\n", "-j .debug_info -fse": "??\n??:0\n"} {
		args := append(strings.Fields("--as addr2line "+flags), dir+"/a.o", "0")
		assertEqual(t, btfilt(t, "", args...).stdout, want)
	}
}
