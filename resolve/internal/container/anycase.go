package container

import (
	"os"
	"path"
	"strings"
)

func (f *folder) InAnyCase(name string) []Blob {
	reached := ""
	for step := range strings.SplitSeq(name, "/") {
		reached = path.Join(reached, f.entryLike(reached, step))
	}
	return f.Below(reached)
}

// entryLike returns name as a folder spells it. It lists the folder only if it
// must, since a store has a great many entries.
func (f *folder) entryLike(parent, name string) string {
	if _, err := os.Lstat(f.below(path.Join(parent, name)).Path()); err == nil {
		return name
	}
	entries, _ := os.ReadDir(f.below(parent).Path()) // what cannot be read is not found
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return entry.Name()
		}
	}
	return name
}
