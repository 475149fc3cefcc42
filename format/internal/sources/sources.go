// Package sources finds and reads the source files that debug info names, which
// may have been compiled on another machine.
package sources

import (
	"cmp"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"btfilt/internal/logpath"
)

// A Tree is the sources on this machine.
type Tree struct {
	workspace string
	prefixes  [][2]string
	lines     map[string][]string // by name in the debug info; nil if unreadable
	size      int                 // of lines
}

const (
	maxFileSize  = 16 << 20
	maxCacheSize = 256 << 20
	maxLineWidth = 400
)

// New returns a tree that looks under workspace for files that are not where they were compiled.
func New(workspace string) *Tree {
	absolute, _ := filepath.Abs(workspace)
	return &Tree{workspace: absolute, lines: map[string][]string{}}
}

// AddPrefix makes [Tree.Rewrite] replace the folder old.
func (t *Tree) AddPrefix(old, replacement string) {
	t.prefixes = append(t.prefixes, [2]string{path.Clean(old), replacement})
}

// Rewrite applies the first prefix that is whole folders of name.
func (t *Tree) Rewrite(name string) string {
	folder, rest, found := t.cutPrefix(name)
	if !found {
		return name
	}
	return join(folder, rest)
}

// cutPrefix returns the replacement for name's prefix, and what follows that.
func (t *Tree) cutPrefix(name string) (replacement, rest string, found bool) {
	for _, p := range t.prefixes {
		switch {
		case p[0] == ".": // clean paths have lost their "./"
			rest, found = logpath.Slashed(name), name != "" && !logpath.IsAbs(name)
		case logpath.IsWindows(name):
			rest, found = cutWindowsFolder(name, p[0])
		default:
			rest, found = strings.CutPrefix(name, strings.TrimSuffix(p[0], "/")+"/")
		}
		if found {
			return p[1], rest, true
		}
	}
	return "", "", false
}

// onHost returns where a recorded name leads on this machine.
func (t *Tree) onHost(name string) string {
	folder, rest, found := t.cutPrefix(name)
	switch {
	case found && logpath.IsWindows(name):
		return join(folder, inAnyCase(cmp.Or(folder, "."), rest))
	case found:
		return join(folder, rest)
	case logpath.IsShare(name) && filepath.VolumeName(name) != "":
		// To open it would be to call a server that the debug info chose.
		return strings.TrimLeft(logpath.Slashed(name), "/?")
	}
	return name
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	// Files under /proc and /sys claim to be empty, and reading one can block.
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// bySuffix returns the longest tail of name that is a file in the workspace.
func (t *Tree) bySuffix(name string, anyCase bool) (string, bool) {
	tail := strings.TrimPrefix(path.Clean("/"+logpath.FromRoot(name)), "/")
	for more := true; more; _, tail, more = strings.Cut(tail, "/") {
		spelled := tail
		if anyCase {
			spelled = inAnyCase(t.workspace, tail)
		}
		if isFile(filepath.Join(t.workspace, spelled)) {
			return spelled, true
		}
	}
	return "", false
}

// InWorkspace returns a source file's path relative to the workspace, if it is there.
func (t *Tree) InWorkspace(recorded string) (string, bool) {
	name := strings.TrimPrefix(t.onHost(recorded), "/proc/self/cwd/")
	if inside, err := filepath.Rel(t.workspace, name); err == nil && filepath.IsLocal(inside) {
		return filepath.ToSlash(inside), true
	}
	inside, found := t.bySuffix(name, logpath.IsWindows(recorded))
	// A lone base name is no evidence against a file that does exist elsewhere.
	return inside, found && (!logpath.IsAbs(name) || !isFile(name) || strings.Contains(inside, "/") || sameText(name, filepath.Join(t.workspace, inside)))
}

// FromWorkspace returns the path from the workspace to a file of this machine, if it is below.
func (t *Tree) FromWorkspace(name string) (string, bool) {
	absolute, _ := filepath.Abs(name)
	inside, err := filepath.Rel(t.workspace, absolute)
	return filepath.ToSlash(inside), err == nil && filepath.IsLocal(inside)
}

func sameText(a, b string) bool { return read(a) == read(b) }

func read(name string) string {
	if !isFile(name) {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxFileSize)) // show what there is
	return string(text)
}

// Around returns up to n lines on each side of a line, and the number of the
// first. A system file is not looked for in the workspace, where any file of
// the same name would be another.
func (t *Tree) Around(name string, line, n int, system bool) (first int, lines []string) {
	all, known := t.lines[name]
	if !known {
		if t.size > maxCacheSize {
			t.lines = map[string][]string{}
			t.size = 0
		}
		all = t.load(name, system)
		t.lines[name] = all
	}
	if line < 1 || line > len(all) {
		return 0, nil
	}
	first = line - min(n, line-1)
	return first, all[first-1 : line+min(n, len(all)-line)]
}

func (t *Tree) load(recorded string, system bool) (lines []string) {
	name := t.onHost(recorded)
	if !isFile(name) && !system {
		if inside, found := t.bySuffix(name, logpath.IsWindows(recorded)); found {
			name = filepath.Join(t.workspace, inside)
		}
	}
	for line := range strings.Lines(strings.TrimPrefix(read(name), "\ufeff")) {
		t.size += len(line) + 16
		line = strings.TrimRight(line, "\r\n")
		lines = append(lines, line[:min(len(line), maxLineWidth)])
	}
	return lines
}
