package resolve

import (
	"cmp"
	"fmt"
)

// A cause adds to what a Problem says. Any of it can be empty.
type cause struct {
	detail, advice string
	generated      bool // the frame is in generated code
}

// A complaint is one line about one object.
type complaint struct {
	object  string
	problem Problem
	cause
	frames int
	normal bool // it is only told on request
}

type complaintKey struct {
	object  string
	problem Problem
	normal  bool
}

type complaints struct {
	byKey        map[complaintKey]*complaint
	untold       []*complaint
	dropped      int // frames in objects past the limit
	objectsGiven bool
}

const maxComplaints = 10_000

func (cs *complaints) entry(key complaintKey) (c *complaint, isNew bool) {
	if c = cs.byKey[key]; c != nil || len(cs.byKey) == maxComplaints {
		return c, false
	}
	if cs.byKey == nil {
		cs.byKey = map[complaintKey]*complaint{}
	}
	c = &complaint{object: key.object, problem: key.problem, normal: key.normal}
	cs.byKey[key], cs.untold = c, append(cs.untold, c)
	return c, true
}

// warn says something about an object that cost no frames.
func (cs *complaints) warn(object, message string) {
	if c, isNew := cs.entry(complaintKey{object: object}); isNew {
		c.detail = message
	}
}

// add counts a frame that has a problem.
func (cs *complaints) add(f *Frame) {
	var why cause
	if f.cause != nil {
		why = *f.cause
	}
	normal := f.System && (f.Problem == NoObject || f.Problem == NoDebugInfo || f.Problem == UnknownLoadAddress) || f.isJunk()
	if f.Problem == NoDebugInfo && f.in != nil {
		has, refused := f.in.HasDebugInfo()
		if refused != nil {
			why.detail = refused.Error()
		}
		if has {
			// Start-up code has no lines in any program.
			why.detail, why.advice = "some of its code was built without", "build all of it with -g"
			normal = normal || len(f.Locations) > 0
		}
	}
	if f.Problem == UnknownLoadAddress && f.Object == "" && cs.objectsGiven {
		why.advice = "give their library with -e; if you did, its load address is unknown: give a memory map with --map"
	}
	c, isNew := cs.entry(complaintKey{f.Object, f.Problem, normal})
	if c == nil {
		cs.dropped++
		return
	}
	if c.frames++; isNew {
		c.cause = why
	}
}

func (cs *complaints) tell(notice, verbose func(string)) {
	for _, c := range cs.untold {
		if c.normal {
			verbose(c.String())
		} else {
			notice(c.String())
		}
	}
	if cs.dropped > 0 {
		notice(fmt.Sprintf("%s in further objects went unresolved", plural(cs.dropped, "frame")))
	}
	cs.untold, cs.dropped = nil, 0
}

func (c *complaint) String() string {
	if c.problem == NoProblem {
		return c.object + ": " + c.detail
	}
	what, advice := c.wording()
	if c.detail != "" {
		what += ": " + c.detail
	}
	if c.object != "" {
		what = c.object + ": " + what
	}
	return fmt.Sprintf("%s (%s); %s", what, plural(c.frames, "frame"), cmp.Or(c.advice, advice))
}

func (c *complaint) wording() (what, advice string) {
	const supply = "give it with -e, or its folder with --debug-dir"
	switch {
	case c.generated:
		return "generated code", "give its perf map with --map"
	case c.problem == NoObject && c.object == "":
		return "the log names no object", "give the program with -e"
	case c.problem == NoObject && c.detail != "":
		return "no usable file", supply
	case c.problem == NoObject:
		return "not found", supply
	case c.problem == NoDebugInfo:
		return "no debug info", "build with -g, or give its debug file with -e or --debug-dir"
	case c.problem == DamagedDebugInfo:
		return "debug info is damaged or incomplete", "give an intact copy with -e or --debug-dir"
	case c.problem == WrongBinary:
		return "wrong binary", "give the build that ran with -e or --debug-dir"
	case c.problem == UnknownLoadAddress && c.object == "":
		return "no object is known to hold some addresses", "give the program and its libraries with -e, or a memory map with --map"
	case c.problem == UnknownLoadAddress:
		return "unknown load address", "give a memory map with --map"
	}
	return "outside any code", "check that this is the build that ran"
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
