package msvc

import (
	"cmp"
	"os"
	"strings"
	"testing"
)

// referenceNames reads a table that testdata/make.sh wrote. BTFILT_UNDNAME names another.
func referenceNames(tb testing.TB) map[string]string {
	tb.Helper()
	table, err := os.ReadFile(cmp.Or(os.Getenv("BTFILT_UNDNAME"), "testdata/names.tsv"))
	if err != nil {
		tb.Fatal(err)
	}
	names := map[string]string{}
	for line := range strings.Lines(string(table)) {
		symbol, text, _ := strings.Cut(strings.TrimSpace(line), "\t")
		names[symbol] = text
	}
	return names
}

func TestFullStyleIsLLVMs(t *testing.T) {
	// LLVM runs a name that ends in an underscore into the next word.
	withoutBlanks := strings.NewReplacer("_ ", "_")
	for symbol, want := range referenceNames(t) {
		got, _ := Demangle(symbol, Full)
		if withoutBlanks.Replace(got) != withoutBlanks.Replace(want) {
			t.Errorf("%s\n got %s\nwant %s", symbol, got, want)
		}
	}
}

func TestPlainStyle(t *testing.T) {
	for symbol, want := range map[string]string{
		"?ring_up@Till@shop@@QEAAXAEBUPlan@2@H@Z":      "shop::Till::ring_up(shop::Plan const&, int)",
		"??1?$Box@U?$Box@H$01@shop@@$00@shop@@QEAA@XZ": "shop::Box<shop::Box<int, 2>, 1>::~Box()",
		"??BTill@shop@@QEBAPEBDXZ":                     "shop::Till::operator char const*() const",
		"?close@Till@shop@@W7EAAXXZ":                   "non-virtual thunk to shop::Till::close()",
		"?hidden@?A0x1234abcd@shop@@YAHP6AX_J@Z@Z":     "shop::(anonymous namespace)::hidden(void (*)(long long))",
		"??R<lambda_1>@?0??use@shop@@YAXXZ@QEBA@H@Z":   "shop::use()::<lambda_1>::operator()(int) const",
		// From clang, for int hidden(Plan *). llvm-undname misreads it.
		"?hidden@?A0xCC7E0F79@shop@@YAHPEAUPlan@1@@Z": "shop::(anonymous namespace)::hidden(shop::Plan*)",
		"?label@Till@shop@@0QEBDEB":                   "shop::Till::label",
	} {
		if got, _ := Demangle(symbol, Plain); got != want {
			t.Errorf("%s\n got %s\nwant %s", symbol, got, want)
		}
	}
}

func TestRefusals(t *testing.T) {
	// Each template holds the one before it twice.
	doubling := "H"
	for range 40 {
		doubling = "U?$a@" + doubling + "U1@@@"
	}
	for what, symbol := range map[string]string{
		"nothing":           "",
		"no name":           "??",
		"cut short":         "?f@@YAXH",
		"text after":        "?f@@YAXH@Zx",
		"false reference":   "?f@@YAX3@Z",
		"a lone destructor": "??1@QEAA@XZ",
		"too long":          "?" + strings.Repeat("f", maxInput) + "@@YAXXZ",
		"too deep":          "?f@@YAX" + strings.Repeat("PEA", maxDepth) + "H@Z",
		"too much text":     "?f@@YAX" + doubling + "@Z",
	} {
		if text, ok := Demangle(symbol, Full); ok {
			t.Errorf("%s gave %.80q", what, text)
		}
	}
}

func FuzzDemangle(f *testing.F) {
	for symbol := range referenceNames(f) {
		f.Add(symbol)
	}
	f.Fuzz(func(t *testing.T, symbol string) {
		for _, style := range []Style{Plain, Full} {
			text, ok := Demangle(symbol, style)
			if ok == (text == "") || len(text) > 2*maxText {
				t.Errorf("ok is %v, with %d bytes", ok, len(text))
			}
		}
	})
}
