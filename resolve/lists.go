package resolve

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"btfilt/parse"
	"btfilt/resolve/internal/debug/symlist"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/process"
	"btfilt/resolve/internal/space"
)

// lists are the text files that name addresses.
type lists struct {
	given  []*process.PerfMap
	byPID  map[int]*process.PerfMap // nil if it had none when last looked for
	warned map[int]bool
	notice func(string)
}

// loadMap reads a file named with --map, whose content tells its kind.
func (r *Resolver) loadMap(path string) error {
	// Unlike a path from a log, this one may be a pipe: <(nm shop).
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	text, verbatim, err := readList(file)
	if err == nil {
		const head = 64 << 10
		if len(space.Parse(text[:min(len(text), head)])) > 0 {
			r.spaces = append(r.spaces, space.Parse(text))
			return file.Close()
		}
		var list *symlist.List
		if list, err = symlist.Parse(string(text)); err == nil {
			m := process.Follow(file, list, text)
			if !verbatim || !list.IsPerfMap() {
				m.Close() // it will not grow
			}
			r.lists.given = slices.Insert(r.lists.given, 0, m)
			return nil
		}
	}
	file.Close()
	return fmt.Errorf("%s: %w", path, err)
}

// readList also reports whether the text is the file's very bytes.
func readList(file *os.File) (text []byte, verbatim bool, err error) {
	info, err := file.Stat()
	if err != nil {
		return nil, false, err
	}
	decoded, err := parse.Decode(file)
	if err != nil {
		return nil, false, err
	}
	all := bytes.NewBuffer(make([]byte, 0, min(info.Size(), process.MaxListSize)+bytes.MinRead))
	if _, err = all.ReadFrom(io.LimitReader(decoded, process.MaxListSize)); err == nil && all.Len() == process.MaxListSize {
		err = fmt.Errorf("larger than the limit of %d GiB", process.MaxListSize>>30)
	}
	offset, _ := file.Seek(0, io.SeekCurrent)
	return all.Bytes(), info.Mode().IsRegular() && offset == int64(all.Len()), err
}

// perfMap returns the map that a process wrote for itself, or nil.
func (ls *lists) perfMap(pid int) *process.PerfMap {
	const maxOpen = 64
	m, known := ls.byPID[pid]
	if known || pid == 0 {
		return m
	}
	if ls.byPID == nil {
		ls.byPID, ls.warned = map[int]*process.PerfMap{}, map[int]bool{}
	}
	m, err := process.FindPerfMap(pid)
	if err != nil && !ls.warned[pid] {
		ls.warned[pid] = true
		ls.notice(err.Error())
	}
	if ls.byPID[pid] = m; m != nil && len(ls.all()) > maxOpen {
		m.Close() // descriptors are scarce
	}
	return m
}

func (ls *lists) all() []*process.PerfMap {
	all := slices.Clone(ls.given)
	for _, m := range ls.byPID {
		if m != nil {
			all = append(all, m)
		}
	}
	return all
}

func (ls *lists) refresh() {
	for pid, m := range ls.byPID {
		if m == nil {
			delete(ls.byPID, pid)
		}
	}
	for _, m := range ls.all() {
		m.Refresh()
	}
}

func (ls *lists) close() {
	all := ls.all()
	slices.SortFunc(all, func(a, b *process.PerfMap) int { return strings.Compare(a.Path, b.Path) })
	for _, m := range all {
		if m.Close(); m.Skipped() > 0 {
			ls.notice(fmt.Sprintf("%s: skipped %s", m.Path, plural(m.Skipped(), "bad line")))
		}
	}
}

// nameFromLists names a frame that no object could, such as one in generated code.
func (r *Resolver) nameFromLists(f *Frame) {
	candidates := r.lists.given
	if pid := r.perfMapOwner(f); pid != 0 {
		if m := r.lists.perfMap(pid); m != nil {
			candidates = append(slices.Clip(candidates), m)
		}
	}
	for _, list := range candidates {
		// nm's addresses are the main program's link-time ones.
		at, known := symlist.Address(f.Logged.Address), f.Logged.HasAddress
		if !list.Runtime() && locate.IsLibrary(f.Object) {
			continue
		} else if !list.Runtime() && f.HasELFAddress {
			at, known = symlist.Address(f.ELFAddress), true
		}
		entry, found := list.Lookup(at - symlist.Address(f.steppedBack))
		if !found && list.Pointwise() {
			entry, found = list.Lookup(at) // pprof does not step back a stack's first address
		}
		if !known || !found {
			continue
		}
		for _, name := range entry.Names {
			f.Locations = append(f.Locations, parse.Location{Function: r.speller.spell(name)})
		}
		if !list.Pointwise() {
			f.SymbolOffset, f.HasSymbolOffset = parse.Size(at-entry.Start), true
		}
		f.Problem = NoProblem
		return
	}
}

// perfMapOwner returns the process whose perf map could name a frame, or 0.
func (r *Resolver) perfMapOwner(f *Frame) int {
	if rest, ok := strings.CutPrefix(f.Object, "/tmp/perf-"); ok {
		if pid, err := strconv.Atoi(strings.TrimSuffix(rest, ".map")); err == nil {
			return pid
		}
	}
	switch {
	case f.in != nil || f.Problem == WrongBinary || !f.Logged.HasAddress:
		return 0
	case r.live != nil:
		return r.live.PID
	}
	return int(f.pid)
}
