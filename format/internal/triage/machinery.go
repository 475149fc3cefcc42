package triage

import (
	"path"
	"slices"
	"strings"

	"btfilt/internal/logpath"
)

func hasFolder(file string) bool {
	folder, _ := logpath.Split(file)
	return folder != ""
}

// isFailing recognises the functions through which a program gives up. Whatever
// they go on to call, a user's handler included, is not where it went wrong.
func isFailing(name string) bool {
	switch name {
	case "abort", "__GI_abort", "__assert_fail", "__GI___assert_fail", "__stack_chk_fail", "__cxa_throw", "__cxxabiv1::__cxa_throw",
		"__assert_rtn", "objc_exception_throw",
		"std::terminate", "core::panicking::panic_fmt", "runtime.gopanic", "runtime.sigpanic":
		return true
	}
	return isFatalReporter(name) || isWindowsFailing(name)
}

// IsStartUp recognises what runs before the first function of a program, thread or fuzz target.
func IsStartUp(name string) bool {
	switch name {
	case "_start", "start_thread", "clone", "clone3", "__clone", "__clone3", "runtime.goexit", "runtime.main",
		"fuzzer::Fuzzer::ExecuteCallback":
		return true
	}
	return hasAnyPrefix(name, "__libc_start_", "std::rt::lang_start") || isWindowsStartUp(name)
}

// isMachinery recognises, by its short name and its source, a function that
// reports, allocates or copies on behalf of the code that went wrong.
func isMachinery(name, file string, rust bool) bool {
	return isFailing(name) || IsStartUp(name) || isLibc(name) || isToolchainFile(file) || isWindowsRuntime(name, file) ||
		isRuntime(name) && !isSpecialization(name, file) || isInlinedLibrary(name, file) ||
		isReporter(name) || isFramework(name, file) ||
		rust && isRustLibrary(name) || isGoLibrary(name, file) || isGoGlue(name) || isPythonLibrary(file)
}

func isLibc(name string) bool {
	for _, prefix := range [...]string{"tc_", "je_", "mi_"} { // other allocators
		name = strings.TrimPrefix(name, prefix)
	}
	switch strings.TrimSuffix(strings.TrimLeft(name, "_"), "_chk") {
	case "raise", "gsignal", "kill", "killpg", "tgkill", "pthread_kill", "pthread_kill_implementation", "pthread_kill_internal", "exit", "Exit",
		"assert_fail_base", "assert_rtn", "libc_message", "fortify_fail", "chk_fail", "restore_rt", "backtrace", "sigaction",
		"run_exit_handlers":
		return true
	case "malloc", "calloc", "realloc", "reallocarray", "free", "cfree", "memalign", "posix_memalign", "aligned_alloc", "valloc",
		"int_malloc", "int_free", "int_realloc", "malloc_printerr", "malloc_consolidate":
		return true
	case "memcpy", "memmove", "memset", "memcmp", "memchr", "memrchr", "memmem", "mempcpy", "bcmp", "bzero",
		"strlen", "strnlen", "strcpy", "strncpy", "stpcpy", "strcat", "strncat", "strcmp", "strncmp", "strcasecmp", "strncasecmp",
		"strchr", "strrchr", "strstr", "strdup", "strndup", "strtol", "atoi", "wcslen", "wcscpy", "wmemcpy",
		"printf", "fprintf", "sprintf", "snprintf", "vprintf", "vfprintf", "vsprintf", "vsnprintf", "printf_common", "puts", "fwrite", "fread":
		return true
	}
	return hasAnyPrefix(name, "__GI_", "__libc_", "__mem", "__str", // such as __memmove_avx_unaligned_erms
		"pthread_mutex_", "pthread_cond_", "pthread_rwlock_", "pthread_create", "pthread_join")
}

func isRuntime(name string) bool {
	switch name {
	case "operator new", "operator new[]", "operator delete", "operator delete[]", "asan_thread_start", "MemcmpInterceptorCommon",
		"rust_begin_unwind", "rust_panic", "dump_stack", "dump_stack_lvl", "__die", "__warn", "report_bug":
		return true
	}
	return hasAnyPrefix(name,
		"std::", "__gnu_cxx::", "__gnu_debug::", "__cxxabiv1::", "__cxa_", "__gxx_", "__clang_call_terminate", "_Unwind_",
		"__asan", "__lsan", "__msan", "__tsan", "__ubsan", "__hwasan", "__sanitizer", "__interceptor_", "___interceptor_", "fuzzer::", "__afl_",
		"__rust_", "__rustc::", "__rdl_", "core::panicking::", "libfuzzer_sys::", "tcmalloc::",
		"absl::", "llvm::sys::", "scudo::")
}

func isToolchainFile(file string) bool {
	file = withSlashes(file)
	for _, part := range [...]string{"/include/c++/", "-gnu/c++/", "compiler-rt/lib/", "libsanitizer/", "libstdc++-v3/", "libcxx/", "libcxxabi/",
		"/rustlib/src/", "sysdeps/", "nptl/"} {
		if strings.Contains(file, part) {
			return true
		}
	}
	return hasAnyPrefix(file, "/rustc/", "/rust/deps/", "library/core/", "library/std/", "library/alloc/") ||
		strings.HasPrefix(file, "/usr/include/") && strings.Contains(file, "/bits/")
}

// isSpecialization recognises a program's own std::hash or the like, by a kind
// of file that the library does not use.
func isSpecialization(name, file string) bool {
	return strings.HasPrefix(name, "std::") && hasFolder(file) &&
		slices.Contains([]string{".cc", ".cpp", ".cxx", ".hh", ".hpp"}, path.Ext(file))
}

// isInlinedLibrary is for valgrind, which gives inlined functions no scope and
// files no folder.
func isInlinedLibrary(name, file string) bool {
	if hasFolder(file) || strings.Contains(name, "::") {
		return false
	}
	switch file {
	case "array", "functional", "optional", "string_view", "tuple", "variant", "vector", "alloc_traits.h", "atomic_base.h", "basic_string.h",
		"char_traits.h", "new_allocator.h", "predefined_ops.h", "shared_ptr.h", "shared_ptr_base.h", "std_function.h", "std_mutex.h",
		"std_thread.h", "string_fortified.h", "unique_ptr.h", "unordered_map.h", "unordered_set.h":
		return true
	}
	return strings.HasPrefix(file, "stl_") || path.Ext(file) == ".tcc" || path.Ext(file) == ".h" && hasAnyPrefix(name, "__", "_M_", "_S_")
}

// isRustLibrary takes a trait's method for the library's only if the trait is,
// and the type is too or is built in.
func isRustLibrary(name string) bool {
	standard := func(path string) bool {
		return hasAnyPrefix(strings.TrimPrefix(path, "mut "), "core::", "alloc::", "std::", "test::", "panic_unwind::", "panic_abort::")
	}
	owner, trait, isMethod := strings.Cut(strings.TrimLeft(name, "<&*"), " as ")
	if !isMethod {
		return standard(owner)
	}
	return standard(trait) && (standard(owner) || !strings.Contains(owner, "::"))
}

// isGoLibrary goes by the folder, since a module can have any name.
func isGoLibrary(name, file string) bool {
	if !strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, ".s") {
		return false
	}
	folder, rest := path.Split(name)
	last, _, _ := strings.Cut(rest, ".")
	top, _, _ := strings.Cut(folder+last, "/")
	const standard = " archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt go hash" +
		" html image index internal io iter log maps math mime net os path plugin reflect regexp runtime slices sort strconv strings sync" +
		" syscall testing text time unicode unique vendor weak "
	return strings.Contains(file, "/src/runtime/") || strings.HasPrefix(file, "runtime/") ||
		strings.Contains(file, "/src/internal/runtime/") || strings.HasPrefix(file, "internal/runtime/") ||
		strings.Contains(standard, " "+top+" ") && (strings.Contains(file, "/src/"+top+"/") || strings.HasPrefix(file, top+"/"))
}

// isGoGlue recognises what the compiler and cgo put between a function and its caller.
func isGoGlue(name string) bool {
	numberless := strings.TrimRight(name, digits)
	return hasAnySuffix(numberless, ".gowrap", ".deferwrap") || name == "crosscall2" || hasAnyPrefix(name, "_cgo_", "_cgoexp_")
}

// cgoCallee returns the C function that one such as shop._Cfunc_add calls, or "".
// Go's stacks often lack the frames in C, and this is then all that names it.
func cgoCallee(name string) string {
	for _, mark := range [...]string{"._Cfunc_", "._C2func_"} {
		if _, callee, found := strings.Cut(name, mark); found {
			return callee
		}
	}
	return ""
}

// isPythonLibrary recognises a file of Python's standard library.
func isPythonLibrary(file string) bool {
	if !strings.HasSuffix(file, ".py") {
		return strings.HasPrefix(file, "<frozen ")
	}
	file = withSlashes(file)
	return containsAny(file, "/lib/python3.", "/lib64/python3.", "/Lib/") && !strings.Contains(file, "-packages/")
}
