package symsrv

import (
	"path/filepath"
	"strings"
)

// A Key is what a store files a PDB or a binary under. It is safe in paths and URLs.
type Key struct {
	name string
	id   string // in lower case, as images have it
}

const (
	stampLength, guidLength = 8, 32
	maxNumberLength         = 8 // of the size or the age that follows
)

// NewKey takes a base name, and either a GUID and an age, or a time stamp and a size.
func NewKey(name, id string) (Key, bool) {
	const maxNameLength = 240
	follows := func(length int) bool { return len(id) > length && len(id) <= length+maxNumberLength }
	isID := (follows(stampLength) || follows(guidLength)) && strings.Trim(id, "0123456789abcdef") == ""
	isUnsafe := func(r rune) bool { return r < ' ' || strings.ContainsRune(`/\:*?"<>|`, r) }
	isName := len(name) > 2 && len(name) <= maxNameLength && !strings.HasPrefix(name, "..") &&
		filepath.IsLocal(name) && !strings.ContainsFunc(name, isUnsafe)
	return Key{name, id}, isID && isName
}

// Folder returns where the file lies in a store, in the letter case that servers expect.
func (k Key) Folder() string {
	if len(k.id) > guidLength {
		return k.name + "/" + strings.ToUpper(k.id)
	}
	return k.name + "/" + strings.ToUpper(k.id[:stampLength]) + k.id[stampLength:]
}

// tier returns the folder that comes first in a store of two tiers.
func (k Key) tier() string {
	letters := []rune(k.name)
	return string(letters[:min(2, len(letters))])
}

// names returns what the file is called, and what its cabinet is.
func (k Key) names() []string { return []string{k.name, k.name[:len(k.name)-1] + "_"} }
