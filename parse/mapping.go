package parse

import (
	"time"

	"btfilt/parse/internal/model"
)

// A Mapping says that part of an object, or anonymous memory, lay at some addresses.
type Mapping struct {
	// Start and End enclose the addresses. An End of zero means that the mapping
	// holds all of Object, wherever that begins and ends.
	Start, End Address
	// Offset, read as Kind says, is the place in the object that lay at Start.
	Offset     Offset
	Kind       Kind
	Executable bool
	Object     string
	BuildID    string
	Machine    string // as in a [Frame]
}

// Contains reports whether a lies between Start and End.
func (m *Mapping) Contains(a Address) bool { return m.Start <= a && a < m.End }

// A Map is a table of a process's mappings, in ascending order.
type Map struct {
	Start    int64 // offset in the log
	Mappings []Mapping
	// Partial is set if the table leaves out some code, as a list of libraries does.
	Partial bool
}

// An Event is a change to a process in a recording.
type Event struct {
	Line        int
	Time        time.Duration
	Kind        EventKind
	PID, Thread int
	Parent      int     // of a Fork
	Mapping     Mapping // of an Mmap
}

// An EventKind says what an [Event] did.
type EventKind uint8

// A Fork whose Parent is its own PID starts a thread.
const (
	Mmap   = EventKind(model.Mmap)
	Exec   = EventKind(model.Exec)
	Rename = EventKind(model.Rename)
	Fork   = EventKind(model.Fork)
	Exit   = EventKind(model.Exit)
)
