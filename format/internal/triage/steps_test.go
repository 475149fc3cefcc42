package triage

import (
	"slices"
	"strings"
	"testing"

	"btfilt/parse"
	"btfilt/resolve"
)

// frames is like stack, but a call can also be "object!function", or "object!" if it has no name.
func frames(calls ...string) (all []resolve.Frame) {
	for _, call := range calls {
		at := strings.LastIndexByte(call, '!')
		f := nameless("", 0x7f0000001123)
		if function := call[at+1:]; function != "" {
			f = stack(function)[0]
		}
		f.Object = call[:max(at, 0)]
		all = append(all, f)
	}
	return all
}

// signCalls takes calls that are joined as in a signature.
func signCalls(logged parse.Trace, test, calls string) signing {
	return NewSigner(nil).sign(traceOf(logged, frames(strings.Split(calls, " < ")...)...), test)
}

// checkSignatures takes the calls of each stack, and what its signature has after the kind.
func checkSignatures(t *testing.T, logged parse.Trace, cases [][2]string) {
	t.Helper()
	for _, c := range cases {
		assertEqual(t, c[0], signCalls(logged, "", c[0]).signature, logged.Crash+": "+c[1])
	}
}

func TestLibrariesGoByBaseName(t *testing.T) {
	checkSignatures(t, parse.Trace{Crash: "SIGABRT"}, [][2]string{
		{"/usr/lib/libcart.so.1!add < shop!main", "add < main"},
		{"/usr/lib/libcart.so.1.2.3!", "libcart.so+0x...123"},
		{"/opt/libcart-1.2.so!", "libcart.so+0x...123"},
		{"/data/base.apk!libcart.so!", "libcart.so+0x...123"},
		{"libcart.2.dylib!", "libcart.dylib+0x...123"},
		{"_cart.cpython-311-x86_64-linux-gnu.so!", "_cart.so+0x...123"},
		{"libcart-net.so!", "libcart-net.so+0x...123"},
		{"/home/ann/libglib-2.0.so.0!g_hash_table_lookup < add", "add"},
		{"/home/ann/libglib-2.0.so.0! < add", "add"},
		{"g_hash_table_lookup@../../../glib/ghash.c:1 < add", "add"},
		{"add < libffi-1a2b3c4d.so.8! < /opt/bin/python3.12! < libQt6Core.so.6! < ring", "add < ring"},
		{"libc-2.31.so!qsort < libzip.so!unzip < libz.so.1!inflate < add", "unzip < add"},
		{`C:\Windows\KERNELBASE.dll!RaiseException < add`, "add"},
		{"libc.so.6!abort < libz.so.1!inflate < libc.so.6!", "inflate"},
		{"libc.so.6!abort < libssl.so.3! < libc.so.6!", "libssl.so+0x...123"},
		{"! < g_main_loop_run", "0x...123 < g_main_loop_run"},
		{"libc.so.6!qsort < libc.so.6!", "qsort"},
	})
}

func TestSystemFolderOnlyDims(t *testing.T) {
	all := frames("/usr/lib/libcart.so!add", "shop!main")
	all[0].System = true
	signed := NewSigner(nil).sign(traceOf(parse.Trace{}, all...), "")
	assertEqual(t, "signature", signed.signature, "SIGSEGV: add < main")
	assertEqual(t, "the first own step", slices.IndexFunc(signed.steps, isOwn), 1)
}

func TestOnlyStoredFramesCount(t *testing.T) {
	all := slices.Concat(slices.Repeat(stack("memcpy"), 511), stack("a", "b", "abort", "c"))
	signed := NewSigner(nil).sign(traceOf(parse.Trace{}, all...), "")
	assertEqual(t, "signature", signed.signature, "SIGSEGV: a")
}

func TestPythonStacks(t *testing.T) {
	checkSignatures(t, parse.Trace{Crash: "SIGSEGV", Dialect: "python"}, [][2]string{
		{"string_at@/usr/lib/python3.11/ctypes/__init__.py:1 < peek@shop.py:1 < <module>@/src/shop.py:9", "peek < shop.py:<module>"},
		{"dot@/usr/lib/python3.11/site-packages/grid/core.py:1 < _run_code@<frozen runpy>:88", "dot"},
		{"python!_Py_DumpStack < python! < libc.so.6! < libcart.so!add < libffi.so.8!ffi_call < python!", "add"},
	})
}

func TestGoGlue(t *testing.T) {
	checkSignatures(t, parse.Trace{Crash: "SIGSEGV", Dialect: "go"}, [][2]string{
		{"! < shop._Cfunc_add < shop.Add", "add < shop.Add"},
		{"add < _cgo_1a2b_Cfunc_add < shop._Cfunc_add < shop.Add", "add < shop.Add"},
		{"shop._Cfunc_free < shop.Drop", "shop.Drop"},
		{"shop.Add < shop.Run.gowrap2", "shop.Add"},
	})
}
