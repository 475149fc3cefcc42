package container

import (
	"os"
	"path/filepath"
	"strings"
)

// A bundle is a folder that Apple's tools treat as one file: shop.dSYM, or Shop.app.

// dwarfFolder is where a dSYM keeps its debug files.
const dwarfFolder = "Contents/Resources/DWARF"

// InDSYM returns the paths of the debug files in a dSYM on this machine.
func InDSYM(bundle string) []string { return filesIn(filepath.Join(bundle, dwarfFolder)) }

// InBundle returns the paths of the objects that a bundle stands for, or nil if it is none.
func InBundle(bundle string) []string {
	if files := InDSYM(bundle); files != nil {
		return files
	}
	if files := filesIn(filepath.Join(bundle, "Contents/MacOS")); files != nil {
		return files
	}
	// iOS has Shop.app/Shop, and either system Cart.framework/Cart.
	name := filepath.Base(bundle)
	if !IsCodeBundle(name) {
		return nil
	}
	program := filepath.Join(bundle, strings.TrimSuffix(name, filepath.Ext(name)))
	if _, err := os.Stat(program); err != nil {
		return nil
	}
	return []string{program}
}

// IsCodeBundle reports whether a folder is named like a bundle that holds a program or library.
func IsCodeBundle(name string) bool {
	switch filepath.Ext(name) {
	case ".app", ".appex", ".framework", ".bundle", ".plugin", ".xpc", ".xctest", ".kext", ".systemextension", ".component", ".vst3":
		return true
	}
	return false
}

func filesIn(folder string) (paths []string) {
	const maxFiles = 256
	// Opening a FIFO to list it would block.
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(folder) // what cannot be read is left out
	for _, entry := range entries {
		// Finder leaves .DS_Store, and its archives ._shop.
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && len(paths) < maxFiles {
			paths = append(paths, filepath.Join(folder, entry.Name()))
		}
	}
	return paths
}
