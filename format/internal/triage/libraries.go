package triage

import (
	"strings"

	"btfilt/internal/logpath"
)

// This file knows libraries by their base names. The folder would not do: a
// team's own library can be in /usr/lib, and GLib in a home folder.

// unversioned returns an object's base name as it is in every release: libcart.so
// for libcart.so.1.2, libcart-1.2.so and base.apk!libcart.so.
func unversioned(object string) string {
	stem, extension := splitLibrary(object)
	return stem + extension
}

func splitLibrary(object string) (stem, extension string) {
	if object == "" {
		return "", ""
	}
	base := logpath.Base(object[strings.LastIndexByte(object, '!')+1:])
	for _, extension := range [...]string{".so", ".dylib", ".dll", ".DLL"} {
		at := strings.LastIndex(base, extension)
		if at > 0 && (at+len(extension) == len(base) || base[at+len(extension)] == '.') {
			return withoutVersion(base[:at]), strings.ToLower(extension)
		}
	}
	return base, ""
}

// withoutVersion cuts libcart-1.2, libcart.1 and _cart.cpython-311-x86_64-linux-gnu short.
func withoutVersion(stem string) string {
	stem, _, _ = strings.Cut(stem, ".cpython-")
	for i := 1; i < len(stem); i++ {
		if (stem[i] == '-' || stem[i] == '.') && isVersion(stem[i+1:]) {
			return stem[:i]
		}
	}
	return stem
}

// isVersion includes the hash that a Python wheel adds to the libraries in it.
func isVersion(text string) bool {
	const hashLength = 8
	first, _, _ := strings.Cut(text, ".")
	return first != "" && (strings.Trim(text, digits+".-") == "" || len(first) == hashLength && strings.Trim(first, digits+"abcdef") == "")
}

func roleOfObject(object string) role {
	stem, extension := splitLibrary(object)
	stem = strings.ToLower(stem)
	switch {
	case stem == "":
		return users
	case isInApplesSystem(object), extension == "" && isApplesProgram(stem):
		return platform
	case isWindowsCRuntime(stem): // debuggers leave the extension out
		return cRuntime
	case isWindowsPlatform(stem, extension):
		return platform
	case extension == "":
		return roleOfProgram(stem)
	case isCRuntime(stem):
		return cRuntime
	case stem == "libcmocka" || stem == "libcheck" || stem == "libcppunit":
		return testLibrary
	case hasAnyPrefix(stem, "libgtest", "libgmock", "libcatch2", "libboost_unit_test_framework", "libboost_stacktrace", "libglog", "libabsl_"):
		return machinery
	case isPlatformLibrary(stem):
		return platform
	}
	return users
}

// roleOfProgram is for an object that is not named like a shared library.
func roleOfProgram(name string) role {
	const (
		loaders vocabulary = " linker linker64 dyld dyld_sim [vdso] [vsyscall] "
		hosts   vocabulary = " python java app_process dalvikvm "
	)
	isPython := strings.HasPrefix(name, "python3") && strings.Trim(name[len("python"):], digits+".dmt") == ""
	switch {
	case loaders.has(name):
		return cRuntime
	case isPython, hosts.has(strings.TrimRight(name, digits)), strings.HasPrefix(name, "boot") && hasAnySuffix(name, ".oat", ".vdex", ".art"):
		return platform
	}
	return users
}

func isCRuntime(stem string) bool {
	const (
		libc       vocabulary = " libc libm libdl librt libpthread libresolv libutil ld linux-vdso linux-vdso64 linux-gate libdyld libsystem.b libsigchain "
		compilers  vocabulary = " libstdc++ libc++ libc++_shared libc++abi libgcc_s libunwind libatomic libgomp libomp libgfortran libswiftcore "
		allocators vocabulary = " libasan libtsan liblsan libubsan libhwasan libjemalloc libtcmalloc libtcmalloc_minimal libmimalloc "
	)
	return (libc + compilers + allocators).has(stem) ||
		hasAnyPrefix(stem, "ld-linux", "ld-musl", "libc.musl", "libclang_rt.", "vgpreload_", "libsystem_")
}

func isPlatformLibrary(stem string) bool {
	const (
		desktop vocabulary = " libglib libgobject libgio libgmodule libgthread libgtk libgdk libgtk-x11 libgdk-x11 libcairo libpango libx11 libxcb" +
			" libwayland-client libgl libegl libglx libgldispatch libvulkan libdbus libsystemd libudev libobjc libobjc.a libdispatch libxpc "
		general vocabulary = " libssl libcrypto libgnutls libcurl libz zlib1 libzstd liblzma libbz2 liblz4 libsqlite3 libxml2 libexpat" +
			" libpcre libpcre2 libuv libevent libevent_core libffi "
		runtimes vocabulary = " _ctypes _cffi_backend libjvm libjava libjli jvm "
		android  vocabulary = " libart libartbase libandroid libandroid_runtime libbinder libcutils libhwui libgui libnativehelper" +
			" libnativeloader libopenjdk libopenjdkjvm libglesv2 "
	)
	return (desktop + general + runtimes + android).has(stem) ||
		hasAnyPrefix(stem, "libqt5", "libqt6", "libqtcore", "libqtgui", "qt5", "qt6", "libpython2", "libpython3", "python3", "libicu", "libswift")
}

// isPlatformFunction is for gdb and the sanitizers, which name no object where they know the source.
func isPlatformFunction(name, file string) bool {
	return hasAnyPrefix(name, "g_main_", "g_signal_emit", "g_closure_invoke", "g_cclosure_marshal_", "ffi_call",
		"_PyEval_", "PyEval_", "_PyObject_", "PyObject_", "art::", "art_quick_", "android::",
		"QObject::", "QMetaObject::", "QMetaMethod", "QCoreApplication", "QEventLoop::", "QtPrivate::") ||
		hasAnySuffix(name, "::qt_static_metacall", "::qt_metacall") || isApplesFunction(name) ||
		containsAny(file, "../glib/g", "../gobject/g", "../gio/g", "/qtbase/src/", "/src/corelib/kernel/q", "/QtCore/q")
}
