package process

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"btfilt/resolve/internal/debug/symlist"
	"btfilt/resolve/internal/mapped"
)

// MaxListSize is the most that is read of a perf map or another symbol list.
const MaxListSize = 2 << 30

// A PerfMap is a file that its runtime may still be adding to.
type PerfMap struct {
	*symlist.List
	Path string
	file *os.File
	read int64 // up to the end of the last whole line
	seen int64
	tail []byte // the last bytes before read, which show whether the file was written afresh
}

// FindPerfMap opens a process's perf map, or returns nil if it has none.
func FindPerfMap(pid int) (*PerfMap, error) {
	paths := []string{fmt.Sprintf("/tmp/perf-%d.map", pid)}
	// In a container it has its own /tmp, and another idea of its ID.
	root := fmt.Sprintf("/proc/%d/root", pid)
	if ids := status(pid, "NSpid"); len(ids) > 1 || len(ids) == 1 && !sameFile(root+"/tmp", "/tmp") {
		paths = slices.Insert(paths, 0, fmt.Sprintf("%s/tmp/perf-%d.map", root, ids[len(ids)-1]))
	}
	for _, path := range paths {
		if link, err := os.Lstat(path); err == nil {
			m, err := openTrusted(path, link, append(status(pid, "Uid"), 0, os.Geteuid()))
			if err != nil {
				return nil, fmt.Errorf("%s was not read: %w", path, err)
			}
			return m, nil
		}
	}
	return nil, nil
}

// openTrusted is careful because anyone can put a file in /tmp.
func openTrusted(path string, link fs.FileInfo, owners []int) (*PerfMap, error) {
	if !link.Mode().IsRegular() {
		return nil, mapped.ErrNotRegular
	}
	file, info, err := mapped.OpenRegular(path)
	if err != nil {
		return nil, err
	}
	if !os.SameFile(link, info) || !slices.Contains(owners, mapped.Owner(info)) {
		file.Close()
		return nil, errors.New("it belongs to another user; name it with --map if you trust it")
	}
	m := Follow(file, symlist.ParsePerfMap(""), nil)
	m.Refresh()
	return m, nil
}

// Follow watches the file from which list was parsed, whose text it is given.
func Follow(file *os.File, list *symlist.List, text []byte) *PerfMap {
	m := &PerfMap{List: list, Path: file.Name(), file: file}
	m.advance(text)
	return m
}

// advance moves on past text, which starts at m.read.
func (m *PerfMap) advance(text []byte) {
	const tailLength = 256
	m.seen = m.read + int64(len(text))
	if whole := bytes.LastIndexByte(text, '\n') + 1; whole > 0 {
		m.read += int64(whole)
		m.tail = bytes.Clone(text[max(0, whole-tailLength):whole])
	}
}

// Refresh reads the lines that were added since it last looked.
func (m *PerfMap) Refresh() {
	info, err := m.file.Stat()
	if err != nil {
		return
	}
	tail := make([]byte, len(m.tail))
	_, err = m.file.ReadAt(tail, m.read-int64(len(tail)))
	if err != nil || !bytes.Equal(tail, m.tail) {
		m.List = symlist.ParsePerfMap("") // the JVM writes its map afresh
		m.read = 0
		m.tail = nil
	} else if info.Size() == m.seen {
		return
	}
	// What could be read is still good.
	text, _ := io.ReadAll(io.NewSectionReader(m.file, m.read, MaxListSize-m.read))
	m.Append(string(text))
	m.advance(text)
}

// Close closes the file. The list stays usable.
func (m *PerfMap) Close() { m.file.Close() }
