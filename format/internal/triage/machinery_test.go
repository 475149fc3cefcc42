package triage

import "testing"

func TestMachinery(t *testing.T) {
	for _, c := range []struct {
		name, file string
		want       bool
	}{
		{"abort", "", true},
		{"abort_order", "", false},
		{"__libc_start_call_main", "", true},
		{"testing::internal::HandleExceptionsInMethodIfSupported", "", true},

		{"je_malloc", "", true},
		{"_int_free", "", true},
		{"__sprintf_chk", "", true},
		{"__memmove_avx_unaligned_erms", "", true},
		{"free_cart", "", false},

		{"operator new[]", "", true},
		{"operator+", "", false},
		{"__asan_report_load4", "", true},
		{"google::LogMessageFatal::~LogMessageFatal", "", true},
		{"google::protobuf::Message::Clear", "", false},

		{"helper", "/usr/include/c++/12/bits/stl_algo.h", true},
		{"helper", "/usr/include/x86_64-linux-gnu/bits/stdio2.h", true},
		{"helper", "../sysdeps/posix/raise.c", true},
		{"helper", "/src/shop/bits/helper.h", false},

		// A program's own specialization is told by its file.
		{"std::hash::operator()", "", true},
		{"std::hash::operator()", "/src/cart.cc", false},
		{"std::hash::operator()", `C:\src\cart.cc`, false},
		{"std::terminate", "eh_terminate.cc", true},
		{"std::__throw_length_error", "functexcept.cc", true},
		{"std::__throw_length_error", "/gcc/libstdc++-v3/src/functexcept.cc", true},

		// Valgrind gives inlined functions no scope, and files no folder.
		{"push_back", "stl_vector.h", true},
		{"reset", "unique_ptr.h", true},
		{"_M_grow", "other.h", true},
		{"grow", "other.h", false},
		{"reset", "/src/unique_ptr.h", false},
		{"shop::reset", "unique_ptr.h", false},

		{"sort.Slice", "/usr/local/go/src/sort/slice.go", true},
		{"net/http.HandlerFunc.ServeHTTP", "net/http/server.go", true},
		{"runtime.mapassign_fast64", "internal/runtime/maps/runtime_fast64.go", true},
		{"panic", "/usr/local/go/src/runtime/panic.go", true},
		{"sort.Orders", "/home/ann/shop/sort/orders.go", false},
		{"shop.Run", "/home/ann/src/shop/run.go", false},
		{"run", "/shop/src/runtime/run.cc", false},
	} {
		assertEqual(t, c.name+" in "+c.file, isMachinery(c.name, c.file, false), c.want)
	}
}

func TestRustMachinery(t *testing.T) {
	for name, want := range map[string]bool{
		"core::option::unwrap_failed":                           true,
		"<alloc::vec::Vec as core::ops::Index>::index":          true,
		"<&mut core::str::Chars as core::iter::Iterator>::next": true,
		"<usize as core::slice::SliceIndex>::index":             true,
		"<shop::Cart as core::ops::Drop>::drop":                 false,
		"<alloc::vec::Vec as shop::Priced>::price":              false,
		"shop::core::run":                                       false,
	} {
		assertEqual(t, name, isMachinery(name, "", true), want)
	}
}
