package resolve

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"btfilt/internal/unpack"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/debug/symlist"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/process"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// lists are the text files that name addresses.
type lists struct {
	given  []*process.PerfMap
	byPID  map[int]*process.PerfMap // nil if it had none when last looked for
	warned map[int]bool
	notice func(string)
	query  [1]source.Query // reused, since each frame asks by itself
}

// loadMap reads a file named with --map, whose content tells its kind.
func (r *Resolver) loadMap(path string) error {
	// Unlike a path from a log, this one may be a pipe: <(nm shop).
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if err := r.readMap(file); err != nil {
		file.Close()
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// readMap takes charge of the file, unless it fails.
func (r *Resolver) readMap(file *os.File) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	contents, packed, err := unpacked(file)
	if err != nil {
		return err
	}
	switch kind := unpack.Peek(contents); kind.Class {
	case unpack.Core:
		var core io.ReaderAt = file
		if packed || !info.Mode().IsRegular() {
			core = &forwardReader{stream: contents}
		}
		if err := r.readCore(file.Name(), core); err != nil {
			return err
		}
		return file.Close()
	case unpack.Unsupported:
		return fmt.Errorf("it is packed with %s, which btfilt does not read; unpack it first, or through a pipe", kind.Name)
	}
	text, err := readList(contents, info.Size(), process.MaxListSize)
	if err != nil {
		return err
	}
	if isMemoryMap(text) {
		r.spaces = append(r.spaces, space.New(space.Parse(text)))
		return file.Close()
	}
	list, err := symlist.Parse(string(text))
	if err != nil {
		return err
	}
	m := process.Follow(file, list, text)
	offset, _ := file.Seek(0, io.SeekCurrent)
	verbatim := info.Mode().IsRegular() && offset == int64(len(text))
	if !verbatim || !list.IsPerfMap() {
		m.Close() // it will not grow
	}
	r.lists.given = slices.Insert(r.lists.given, 0, m)
	return nil
}

// unpacked returns a file's contents, and whether they were compressed.
func unpacked(file *os.File) (contents *bufio.Reader, packed bool, err error) {
	in := unpack.Buffer(file)
	if unpack.Peek(in).Class != unpack.Compressed {
		return in, false, nil
	}
	stream, err := unpack.Stream(in)
	return unpack.Buffer(stream), true, err
}

// perfMap returns the map that a process wrote for itself, or nil.
func (ls *lists) perfMap(pid int) *process.PerfMap {
	const maxOpen = 64
	m, known := ls.byPID[pid]
	if known || pid == 0 {
		return m
	}
	if ls.byPID == nil {
		ls.byPID = map[int]*process.PerfMap{}
		ls.warned = map[int]bool{}
	}
	m, err := process.FindPerfMap(pid)
	if err != nil && !ls.warned[pid] {
		ls.warned[pid] = true
		ls.notice(err.Error())
	}
	ls.byPID[pid] = m
	if m != nil && len(ls.all()) > maxOpen {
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
		m.Close()
		if m.Skipped() > 0 {
			ls.notice(fmt.Sprintf("%s: skipped %s", m.Path, plural(m.Skipped(), "bad line")))
		}
	}
}

// nameFromLists names a frame that no object could, such as one in generated code.
func (r *Resolver) nameFromLists(f *Frame, placed *pending) {
	candidates := r.lists.given
	own := r.lists.perfMap(r.perfMapOwner(f, placed))
	if own != nil {
		candidates = append(slices.Clip(candidates), own)
	}
	for _, list := range candidates {
		at, known := addressIn(list.List, f)
		if !known {
			continue
		}
		q := r.lists.ask(list, placed.step.Back(at))
		if len(q.Chain) == 0 && list.Pointwise() {
			q = r.lists.ask(list, at) // pprof does not step back a stack's first address
		}
		if len(q.Chain) == 0 {
			continue
		}
		r.speller.spellChain(q.Chain)
		f.Locations = q.Chain
		if q.HasSymbol {
			f.SymbolOffset, f.HasSymbolOffset = address.SymbolOffset(q.SymbolStart, at), true
		}
		f.Problem = NoProblem
		return
	}
}

// addressIn returns the number that a list would know a frame by. Those of nm
// are the main program's link-time addresses.
func addressIn(list *symlist.List, f *Frame) (a source.Address, known bool) {
	switch {
	case !list.Runtime() && locate.IsLibrary(f.Object):
		return 0, false
	case !list.Runtime() && f.HasELFAddress:
		return source.Address(f.ELFAddress), true
	}
	return address.AsLinked(f.Logged.Address), f.Logged.HasAddress
}

func (ls *lists) ask(list source.Source, a source.Address) source.Query {
	ls.query[0] = source.Query{Address: a}
	_ = list.Answer(ls.query[:]) // bad lines are told of when the list is closed
	return ls.query[0]
}

// perfMapOwner returns the process whose perf map could name a frame, or 0.
func (r *Resolver) perfMapOwner(f *Frame, placed *pending) int {
	if rest, ok := strings.CutPrefix(f.Object, "/tmp/perf-"); ok {
		if pid, err := strconv.Atoi(strings.TrimSuffix(rest, ".map")); err == nil {
			return pid
		}
	}
	switch {
	case placed.in != nil || f.Problem == WrongBinary || !f.Logged.HasAddress:
		return 0
	case r.live != nil:
		return r.live.PID
	}
	return int(placed.pid)
}
