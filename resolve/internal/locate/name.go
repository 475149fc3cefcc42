package locate

import (
	"path"
	"slices"
	"strings"

	"btfilt/internal/logpath"
)

// A Name is how a log refers to an object.
type Name struct {
	// Object and Lead are as in a parsed frame.
	Object, Lead string
	// Mapped is the path that a memory map gives for the same object.
	Mapped  string
	BuildID string
	// Machine chooses a slice of a fat file, if the log names one.
	Machine string
	// APKOffset is where the library lies in the APK that Object names, and ABI the log's word for its machine.
	APKOffset uint32
	ABI       string
	// OnWindows is set if the log is known to be from there.
	OnWindows bool
	// InModule is set for WebAssembly, whose Object may be a URL or empty.
	InModule bool
	// InKernel is set for vmlinux and its modules. Release is theirs, if the log says.
	InKernel bool
	Release  string
}

// A spelling is one reading of a Name.
type spelling struct {
	logged string // the text that is taken to be the name
	path   string
	guess  bool // it may be any word of a process title
}

// spellings returns the likeliest readings first.
func (n Name) spellings() (all []spelling) {
	const maxWords, maxSpellings = 8, 32
	add := func(logged, file string, guess bool) {
		file = strings.TrimSuffix(file, " (deleted)")
		if _, member, packed := strings.Cut(file, "!"); packed { // a library in an APK
			file = strings.TrimPrefix(member, "/")
		}
		if isUsable(file) && len(all) < maxSpellings && !slices.ContainsFunc(all, func(s spelling) bool { return s.path == file }) {
			all = append(all, spelling{logged, file, guess})
		}
	}
	whole := n.Lead + n.Object
	if n.Object == "" {
		add(n.Mapped, n.Mapped, false)
		return all
	}
	add(n.Object, n.Mapped, false)

	// The name can start at any word of the lead. With a slash before a blank,
	// the longer reading is the likelier.
	var starts []int
	for i := len(n.Lead); i >= 0 && len(starts) < maxWords; i-- {
		if i < len(whole) && !isBlank(whole[i]) && (i == 0 || isBlank(whole[i-1])) {
			starts = append(starts, i)
		}
	}
	for _, i := range starts {
		if first, _, _ := strings.Cut(whole[i:], " "); strings.Contains(first, "/") || logpath.IsAbs(first) {
			add(whole[i:], whole[i:], false)
		}
	}
	for _, i := range starts {
		add(whole[i:], whole[i:], false)
	}
	// It can also be stuck to a prefix, which a drive is not.
	for i := range len(n.Object) {
		if strings.IndexByte(`="':|]>`, n.Object[i]) >= 0 && !strings.HasPrefix(n.Object[i:], `:\`) {
			add(n.Object[i+1:], n.Object[i+1:], false)
		}
	}
	// A process title starts with the program's name.
	for _, i := range starts {
		first, _, _ := strings.Cut(whole[i:], " ")
		add(whole[i:], strings.TrimSuffix(first, ":"), true)
	}
	return all
}

func isBlank(b byte) bool { return b == ' ' || b == '\t' }

// isUsable is false for what is no path, and for paths such as /proc/self/exe,
// which would mean this program and not the one that logged them.
func isUsable(file string) bool {
	const maxLength = 4096
	return file != "" && len(file) <= maxLength && file[0] != '[' &&
		!slices.ContainsFunc([]string{"/proc/self/", "/proc/thread-self/", "/dev/fd/"}, func(own string) bool {
			return strings.HasPrefix(path.Clean(file), own)
		})
}

// IsLibrary reports whether a name is that of a shared library or a module
// of the system, and so not of the main program.
func IsLibrary(name string) bool {
	base := logpath.Base(strings.TrimSuffix(name, " (deleted)"))
	return strings.HasSuffix(base, ".so") || strings.Contains(base, ".so.") || strings.HasPrefix(base, "[") ||
		isWindowsLibrary(base) || logpath.ModuleExtension(base) == "" && isWindowsSystem(name) ||
		strings.HasSuffix(base, ".dylib") || strings.Contains(name, ".framework/") || IsApples(name)
}

// IsSystem reports whether an object belongs to the operating system or a
// toolchain, whose debug info people seldom have or need.
func IsSystem(name string) bool {
	if isWindowsSystem(name) || IsApples(name) {
		return true
	}
	folder, base := logpath.Split(name)
	library, _, _ := strings.Cut(base, ".so")
	switch library {
	case "libc", "libm", "libdl", "librt", "libpthread", "libstdc++", "libc++", "libc++abi", "libgcc_s",
		"libasan", "libtsan", "liblsan", "libubsan", "libhwasan", "linux-vdso", "linux-gate":
		return library != base
	}
	for _, prefix := range [...]string{"ld-linux", "ld-musl", "libc-2.", "libclang_rt.", "vgpreload_", "[vdso]", "[vsyscall]", "[kernel."} {
		if strings.HasPrefix(base, prefix) {
			return true
		}
	}
	for _, prefix := range [...]string{"/system/", "/apex/", "/usr/lib/jvm/", "/usr/lib/gcc/"} {
		if strings.HasPrefix(folder, prefix) {
			return true
		}
	}
	top, below, _ := strings.Cut(strings.Trim(strings.TrimPrefix(folder, "/usr"), "/"), "/")
	return path.IsAbs(name) && (top == "lib" || top == "lib32" || top == "lib64") && (below == "" || strings.Contains(below, "-linux-"))
}
