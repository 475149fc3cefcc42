package symlist

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
)

func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Stderr = dir, t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return string(out)
}

func TestNodeMap(t *testing.T) {
	testenv.Need(t, "node")
	const script = `const f = {"add to cart"() { return 1 }}["add to cart"]; f(); console.log(process.pid + "")`
	pid := run(t, t.TempDir(), "node", "--perf-basic-prof", "--interpreted-frames-native-stack", "-e", script)
	path := "/tmp/perf-" + strings.TrimSpace(pid) + ".map"
	t.Cleanup(func() { os.Remove(path) })
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}

	type entry struct {
		start, size uint64
		name        string
	}
	var entries []entry
	for line := range strings.Lines(string(text)) {
		if fields := strings.SplitN(strings.TrimSpace(line), " ", 3); len(fields) == 3 {
			start, startErr := strconv.ParseUint(fields[0], 16, 64)
			size, sizeErr := strconv.ParseUint(fields[1], 16, 64)
			if startErr == nil && sizeErr == nil {
				entries = append(entries, entry{start, size, fields[2]})
			}
		}
	}
	want, sawScript := answers{}, false
	for _, probe := range entries {
		for _, a := range []uint64{probe.start, probe.start + probe.size} {
			name := ""
			for _, e := range entries {
				if e.start <= a && a < e.start+e.size {
					name = e.name
				}
			}
			want[Address(a)] = name
			sawScript = sawScript || strings.Contains(name, "add to cart")
		}
	}
	if !sawScript {
		t.Error("the script's function is not in the map")
	}
	want.check(t, mustParse(t, string(text)))
}

func TestNMOutput(t *testing.T) {
	testenv.Need(t, "g++", "nm")
	const program = `#include <cstdio>
namespace shop { int price(int n, char) { return 3 * n; } }
template <class T> T twice(T n) { return 2 * n; }
static int local() { return 1; }
int stock = 5;
int main() { std::printf("%p %p %p %p", shop::price, twice<long>, local, &stock); }
`
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "shop.cc"), []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	run(t, dir, "g++", "-g", "-no-pie", "-o", "shop", "shop.cc")
	var price, twice, local, stock Address
	if _, err := fmt.Sscan(run(t, dir, "./shop"), &price, &twice, &local, &stock); err != nil {
		t.Fatal(err)
	}

	mangled := answers{price + 4: "_ZN4shop5priceEic", twice + 4: "_Z5twiceIlET_S0_", local: "_ZL5localv", stock: ""}
	plain := answers{price + 4: "shop::price(int, char)", twice + 4: "long twice<long>(long)", local: "local()", stock: ""}
	for flags, want := range map[string]answers{"-B": mangled, "-n": mangled, "-S": mangled, "-C": plain, "-SCl": plain} {
		t.Run(flags, func(t *testing.T) {
			l := mustParse(t, run(t, dir, "nm", flags, "shop"))
			want.check(t, l)
			if e, _ := l.Lookup(price + 4); e.Start != price {
				t.Errorf("Start = %#x; want %#x", e.Start, price)
			}
			if l.Skipped() != 0 || l.Runtime() {
				t.Errorf("Skipped, Runtime = %d, %t; want 0, false", l.Skipped(), l.Runtime())
			}
		})
	}
}
