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

// IsWindows reports whether name is a path that only Windows would write.
func IsWindows(name string) bool {
	if hasDrive(name) || strings.HasPrefix(name, `\`) {
		return true
	}
	if strings.HasPrefix(name, "/") || !strings.Contains(name, `\`) {
		return false
	}
	return strings.Contains(name[strings.LastIndexByte(name, '\\'):], ".")
}

// Slashed returns name with "/" for each of its separators.
func Slashed(name string) string {
	if IsWindows(name) {
		return strings.ReplaceAll(name, `\`, "/")
	}
	return name
}

// FromRoot is like [Slashed], and drops a drive.
func FromRoot(name string) string {
	name = Slashed(name)
	for _, prefix := range [...]string{"//?/", "/??/"} { // of a long path, and of the kernel's
		if rest, found := strings.CutPrefix(name, prefix); found && hasDrive(rest) {
			name = rest
		}
	}
	if hasDrive(name) {
		return name[len("C:"):]
	}
	return name
}

// IsShare reports whether Windows would take name for a file on a server, or a device.
func IsShare(name string) bool {
	name = strings.ReplaceAll(FromRoot(name), `\`, "/")
	return strings.HasPrefix(name, "//") || strings.HasPrefix(name, "/??/")
}

// ModuleExtension returns in lower case the extension of a program, library or
// PDB of Windows, or "" if name has none of those.
func ModuleExtension(name string) string {
	extension := strings.ToLower(path.Ext(name))
	switch extension {
	case ".exe", ".dll", ".sys", ".pyd", ".node", ".ocx", ".cpl", ".scr", ".drv", ".efi", ".pdb":
		return extension
	}
	return ""
}

// Module returns what all of Windows' spellings of a file's name share. Its
// debuggers write Shop-Core.2.dll as Shop_Core_2.
func Module(name string) string {
	base := Base(name)
	base = base[:len(base)-len(ModuleExtension(base))]
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-.+ ", r) {
			return '_'
		}
		return r
	}, strings.ToLower(base))
}

// SameModule reports whether two names can mean one file on Windows, where either
// may be a debugger's, with no folder and no extension.
func SameModule(a, b string) bool {
	extensionA, extensionB := ModuleExtension(a), ModuleExtension(b)
	switch {
	case extensionA != "" && extensionB != "", IsWindows(a) && IsWindows(b):
		return strings.EqualFold(Base(a), Base(b))
	case IsWindows(a) && extensionA == "", IsWindows(b) && extensionB == "":
		return strings.EqualFold(Base(a), Base(b))
	case extensionA != "":
		return b == Base(b) && Module(a) == Module(b)
	case extensionB != "":
		return a == Base(a) && Module(a) == Module(b)
	}
	return false
}
