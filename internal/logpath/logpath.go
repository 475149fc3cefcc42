// Package logpath reads paths that a log or an object file holds. They are paths
// of the machine that ran or built the program, so the host's rules do not apply.
//
// A path is Windows' if it starts with a drive (C:\ or C:/) or a backslash, or is
// like bin\shop.exe. In any other, a backslash is part of a name, as it is in
// systemd's escapes, and the answers are those of package path.
package logpath

import (
	"path"
	"strings"
)

// IsAbs reports whether name starts at a root, a drive or a share.
func IsAbs(name string) bool { return path.IsAbs(Slashed(name)) || hasDrive(name) }

// Base returns the last element of name, as [path.Base] does.
func Base(name string) string { return path.Base(Slashed(name)) }

// Split cuts name after its last separator, as [path.Split] does.
func Split(name string) (folder, file string) {
	end := strings.LastIndexByte(Slashed(name), '/') + 1
	return name[:end], name[end:]
}
