package container

import (
	"path"
	"strings"

	"btfilt/resolve/internal/archive"
)

// A Kind is a sort of file that is looked for whatever its name. It is also a key
// of an index, and one that no name has.
type Kind string

// The kinds.
const (
	DSYM   Kind = "/dSYM" // a debug file in such a bundle
	Module Kind = "/wasm"
	// Plain files have no extension. Only folders yield them: packages would have to unpack them all.
	Plain          Kind = "/plain"
	AndroidLibrary Kind = "/Android"
	anyPackage     Kind = "/package"
)

// keysOf returns the keys that a file is indexed under.
func keysOf(name string) []string {
	keys := []string{indexKey(name)}
	switch {
	case strings.HasSuffix(path.Dir(name), dwarfFolder):
		return append(keys, string(DSYM))
	case strings.HasSuffix(ObjectName(name), ".wasm"):
		return append(keys, string(Module))
	case strings.HasSuffix(ObjectName(name), ".so") && IsABI(path.Base(path.Dir(name))):
		return append(keys, string(AndroidLibrary))
	case archive.IsNamed(name):
		return append(keys, string(anyPackage))
	}
	return keys
}
