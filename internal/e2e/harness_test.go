package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"btfilt/internal/cli"
	"btfilt/internal/testenv"
)

// binaryVariable tells the tests where TestMain has built btfilt.
const binaryVariable = "BTFILT_TEST_BINARY"

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "btfilt-test")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary := filepath.Join(dir, "btfilt.exe") // Windows needs the suffix, and others ignore it
	build := exec.Command("go", "build", fmt.Sprint("-race=", detectsRaces()), "-o", binary, "btfilt")
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	os.Setenv(binaryVariable, binary)
	os.Setenv("BTFILT_CACHE", "off")
	os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	for _, name := range []string{"DEBUGINFOD_URLS", "_NT_SYMBOL_PATH", "GITHUB_STEP_SUMMARY", "GITHUB_WORKSPACE", "NO_COLOR"} {
		os.Unsetenv(name)
	}
	m.Run()
}

// Calling Run also links all of btfilt into the tests. Without that, go test
// would replay their results after the code had changed.
func TestRunRefusesAnUnknownFlag(t *testing.T) {
	assertEqual(t, cli.Run("btfilt", []string{"--no-such-flag"}), 2)
}

// detectsRaces reports whether the tests were built with -race, and so btfilt is too.
func detectsRaces() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// command prepares to run the real binary in an empty folder.
func command(t testing.TB, args ...string) *exec.Cmd {
	// main.go cannot be linked in, but go test also watches the files that a test looks at.
	if _, err := os.Stat(testenv.Path("../main.go")); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), os.Getenv(binaryVariable), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = os.Environ()
	return cmd
}

type result struct {
	stdout, stderr string
	status         int
}

// outcome feeds a command and waits for it, whatever its exit status.
func outcome(t testing.TB, cmd *exec.Cmd, stdin string) result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// btfilt runs the real binary, which has to exit with status 0.
func btfilt(t testing.TB, stdin string, args ...string) result {
	t.Helper()
	r := outcome(t, command(t, args...), stdin)
	if r.status != 0 || strings.Contains(r.stderr, "internal error") {
		t.Fatalf("btfilt %q exited with %d:\n%s", args[:min(len(args), 20)], r.status, r.stderr)
	}
	return r
}

// These spell out the JSON contract, apart from the code that writes it.
type (
	trace struct {
		Log       string              `json:"log"`
		LogLine   int                 `json:"log_line"`
		Report    int                 `json:"report"`
		Dialect   string              `json:"dialect"`
		Title     string              `json:"title"`
		Crash     string              `json:"crash"`
		Signature string              `json:"signature"`
		Excerpt   bool                `json:"excerpt"`
		Bystander bool                `json:"bystander"`
		PID       int                 `json:"pid"`
		Count     uint64              `json:"count"`
		Event     string              `json:"event"`
		Period    uint64              `json:"period"`
		Weights   map[string]uint64   `json:"weights"`
		Labels    map[string][]string `json:"labels"`
		Types     []string            `json:"types"`
		Frames    []frame             `json:"frames"`
	}
	frame struct {
		Address    string     `json:"address"`
		Object     string     `json:"object"`
		ELFAddress string     `json:"elf_address"`
		BuildID    string     `json:"build_id"`
		Locations  []location `json:"locations"`
		Logged     []location `json:"logged"`
		Problem    string     `json:"problem"`
		Inferred   bool       `json:"inferred"`
	}
	location struct {
		Function     string `json:"function"`
		File         string `json:"file"`
		Line         int    `json:"line"`
		Column       int    `json:"column"`
		SymbolOffset string `json:"symbol_offset"`
		Inlined      bool   `json:"inlined"`
	}
)

func decodeTraces(t testing.TB, output string) (all []trace) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(output))
	decoder.DisallowUnknownFields()
	for decoder.More() {
		var one trace
		if err := decoder.Decode(&one); err != nil {
			t.Fatalf("%v in:\n%s", err, output)
		}
		all = append(all, one)
	}
	return all
}

// traces runs btfilt with --format json.
func traces(t testing.TB, log string, args ...string) []trace {
	t.Helper()
	return decodeTraces(t, btfilt(t, log, append([]string{"--format", "json"}, args...)...).stdout)
}

// places lists "function file:line" for each location of the traces that lies
// in a source under testdata/shop. Run btfilt with --short to match [shopPlaces].
func places(all ...trace) (found []string) {
	for _, one := range all {
		for _, f := range one.Frames {
			for _, at := range f.Locations {
				if base := path.Base(at.File); base == "shop.cc" || base == "cart.cc" {
					found = append(found, fmt.Sprintf("%s %s:%d", at.Function, base, at.Line))
				}
			}
		}
	}
	return found
}

// shopPlaces spells the sample program's marked lines as [places] does.
func shopPlaces(t testing.TB, tags ...string) (want []string) {
	t.Helper()
	marked := map[string][2]string{
		"record":          {"cart::record", "cart.cc"},
		"reject":          {"cart::reject", "cart.cc"},
		"reject-silently": {"cart::reject", "cart.cc"},
		"validate":        {"cart::(anonymous namespace)::validate", "cart.cc"},
		"checkout":        {"cart::checkout", "cart.cc"},
		"fatal":           {"fatal", "shop.cc"},
		"on_fault":        {"on_fault", "shop.cc"},
		"apply_discount":  {"shop::Till::apply_discount", "shop.cc"},
		"ring_up":         {"shop::Till::ring_up", "shop.cc"},
		"main":            {"main", "shop.cc"},
	}
	for _, tag := range tags {
		function, file := marked[tag][0], marked[tag][1]
		want = append(want, fmt.Sprintf("%s %s:%d", function, file, testenv.Line(t, "shop/"+file, tag)))
	}
	return want
}

// complaintStack is what the sample program prints when run with no argument.
func complaintStack(t testing.TB) []string {
	return shopPlaces(t, "fatal", "reject", "validate", "checkout", "apply_discount", "ring_up", "main")
}

// faultStack is where the sample program faults.
func faultStack(t testing.TB) []string {
	return shopPlaces(t, "record", "reject-silently", "validate", "checkout", "apply_discount", "ring_up", "main")
}

func assertEqual[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// sampleLog returns a committed log of the sample program. Its objects are in [sampleBin].
func sampleLog(t testing.TB, name string) string { return testenv.Read(t, testenv.Path("logs/"+name)) }

func sampleBin() string { return testenv.Path("bin") }
