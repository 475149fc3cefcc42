package object

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"btfilt/internal/testenv"
	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/source"
)

// Later passes over a unit take short cuts. The first pass, which the end-to-end
// tests hold against other tools, does not.
func TestManySmallPassesAgreeWithOne(t *testing.T) {
	if testing.Short() {
		t.Skip("slow, and not concurrent")
	}
	paths, _ := filepath.Glob(testenv.Path("objects/built/*/app"))
	lines := 0
	for _, path := range paths {
		name := filepath.Base(filepath.Dir(path))
		file := fixture(t, name+"/app")
		sections := sectionsOf(file, "")
		data := dwarf.New(sections, file.Text, only{sections}, cache.Slot{})
		want := spread(file, 2000, 1)
		got := slices.Clone(want)
		wantErr := data.Answer(want)
		for i := range got {
			if err := data.Answer(got[i : i+1]); err != nil && wantErr == nil {
				t.Errorf("%s: %v", name, err)
			}
			if len(got[i].Chain) > 0 {
				lines++
			}
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(source.Query{}, "Damaged")); diff != "" {
			t.Errorf("%s (-one pass +many):\n%s", name, diff)
		}
	}
	if lines == 0 {
		t.Error("no address had an answer")
	}
}
