package names

import "testing"

func TestMicrosoftsStyles(t *testing.T) {
	const symbol = "?ring_up@Till@shop@@QEAAXAEBUPlan@@H@Z"
	for style, want := range map[Style]string{
		Mangled:  symbol,
		Readable: "shop::Till::ring_up(Plan const&, int)",
		Verbose:  "public: void __cdecl shop::Till::ring_up(struct Plan const &, int)",
		Short:    "shop::Till::ring_up",
	} {
		if got := Function(symbol, style); got != want {
			t.Errorf("style %d: %q, want %q", style, got, want)
		}
		for _, unread := range []string{"??", "?ring_up@Till@@QE", "??@0123456789abcdef0123456789abcdef@"} {
			if got := Function(unread, style); got != unread {
				t.Errorf("style %d: %q became %q", style, unread, got)
			}
		}
	}
}

func TestShortOfMicrosoftsSpellings(t *testing.T) {
	for want, spellings := range map[string][]string{
		"shop::(anonymous namespace)::hidden": {
			"_ZN4shop12_GLOBAL__N_16hiddenEv", "?hidden@?A0x1234abcd@shop@@YAHXZ", "shop::?A0x1234abcd::hidden",
			"shop::`anonymous-namespace'::hidden", "int __cdecl shop::`anonymous namespace'::hidden(void)",
		},
		"shop::use::{lambda#1}::operator()": {
			"_ZZN4shop3useEvENKUliE_clEi", "??R<lambda_1>@?0??use@shop@@YAXXZ@QEBA@H@Z", "shop::use::__l2::<lambda_1>::operator()",
			"`shop::use'::`2'::<lambda_9f86d081884c7d659a2feaa0c55ad015>::operator()",
			"public: <auto> __cdecl `void __cdecl shop::use(void)'::`1'::<lambda_1>::operator()(int) const",
		},
		"shop::Box::~Box":                          {"??1?$Box@H$00@shop@@QEAA@XZ", "shop::Box<int,1>::~Box<int,1>"},
		"shop::operator<":                          {"??$?MH@shop@@YA_NH@Z"},
		"shop::Till::{scalar deleting destructor}": {"??_GTill@shop@@UEAAPEAXI@Z", "shop::Till::`scalar deleting destructor'"},
		"{dynamic initializer for till}":           {"??__Etill@@YAXXZ", "`dynamic initializer for 'till''"},
	} {
		for _, name := range spellings {
			if got := Function(name, Short); got != want {
				t.Errorf("%s: %q, want %q", name, got, want)
			}
		}
	}
}
