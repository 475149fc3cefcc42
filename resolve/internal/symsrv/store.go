package symsrv

import (
	"io"
	"path"
	"path/filepath"
	"strings"

	"btfilt/internal/logpath"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/mapped"
)

// twoTiers is the file that marks a store of two tiers.
const twoTiers = "index2.txt"

// In returns where a store may have the file.
func (k Key) In(store container.Container) (blobs []container.Blob) {
	folder := k.Folder()
	if hasTwoTiers(store) {
		folder = path.Join(k.tier(), folder)
	}
	for _, name := range k.names() {
		blobs = append(blobs, store.InAnyCase(path.Join(folder, name))...)
	}
	for _, pointer := range store.InAnyCase(path.Join(folder, "file.ptr")) {
		if name, ok := pointedTo(store, pointer); ok {
			blobs = append(blobs, store.At(name)...)
		}
	}
	return blobs
}

func hasTwoTiers(store container.Container) bool { return exists(store.Below(twoTiers)) }

func exists(blobs []container.Blob) bool {
	for _, blob := range blobs {
		if file, err := blob.Open(); err == nil {
			file.Close()
			return true
		}
	}
	return false
}

// pointedTo reads a file that stands in for another. Whoever filled the store chose
// that path, so it counts only if it lies in the store: a share would be a server to call.
func pointedTo(store container.Container, pointer container.Blob) (name string, inside bool) {
	const maxSize = 4096
	file, _, err := mapped.OpenRegular(pointer.Path())
	if err != nil {
		return "", false
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSize))
	target, isPath := strings.CutPrefix(strings.TrimSpace(string(text)), "PATH:")
	if err != nil || !isPath {
		return "", false
	}
	if !logpath.IsAbs(target) {
		name = strings.ReplaceAll(target, `\`, "/")
		return name, filepath.IsLocal(name)
	}
	top := store.Below("")
	if len(top) == 0 {
		return "", false
	}
	root, err := filepath.Abs(top[0].Path())
	if err != nil {
		return "", false
	}
	return container.Folder(root).NameOf(target)
}
