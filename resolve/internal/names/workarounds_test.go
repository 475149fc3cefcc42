package names

import (
	"testing"

	"github.com/ianlancetaylor/demangle"
)

// The names that take the library exponential time cannot be tried on it, and
// have tests of their own.
func TestLibraryStillNeedsItsWorkarounds(t *testing.T) {
	for _, test := range []struct {
		workaround, name string
		style            Style
		want             string
	}{
		{"panics", "_ZZ1fvENcvUlT_E_clIiEEDaS_", Readable, "_ZZ1fvENcvUlT_E_clIiEEDaS_"},
		{"Clang's dependent scopes", "_Z1fIiEN1eIXsr1tIT_EE1vEE1tERS1_", Verbose, "e<t<int>::v>::t f<int>(int&)"},
		{"GCC's dependent scopes", "_Z1fIiEN1eIXsr1tIT_E1vEE1tERS2_", Verbose, "e<t<int>::v>::t f<int>(int&)"},
		{"closing brackets", "_Z1f1AI1BIiEJEE", Verbose, "f(A<B<int>>)"},
		{"nested Rust closures", "_RNCNCNvC3app4main00", Readable, "app::main::{closure#0}::{closure#0}"},
		{"legacy Rust underscores", "_ZN3std7__start17hc6515c342b552c40E", Readable, "std::__start"},
		{"legacy Rust escapes", "_ZN3app13gr$uf6$$udf$e17hc6515c342b552c40E", Readable, "app::größe"},
	} {
		t.Run(test.workaround, func(t *testing.T) {
			if got := Function(test.name, test.style); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if unaided(test.name, test.style) == test.want {
				t.Error("the library now needs no help with this name")
			}
		})
	}
}

// unaided returns the library's own spelling, or "" if it panics.
func unaided(name string, style Style) string {
	defer ignorePanic()
	return demangle.Filter(name, style.options()...)
}
