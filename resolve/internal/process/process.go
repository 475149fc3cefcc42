// Package process reads what Linux's /proc says about a running process, and the
// perf maps in which runtimes name the code they generate.
package process

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"btfilt/parse"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/image/formats"
	"btfilt/resolve/internal/space"
)

// A Process keeps what it has read, so it outlives the real one.
type Process struct {
	PID int
	// Space is the latest memory map.
	Space *space.Space
	// Files are the mapped objects, by their names in Space. The caller closes them.
	Files map[string]*image.File

	room    image.Room
	started string // tells the process from a later one with its ID
	// The latest look at its memory map.
	listing  []byte
	listed   time.Time
	codeSize []int
}

// Attach reads a process's memory map and opens the objects in it.
func Attach(pid int, room image.Room) (*Process, error) {
	if runtime.GOOS != "linux" {
		return nil, fmt.Errorf("process %d: only Linux processes can be read", pid)
	}
	p := &Process{PID: pid, Files: map[string]*image.File{}, room: room}
	p.started = p.startTime()
	err := p.read()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("process %d: no such process", pid)
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("process %d: permission denied; run as its owner or as root", pid)
	case err != nil:
		return nil, fmt.Errorf("process %d: %w", pid, err)
	}
	return p, nil
}

func (p *Process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p.PID, name) }

// Root returns the folder that the process sees as /.
func (p *Process) Root() string { return p.path("root") }

func (p *Process) startTime() string {
	const startTimeAfterName = 19
	stat, _ := os.ReadFile(p.path("stat"))
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startTimeAfterName {
		return ""
	}
	return fields[startTimeAfterName]
}

// Refresh takes in what has been mapped since, if the process still runs.
func (p *Process) Refresh() {
	if p.startTime() == p.started && p.isDue() {
		_ = p.read() // it has just exited: keep what we have
	}
}

// isDue keeps countless small logs from each paying for a huge map. An ordinary map is
// always due, and so is any whose process has gained or lost code.
func (p *Process) isDue() bool {
	interval := time.Duration(len(p.listing)/(256<<10)) * 50 * time.Millisecond
	return time.Since(p.listed) >= interval || !slices.Equal(p.codeSize, status(p.PID, "VmLib"))
}

func (p *Process) read() error {
	p.codeSize = status(p.PID, "VmLib")
	text, err := os.ReadFile(p.path("maps"))
	if err != nil {
		return err
	}
	p.listed = time.Now()
	if p.Space != nil && bytes.Equal(text, p.listing) {
		return nil
	}
	mappings := space.Parse(text)
	if len(mappings) == 0 {
		return errors.New("it has no memory map (has it exited?)")
	}
	p.listing = text
	p.Space = space.New(mappings)
	for i := range mappings {
		if m := &mappings[i]; m.Executable && !space.IsAnonymous(m.Object) && p.Files[m.Object] == nil {
			file := p.open(m)
			if file != nil {
				p.Files[m.Object] = file
			}
		}
	}
	return nil
}

// open returns the very file that is mapped, even if it has been deleted or
// lies in another mount namespace.
func (p *Process) open(m *parse.Mapping) *image.File {
	if m.Object == "[vdso]" {
		return p.vdso(m)
	}
	name, deleted := strings.CutSuffix(m.Object, " (deleted)")
	paths := []string{p.path(fmt.Sprintf("map_files/%x-%x", m.Start, m.End))} // needs privilege
	if program, _ := os.Readlink(p.path("exe")); program == m.Object {
		paths = append(paths, p.path("exe"))
	}
	if !deleted {
		paths = append(paths, p.Root()+name)
	}
	for _, path := range paths {
		file, err := formats.Open(container.File(path), p.room)
		if err == nil {
			// Its debug files are looked for beside it, here too once the process has gone.
			file.Path = p.Root() + name
			if sameFile(p.Root(), "/") {
				file.Path = name
			}
			return file
		}
	}
	return nil
}

func sameFile(a, b string) bool {
	x, errX := os.Stat(a)
	y, errY := os.Stat(b)
	return errX == nil && errY == nil && os.SameFile(x, y)
}

// vdso copies the kernel's library from the process. Without the right to do
// that it takes our own, which is the same for a process of our architecture.
func (p *Process) vdso(m *parse.Mapping) *image.File {
	data, err := readMemory(p.path("mem"), m)
	if err != nil && m.Start >= 1<<32 {
		own, _ := os.ReadFile("/proc/self/maps")
		m = space.New(space.Parse(own)).Named(m.Object)
		if m != nil {
			data, err = readMemory("/proc/self/mem", m)
		}
	}
	if err != nil {
		return nil
	}
	file, err := formats.Open(container.Bytes("[vdso]", data), image.Room{})
	if err != nil {
		return nil
	}
	return file
}

func readMemory(path string, m *parse.Mapping) ([]byte, error) {
	memory, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer memory.Close()
	data := make([]byte, m.End-m.Start)
	_, err = memory.ReadAt(data, int64(m.Start))
	return data, err
}

// status returns the numbers on one line of a process's status, or none.
func status(pid int, key string) (numbers []int) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(text), "\n"+key+":")
	line, _, _ := strings.Cut(rest, "\n")
	for word := range strings.FieldsSeq(line) {
		if n, err := strconv.Atoi(word); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}
