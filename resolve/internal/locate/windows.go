package locate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
)

// isWindowsSystem knows Windows' own modules, Wine's, and the compilers' runtimes.
func isWindowsSystem(name string) bool {
	if logpath.IsWindows(name) {
		path := strings.ToLower(logpath.FromRoot(name))
		isTemporary := strings.HasPrefix(path, "/windows/temp/") || strings.HasPrefix(path, "/windows/systemtemp/")
		if strings.HasPrefix(path, "/windows/") && !isTemporary || strings.HasPrefix(path, "/systemroot/") {
			return true
		}
	}
	base := logpath.Base(name)
	hasExtension := logpath.ModuleExtension(base) != ""
	if !hasExtension && base != name {
		return false
	}
	module := logpath.Module(base)
	switch module {
	case "ntdll", "kernel32", "kernelbase", "ucrtbase", "ucrtbased", "msvcrt", "msvcp_win", "user32", "win32u", "gdi32", "gdi32full",
		"advapi32", "sechost", "rpcrt4", "combase", "ole32", "oleaut32", "shell32", "shcore", "comctl32", "ws2_32", "mswsock",
		"bcryptprimitives", "dbghelp", "wow64", "wow64cpu", "wow64win", "ntoskrnl", "libstdc___6", "libwinpthread_1":
		return true
	}
	return slices.ContainsFunc([]string{"vcruntime1", "msvcp1", "msvcr1", "concrt1", "vcomp1", "api_ms_win_", "clang_rt_", "libgcc_s_seh", "libgcc_s_dw2"},
		func(prefix string) bool { return strings.HasPrefix(module, prefix) })
}

// mayBeAnotherSystems is for a folder with the builds of several systems, where a
// bare "shop" is shop.exe to WinDbg and shop to Linux.
func (n Name) mayBeAnotherSystems(file *image.File) bool {
	isWindows := func(name string) bool { return logpath.IsWindows(name) || logpath.ModuleExtension(name) != "" }
	if file.WindowsModule {
		return !n.OnWindows && !isWindows(n.Object) && !isWindows(n.Mapped)
	}
	return n.OnWindows
}

func isPDB(name string) bool { return logpath.ModuleExtension(container.ObjectName(name)) == ".pdb" }

// isWindowsLibrary is for a name with its extension.
func isWindowsLibrary(name string) bool {
	return !slices.Contains([]string{"", ".exe", ".scr", ".efi", ".pdb"}, logpath.ModuleExtension(container.ObjectName(name)))
}

// besideProgram looks for a module where Windows' loader would: in the folder of
// the program, and then the working one.
func (s *Search) besideProgram() (found []Candidate) {
	var folders []string
	for _, path := range s.finder.options.Given {
		if logpath.ModuleExtension(path) == ".exe" && !slices.Contains(folders, filepath.Dir(path)) {
			folders = append(folders, filepath.Dir(path))
		}
	}
	for _, folder := range append(folders, ".") {
		for _, path := range s.finder.modulesIn(folder) {
			i := slices.IndexFunc(s.spellings, func(sp spelling) bool { return logpath.SameModule(sp.path, path) })
			if i >= 0 {
				found = append(found, s.candidate(container.File(path), s.spellings[i]))
			}
		}
	}
	return found
}

// modulesIn lists Windows' programs and libraries in a folder, once for each batch.
func (f *Finder) modulesIn(folder string) []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	paths, known := f.modules[folder]
	if known {
		return paths
	}
	entries, _ := os.ReadDir(folder) // what cannot be read is left out
	for _, entry := range entries {
		if name := entry.Name(); logpath.ModuleExtension(name) != "" && !isPDB(name) {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	f.modules[folder] = paths
	return paths
}
