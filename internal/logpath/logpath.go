// Package logpath reads paths that a log or an object file holds. They are paths
// of the machine that ran or built the program, so the host's rules do not apply.
//
// A path is Windows' if it starts with a drive (C:\ or C:/) or a share
// (\\server). In any other, a backslash is part of a name, as it is in systemd's
// escapes, and the answers are those of package path.
package logpath

import (
	"path"
	"strings"
)

const driveLength = len(`C:\`)

func hasDrive(name string) bool {
	if len(name) < driveLength {
		return false
	}
	letter := name[0] | 0x20
	return name[1] == ':' && (name[2] == '\\' || name[2] == '/') && 'a' <= letter && letter <= 'z'
}

func isWindows(name string) bool { return hasDrive(name) || strings.HasPrefix(name, `\\`) }

// IsAbs reports whether name starts at a root, a drive or a share.
func IsAbs(name string) bool { return path.IsAbs(name) || isWindows(name) }

// Base returns the last element of name, as [path.Base] does.
func Base(name string) string {
	if isWindows(name) {
		name = strings.ReplaceAll(name, `\`, "/")
	}
	return path.Base(name)
}

// Split cuts name after its last separator, as [path.Split] does.
func Split(name string) (folder, file string) {
	if !isWindows(name) {
		return path.Split(name)
	}
	end := strings.LastIndexAny(name, `\/`) + 1
	return name[:end], name[end:]
}
