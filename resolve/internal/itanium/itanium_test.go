package itanium

import (
	"path/filepath"
	"regexp"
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

// byLibrary returns a name as it is, if the library cannot read it.
func byLibrary(name string, style Style) string {
	if style == LLVM {
		return demangle.Filter(name, demangle.NoRust, demangle.LLVMStyle)
	}
	return demangle.Filter(name, demangle.NoRust)
}

// agree compares exactly, unless the name has an expression or a parameter's type. There the
// library has parentheses in LLVM's style, and a comma for an empty pack, that the tools do not.
func agree(name string, style Style, got, want string) bool {
	if got == want {
		return true
	}
	hasExpression := regexp.MustCompile(`X(?:[0-9T]|s[rp]|nt|aa|oo|eq|ne)|Tn`).MatchString(name)
	if !hasExpression || style == GNU && !strings.Contains(name, "JE") {
		return false
	}
	bare := strings.NewReplacer("(", "", ")", "", ",", "", " ", "")
	return bare.Replace(got) == bare.Replace(want)
}

func TestAgreesWithTheLibrary(t *testing.T) {
	names := realNames(t)
	for _, style := range []Style{GNU, LLVM} {
		taken := 0
		for _, name := range names {
			got, ok := Demangle(name, style)
			if !ok {
				continue
			}
			taken++
			if want := byLibrary(name, style); !agree(name, style, got, want) {
				t.Fatalf("%s: got %q, want %q", name, got, want)
			}
		}
		if taken <= len(names)/2 {
			t.Errorf("took only %d of %d names", taken, len(names))
		}
	}
}

// The two can differ on whether a nonsensical name is one, but not on how to spell it.
func FuzzDemangle(f *testing.F) {
	for name := range examples() {
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, name string) {
		for _, style := range []Style{GNU, LLVM} {
			got, ok := Demangle(name, style)
			if !ok {
				continue
			}
			if want := byLibrary(name, style); want != name && !agree(name, style, got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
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
