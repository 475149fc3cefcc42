package memory

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
)

// A hierarchy is one version of cgroups: where it is mounted, and its names for things.
type hierarchy struct {
	mount  string
	limits []string
	// used is the entry of memory.stat for what cannot be reclaimed.
	used string
}

// cgroupRoom returns the least that this process's cgroup and those around it have left.
func cgroupRoom(root fs.FS) Size {
	v1 := hierarchy{"sys/fs/cgroup/memory", []string{"memory.limit_in_bytes"}, "total_rss"}
	v2 := hierarchy{"sys/fs/cgroup", []string{"memory.max", "memory.high"}, "anon"}
	room := Unlimited
	memberships, _ := fs.ReadFile(root, "proc/self/cgroup") // other systems have none
	for line := range strings.Lines(string(memberships)) {
		fields := strings.SplitN(strings.TrimSpace(line), ":", 3)
		switch {
		case len(fields) < 3:
		case fields[1] == "":
			room = min(room, v2.room(root, fields[2]))
		case slices.Contains(strings.Split(fields[1], ","), "memory"):
			room = min(room, v1.room(root, fields[2]))
		}
	}
	return room
}

// room goes up to the top. A container can have its own group there, under whatever name.
func (h hierarchy) room(root fs.FS, group string) Size {
	const noLimit = 1 << 60 // version 1 has a huge number in the place of "max"
	room := Unlimited
	for group = path.Join("/", group); ; group = path.Dir(group) {
		dir := path.Join(h.mount, group)
		for _, name := range h.limits {
			if limit, found := numberIn(root, path.Join(dir, name), ""); found && limit < noLimit {
				used, _ := numberIn(root, path.Join(dir, "memory.stat"), h.used+" ")
				room = min(room, limit-min(limit, used))
			}
		}
		if group == "/" {
			return room
		}
	}
}

// numberIn returns the number that follows a label at the start of one of a file's lines.
func numberIn(root fs.FS, name, label string) (number Size, found bool) {
	text, _ := fs.ReadFile(root, name)
	for line := range strings.Lines(string(text)) {
		if rest, labelled := strings.CutPrefix(line, label); labelled {
			word, _, _ := strings.Cut(strings.TrimSpace(rest), " ")
			n, err := strconv.ParseUint(word, 10, 63)
			return Size(n), err == nil
		}
	}
	return 0, false
}
