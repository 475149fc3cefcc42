package sources

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"btfilt/internal/logpath"
)

// maxDepth bounds the folders of a Windows path that are matched in any letter case.
const maxDepth = 64

// cutWindowsFolder returns what follows a folder in name, with "/" for its
// separators. As on Windows, neither they nor the case of letters matter.
func cutWindowsFolder(name, folder string) (rest string, found bool) {
	steps := func(name string) []string {
		return strings.Split(strings.TrimSuffix(path.Clean(strings.ReplaceAll(name, `\`, "/")), "/"), "/")
	}
	whole, prefix := steps(name), steps(folder)
	if len(whole) <= len(prefix) || !strings.EqualFold(strings.Join(whole[:len(prefix)], "/"), strings.Join(prefix, "/")) {
		return "", false
	}
	return strings.Join(whole[len(prefix):], "/"), true
}

// join adds a path that has "/" for its separators to a folder, in the folder's own style.
func join(folder, rest string) string {
	if logpath.IsWindows(folder) && strings.Contains(folder, `\`) {
		return strings.TrimRight(folder, `\/`) + `\` + strings.ReplaceAll(rest, "/", `\`)
	}
	return path.Join(folder, rest)
}

// inAnyCase returns a path below root as its folders spell it, since MSVC can
// record one in lower case. It returns the path as it is if there is none such.
func inAnyCase(root, name string) string {
	steps := strings.Split(name, "/")
	if len(steps) > maxDepth {
		return name
	}
	for i, step := range steps {
		spelled, found := entryLike(filepath.Join(root, strings.Join(steps[:i], "/")), step)
		if !found {
			return name
		}
		steps[i] = spelled
	}
	return strings.Join(steps, "/")
}

func entryLike(folder, name string) (spelled string, found bool) {
	if name == "" || name == "." || name == ".." {
		return name, true
	}
	entries, _ := os.ReadDir(folder) // what cannot be read is not found
	for _, entry := range entries {
		if entry.Name() == name || !found && strings.EqualFold(entry.Name(), name) {
			spelled, found = entry.Name(), true
		}
	}
	return spelled, found
}
