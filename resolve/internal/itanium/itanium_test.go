package itanium

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/ianlancetaylor/demangle"

	"btfilt/internal/testenv"
)

// examples are spelled as c++filt spells them.
func examples() map[string]string {
	return map[string]string{
		"_ZN4cart6rejectEiPFvPKcE":                          "cart::reject(int, void (*)(char const*))",
		"_ZN4cart12_GLOBAL__N_18validateEv":                 "cart::(anonymous namespace)::validate()",
		"_ZNSt6vectorIiSaIiEE12emplace_backIJRiEEES3_DpOT_": "int& std::vector<int, std::allocator<int> >::emplace_back<int&>(int&)",
		"_ZZ4mainENKUliE0_clEi":                             "main::{lambda(int)#2}::operator()(int) const",
		"_ZN3BoxILm4ELb1EED2Ev":                             "Box<4ul, true>::~Box()",
		"_Z4nameB5cxx11RA5_Kc":                              "name[abi:cxx11](char const (&) [5])",
	}
}

func TestExamples(t *testing.T) {
	for name, want := range examples() {
		if got, _ := Demangle(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// realNames returns the C++ symbols of LLVM's library.
func realNames(t testing.TB) (names []string) {
	testenv.Need(t, "llvm-symbolizer-22")
	libraries, _ := filepath.Glob("/usr/lib/*/libLLVM.so.22*")
	if len(libraries) == 0 {
		testenv.Lacking(t, "libLLVM")
	}
	for word := range strings.FieldsSeq(testenv.Run(t, "", "nm", "-D", "--without-symbol-versions", libraries[0])) {
		if strings.HasPrefix(word, "_Z") {
			names = append(names, word)
		}
	}
	return names
}

func TestAgreesWithTheLibrary(t *testing.T) {
	names := realNames(t)
	taken := 0
	for _, name := range names {
		if got, ok := Demangle(name); ok {
			taken++
			if got != demangle.Filter(name) {
				t.Fatalf("%s: got %q, want %q", name, got, demangle.Filter(name))
			}
		}
	}
	if taken <= len(names)/2 {
		t.Errorf("took only %d of %d names", taken, len(names))
	}
}

// The two can differ on whether a nonsensical name is one, but not on how to spell it.
func FuzzDemangle(f *testing.F) {
	for name := range examples() {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		got, ok := Demangle(name)
		if !ok {
			return
		}
		if want, err := demangle.ToString(name, demangle.NoRust); err == nil && got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}

func BenchmarkDemangle(b *testing.B) {
	names := realNames(b)
	for which, spell := range map[string]func(string){
		"itanium": func(name string) { Demangle(name) },
		"library": func(name string) { demangle.Filter(name) },
	} {
		b.Run(which, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				spell(names[i%len(names)])
			}
		})
	}
}
