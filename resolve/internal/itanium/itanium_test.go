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
		"_ZN4cart6rejectEiPFvPKcE":                                            "cart::reject(int, void (*)(char const*))",
		"_ZN4cart12_GLOBAL__N_18validateEv":                                   "cart::(anonymous namespace)::validate()",
		"_ZNSt6vectorIiSaIiEE12emplace_backIJRiEEES3_DpOT_":                   "int& std::vector<int, std::allocator<int> >::emplace_back<int&>(int&)",
		"_ZZ4mainENKUliE0_clEi":                                               "main::{lambda(int)#2}::operator()(int) const",
		"_ZN3BoxILm4ELb1EED2Ev":                                               "Box<4ul, true>::~Box()",
		"_Z3putI3BoxENSt9enable_ifIXaasrT_4fitsnt8is_emptyIS2_EEvE4typeERS2_": "std::enable_if<Box::fits&&(!(is_empty<Box>)), void>::type put<Box>(Box&)",
		"_Z3putILi3EEv3BoxIXT_EE":                                             "void put<3>(Box<3>)",
		"_Z3putIiEv3BoxIXeqsrSt4rankIT_E5valueLi1EEE":                         "void put<int>(Box<std::rank<int>::value==(1)>)",
		"_ZNKO3BoxcvbEv":                                                      "Box::operator bool() const &&",
		"_Z4nameB5cxx11RA5_Kc":                                                "name[abi:cxx11](char const (&) [5])",
	}
}

func TestExamples(t *testing.T) {
	for name, want := range examples() {
		if got, _ := Demangle(name, GNU); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

// These are spelled as llvm-cxxfilt spells them.
func TestLLVMsStyle(t *testing.T) {
	for name, want := range map[string]string{
		"_ZZ4mainENKUliE0_clEi": "main::'lambda0'(int)::operator()(int) const",
		"_Z3putI3BoxENSt9enable_ifIXaasrT_4fitsnt8is_emptyIS2_EEvE4typeERS2_": "std::enable_if<Box::fits && !is_empty<Box>, void>::type put<Box>(Box&)",
		"_Z3putIJicEEv3BoxIX4fitsIDpT_EEE":                                    "void put<int, char>(Box<fits<int, char>>)",
		"_Z3putIJLm1ELm2EEEv3BoxIJXspT_EEE":                                   "void put<1ul, 2ul>(Box<1ul, 2ul>)",
		"_Z3putITnmLm1EEvDn":                                                  "void put<1ul>(std::nullptr_t)",
	} {
		if got, _ := Demangle(name, LLVM); got != want {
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

// agrees reports whether a name is taken, and fails if the library spells it otherwise.
// The two can differ on whether a nonsensical name is one.
func agrees(t *testing.T, name string, style Style) bool {
	got, ok := Demangle(name, style)
	if !ok {
		return false
	}
	options := []demangle.Option{demangle.NoRust}
	if style == LLVM {
		options = append(options, demangle.LLVMStyle)
	}
	want, err := demangle.ToString(name, options...)
	// Around expressions and empty packs, it has parentheses and commas that the tools do not.
	if strings.Contains(name, "X") || strings.Contains(name, "JE") {
		bare := strings.NewReplacer("(", "", ")", "", ",", "", " ", "")
		got, want = bare.Replace(got), bare.Replace(want)
	}
	if err == nil && got != want {
		t.Errorf("%s:\n got %s\nwant %s", name, got, want)
	}
	return err == nil
}

func TestAgreesWithTheLibrary(t *testing.T) {
	names := realNames(t)
	taken := 0
	for _, name := range names {
		if agrees(t, name, GNU) && agrees(t, name, LLVM) {
			taken++
		}
	}
	if taken <= len(names)/2 {
		t.Errorf("took only %d of %d names", taken, len(names))
	}
}

func FuzzDemangle(f *testing.F) {
	for name := range examples() {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		agrees(t, name, GNU)
		agrees(t, name, LLVM)
	})
}

func BenchmarkDemangle(b *testing.B) {
	names := realNames(b)
	for which, spell := range map[string]func(string){
		"itanium": func(name string) { Demangle(name, GNU) },
		"library": func(name string) { demangle.Filter(name) },
	} {
		b.Run(which, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				spell(names[i%len(names)])
			}
		})
	}
}
