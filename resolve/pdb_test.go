package resolve_test

import (
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"btfilt/internal/testenv"
	"btfilt/resolve"
)

// lastCalls returns what a file says of the calls in checkout and in validate, which follows it.
func lastCalls(t *testing.T, build, path string) string {
	t.Helper()
	calls := strings.Fields(testenv.Read(t, testenv.Path("pdb/built/"+build+"/calls")))
	var addresses []resolve.ELFAddress
	for _, word := range calls[len(calls)-2:] {
		returnAddress, _ := strconv.ParseUint(word, 0, 64)
		addresses = append(addresses, resolve.ELFAddress(returnAddress-1))
	}
	r, err := resolve.New(t.Context(), resolve.Options{Getenv: func(string) string { return "" }})
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	var style resolve.Style
	answers, err := r.Lookup(path, addresses, style)
	if err != nil {
		t.Fatal(err)
	}
	var said []string
	for _, answer := range answers {
		for _, at := range answer.Locations {
			said = append(said, fmt.Sprint(at.Function, ":", at.Line))
		}
	}
	return strings.Join(said, " ")
}

func TestAPDBServesWithAndWithoutItsBinary(t *testing.T) {
	want := fmt.Sprintf("checkout:%d validate:%d", testenv.Line(t, "pdb/till.cc", "checkout"), testenv.Line(t, "pdb/till.cc", "validate"))
	for _, name := range []string{"x64/till.dll", "x64/till.pdb", "x86/till.dll", "x86/till.pdb"} {
		if got := lastCalls(t, filepath.Dir(name), testenv.Path("pdb/built/"+name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// So it is after editbin /rebase, which leaves the PDB as it was.
func TestTheBinaryKnowsItsBaseBetterThanThePDB(t *testing.T) {
	folder := t.TempDir()
	contents := testenv.Read(t, testenv.Path("pdb/built/x86/till.pdb"))
	testenv.Write(t, filepath.Join(folder, "till.pdb"), strings.Replace(contents, "/base:0x1001", "/base:0x1000", 1))
	binary := testenv.Write(t, filepath.Join(folder, "till.dll"), testenv.Read(t, testenv.Path("pdb/built/x86/till.dll")))
	if got, want := lastCalls(t, "x86", binary), lastCalls(t, "x86", testenv.Path("pdb/built/x86/till.dll")); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAPublicEndsWithItsFunction(t *testing.T) {
	if got := lastCalls(t, "publics", testenv.Path("pdb/built/publics/till.dll")); got != "checkout:0" {
		t.Errorf("got %q; want no name for validate", got)
	}
}
