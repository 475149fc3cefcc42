package names

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

func checkAll(t *testing.T, convert func(string) string, want map[string]string) {
	t.Helper()
	got := make(map[string]string)
	for name := range want {
		got[name] = convert(name)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func in(style Style) func(string) string {
	return func(name string) string { return Function(name, style) }
}

func TestStyles(t *testing.T) {
	const name = "_ZNSo3putEc.cold@@GLIBCXX_3.4"
	for style, want := range map[Style]string{
		Mangled:  name,
		Readable: "std::ostream::put(char) [clone .cold]@@GLIBCXX_3.4",
		Verbose:  "std::basic_ostream<char, std::char_traits<char> >::put(char) [clone .cold]@@GLIBCXX_3.4",
		Short:    "std::basic_ostream::put",
	} {
		checkAll(t, in(style), map[string]string{name: want})
	}
}

func TestReadable(t *testing.T) {
	checkAll(t, in(Readable), map[string]string{
		"":                     "",
		"i":                    "i",
		"main.cold":            "main.cold",
		"_GLOBAL__sub_I_a.cc":  "_GLOBAL__sub_I_a.cc",
		"_Z3fo":                "_Z3fo",
		"__Z1fi":               "f(int)",
		"_Z1fi@plt":            "f(int)@plt",
		"___Z1fv_block_invoke": "invocation function for block in f()",
		"_ZN3Csr5printEv":      "Csr::print()",

		"_RNvCs1234_3app4main":                                      "app::main",
		"_ZN3app13gr$uf6$$udf$e17hc6515c342b552c40E":                "app::größe",
		"_ZN3std7__start17hc6515c342b552c40E.llvm.12":               "std::__start",
		"_ZN27_$LT$T$u20$as$u20$a..Tr$GT$1f17hc6515c342b552c40E":    "<T as a::Tr>::f",
		"_ZN1a1f28_$u7b$$u7b$closure$u7d$$u7d$17hc6515c342b552c40E": "a::f::{{closure}}",
		"_ZN3app9bell$u07$17hc6515c342b552c40E":                     "app::bell$u07$",
	})
}

// The expected names are llvm-cxxfilt's.
func TestNestedRustClosures(t *testing.T) {
	checkAll(t, in(Readable), map[string]string{
		"_RNCNCNvC3app4main00":                 "app::main::{closure#0}::{closure#0}",
		"_RNCNCNCNvC3app4main00s_0.llvm.1":     "app::main::{closure#0}::{closure#0}::{closure#1}",
		"_RINvC1a1fNCNCB0_00NtB2_1TRBg_Ahj4_E": "a::f::<a::f::{closure#0}::{closure#0}, a::T, &a::T, [u8; 4]>",
	})
}

func TestShort(t *testing.T) {
	checkAll(t, in(Short), map[string]string{
		"void shop::Box<int>::put<long>(int, std::string const&) const": "shop::Box::put",
		"shop::name[abi:cxx11](int) [clone .cold]":                      "shop::name",
		"shop::Box<int>::put":                                           "shop::Box::put",
		"char const *f<int>(int)":                                       "f",
		"void (*pick<int>(int))(long)":                                  "pick",
		"decltype ({parm#1}+(1)) next<int>(int)":                        "next",
		"std::enable_if<(3)<(5), int>::type small<3>()":                 "small",
		"void call<&A::operator> >()":                                   "call",
		"(anonymous namespace)::f":                                      "(anonymous namespace)::f",
		"int (anonymous namespace)::f<int>(int)":                        "(anonymous namespace)::f",
		"main::{lambda(int)#1}::operator()":                             "main::{lambda#1}::operator()",
		"A::f(int) const::'lambda0'(int)::operator()(int) const":        "A::f::{lambda#2}::operator()",
		"non-virtual thunk to A<int>::f(int)":                           "non-virtual thunk to A::f",
		"f<std::pair<int, ...":                                          "f",

		"operator()":                          "operator()",
		"operator<":                           "operator<",
		"bool operator< <int>(A<int>, int)":   "operator<",
		"bool operator<<int>(A<int>, int)":    "operator<",
		"A& operator<<<int>(A&, int)":         "operator<<",
		"A<int>::operator->() const":          "A::operator->",
		"operator new[](unsigned long)":       "operator new[]",
		"A::operator unsigned int() const":    "A::operator unsigned int",
		"A::operator std::vector<int>() &&":   "A::operator std::vector",
		"cooperator<int>::operator_name(int)": "cooperator::operator_name",

		"<T as Trait>::f::h0123456789abcdef":                "<T as Trait>::f",
		"_$LT$T$u20$as$u20$a..Tr$GT$::f::h0123456789abcdef": "<T as a::Tr>::f",
		"<a[12ab]::Vec<u8> as b::From<fn() -> u8>>::from":   "<a::Vec as b::From>::from",
		"core::ptr::drop_in_place<T>":                       "core::ptr::drop_in_place",
		"core::ptr::drop_in_place::<[u8; 4]>":               "core::ptr::drop_in_place",
		"core::slice::<impl [T]>::sort::{{closure}}":        "core::slice::<impl [T]>::sort::{{closure}}",

		"main.(*Ring[go.shape.int]).Each":             "main.(*Ring).Each",
		"main.Map[go.shape.struct { a []int }].func1": "main.Map.func1",
		"main.(*Ring[...]).Each(0xc000, {0x1, 0x2})":  "main.(*Ring).Each",
		"runtime.goexit.abi0":                         "runtime.goexit",
		"type:.eq.[2]string":                          "type:.eq.[2]string",

		"parse.isra.0":                  "parse",
		"puts@plt":                      "puts@plt",
		"memcpy@GLIBC_2.2.5":            "memcpy",
		"f@app.js":                      "f@app.js",
		"JS:*total /srv/a.js:1":         "JS:*total /srv/a.js:1",
		"-[Cart add:]":                  "-[Cart add:]",
		"__12-[Cart add:]_block_invoke": "__12-[Cart add:]_block_invoke",
		"[unknown]":                     "[unknown]",
	})
}

func TestType(t *testing.T) {
	checkAll(t, func(typeid string) string { return Type(typeid, Readable) }, map[string]string{
		"i":                   "int",
		"PKc":                 "char const*",
		"N4shop3BoxIiEE":      "shop::Box<int>",
		"*N12_GLOBAL__N_11AE": "(anonymous namespace)::A",
		"So":                  "std::ostream",
		"invalid_argument":    "invalid_argument",
		"std::runtime_error":  "std::runtime_error",
		"":                    "",
	})
	checkAll(t, func(typeid string) string { return Type(typeid, Short) }, map[string]string{
		"N4shop3BoxIiEE":   "shop::Box",
		"invalid_argument": "invalid_argument",
	})
	checkAll(t, func(typeid string) string { return Type(typeid, Mangled) }, map[string]string{"PKc": "PKc"})
}

func TestIsMangled(t *testing.T) {
	for name, want := range map[string]bool{
		"_Z1fv": true, "__ZN1a1bEv": true, "_Znwm": true, "_RNvC1a1b": true,
		"": false, "_Z": false, "main": false, "_ZERO": false, "_RESET": false, "_RC": false,
	} {
		if got := IsMangled(name); got != want {
			t.Errorf("IsMangled(%q) = %v", name, got)
		}
	}
}

func TestWithoutClone(t *testing.T) {
	checkAll(t, WithoutClone, map[string]string{
		"main.cold":                             "main",
		"f.cold.12":                             "f",
		"f.constprop.0.isra.0.cold":             "f",
		"f.lto_priv.0":                          "f",
		"f.__uniq.123.__part.1":                 "f",
		"_Z1fv.part.1.localalias":               "_Z1fv",
		"f(int) [clone .a] [clone .b]":          "f(int)",
		"_ZN4a..b17h0123456789abcdefE.llvm.123": "_ZN4a..b17h0123456789abcdefE",
		"runtime.goexit.abi0":                   "runtime.goexit",
	})
	for _, name := range []string{"", ".cold", "main.part", "main.init.0", "main.f.func1.2", "main.Oven.cold", "a/b.cold", "counter.1"} {
		checkAll(t, WithoutClone, map[string]string{name: name})
	}
}

// doubling returns a name of n parameters, each twice as long as the last.
func doubling(n int) string {
	var name strings.Builder
	name.WriteString("_Z1f1A1PIS_S_E")
	for i := 1; i < n; i++ {
		previous := "S" + strings.ToUpper(strconv.FormatInt(int64(i), 36)) + "_"
		name.WriteString("S0_I" + previous + previous + "E")
	}
	return name.String()
}

func TestLongNameStaysWhole(t *testing.T) {
	parameter := "A"
	parameters := []string{parameter}
	for range 10 {
		parameter = strings.ReplaceAll("P<"+parameter+", "+parameter+">", ">>", "> >")
		parameters = append(parameters, parameter)
	}
	checkAll(t, in(Readable), map[string]string{doubling(10): "f(" + strings.Join(parameters, ", ") + ")"})
}

func TestHugeNameIsCut(t *testing.T) {
	for name, prefix := range map[string]string{
		doubling(60):                        "f(A, P<A, A>, ",
		strings.Repeat("é", maxLength):      "ééé",
		"_Z1f" + strings.Repeat("P", 1<<20): "_Z1fPPP",
	} {
		got := Function(name, Readable)
		if len(got) > maxLength || !strings.HasPrefix(got, prefix) || !strings.HasSuffix(got, "...") || !utf8.ValidString(got) {
			t.Errorf("%.20s became %d bytes: %.20s ... %q", name, len(got), got, got[len(got)-8:])
		}
	}
}

// The library would need centuries for either of these.
func TestExponentialNameStaysMangled(t *testing.T) {
	conversions := "_Z" + strings.Repeat("N1AcvT_I", 60) + "i" + strings.Repeat("EE", 60) + "v"
	var emptyPacks strings.Builder
	emptyPacks.WriteString("_Z1fIJEEvZ1fIJT_T_EEv")
	for level := range 60 {
		fmt.Fprintf(&emptyPacks, "Z1fIJTL%[1]d__TL%[1]d__EEv", level)
	}
	emptyPacks.WriteString("i" + strings.Repeat("E1A", 61))
	checkAll(t, in(Readable), map[string]string{conversions: conversions, emptyPacks.String(): emptyPacks.String()})
}

// Each expansion copies its pattern for every element of a pack.
func TestNestedPackExpansionsStayMangled(t *testing.T) {
	nested := func(width, depth int, open, before, after string) string {
		packs := strings.Repeat("J"+strings.Repeat("i", width)+"E", depth)
		var parameters strings.Builder
		parameters.WriteString("T_")
		for i := range depth - 1 {
			fmt.Fprintf(&parameters, "T%d_", i)
		}
		var levels strings.Builder
		for i := range depth - 1 {
			fmt.Fprintf(&levels, "%sT%d_", open, i)
		}
		return "_Z1fI" + packs + "Ev" + before + levels.String() + open + parameters.String() + strings.Repeat("E", depth) + after
	}
	for _, name := range []string{
		nested(2, 40, "Dp1AI", "", ""),
		nested(2000, 3, "Dp1AI", "", ""),
		nested(8, 12, "spcl", "1AIX", "EE"),
		"_Z1fIJ" + strings.Repeat("i", 7000) + "EEv" + strings.Repeat("DpPT_", 1500),
	} {
		checkAll(t, in(Readable), map[string]string{name: name})
	}

	// This one is costly enough to be examined, and harmless. It is spelled as by c++filt.
	scope := strings.Repeat("n", 200)
	checkAll(t, in(Readable), map[string]string{
		"_ZN200" + scope + "8dispatchIJicEJlEEEvDpPT_DpRT0_DpS1_": "void " + scope + "::dispatch<int, char, long>(int*, char*, long&, int, char)",
	})
}

func FuzzFunction(f *testing.F) {
	for _, seed := range []string{
		"_ZNSo3putEc.cold@@V1", "_Z1fIiEN1eIXsr1tIT_EE1vEE1tERS1_", "_Z1fIJiiEEvDpT_", "_Z1fIJiiEJccEEvDp1AIT_Dp1AIT0_T_EEDpPT_DpRT_DpOT_DpT_1AIXspclT_EEE", doubling(5),
		"_RINvC1a1fNCNCB0_00NtB2_1TRBg_Ahj4_E", "_ZN1a9_$LT$$C$b17hc6515c342b552c40E", "*N12_GLOBAL__N_11AE",
		"void (*A<(1)<(2)>::operator< <int>(int) const::{lambda(int)#1}::f())(long)",
		"<a::B<T> as C>::f::<u8>", "main.(*R[int]).f", "f()::'lambda0'<T>(T)::operator int",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		for _, style := range []Style{Readable, Verbose, Short} {
			if n := max(len(Function(name, style)), len(Type(name, style))); n > maxLength {
				t.Errorf("style %d gave %d bytes", style, n)
			}
		}
		if base := WithoutClone(name); !strings.HasPrefix(name, base) {
			t.Errorf("WithoutClone gave %q, which is no prefix", base)
		}
	})
}
