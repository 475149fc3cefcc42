package resolve

import (
	"cmp"
	"fmt"

	"btfilt/parse"
	"btfilt/resolve/internal/place"
)

// A complaint is one line about one object.
type complaint struct {
	object  string
	problem Problem
	place.Cause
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
	c = cs.byKey[key]
	if c != nil || len(cs.byKey) == maxComplaints {
		return c, false
	}
	if cs.byKey == nil {
		cs.byKey = map[complaintKey]*complaint{}
	}
	c = &complaint{object: key.object, problem: key.problem, normal: key.normal}
	cs.byKey[key] = c
	cs.untold = append(cs.untold, c)
	return c, true
}

// warn says something about an object that cost no frames.
func (cs *complaints) warn(object, message string) {
	c, isNew := cs.entry(complaintKey{object: object})
	if isNew {
		c.Detail = message
	}
}

// add counts a frame that has a problem.
func (cs *complaints) add(f *Frame, in *answers, cause *place.Cause) {
	var why place.Cause
	if cause != nil {
		why = *cause
	}
	normal := f.System && (f.Problem == NoObject || f.Problem == NoDebugInfo || f.Problem == UnknownLoadAddress) || f.isJunk() || why.Normal
	if f.Problem == NoDebugInfo && in != nil {
		has, refused := in.HasDebugInfo()
		if refused != nil {
			why.Detail = refused.Error()
		}
		why.Advice = cmp.Or(why.Advice, in.Remedy.Missing)
		if has {
			// Start-up code has no lines in any program.
			why.Detail, why.Advice = "some of its code was built without", "build all of it with "+cmp.Or(in.Remedy.Flag, "-g")
			normal = normal || len(f.Locations) > 0
		}
	}
	if f.Problem == UnknownLoadAddress && f.Object == "" && cs.objectsGiven {
		why.Advice = "give their library with -e; if you did, its load address is unknown: give a memory map with --map"
	}
	if f.Problem == NoObject && f.Object == "" && f.Logged.Kind == parse.SymbolRelative && cs.objectsGiven {
		why.Detail, why.Advice = "no file given with -e has "+f.Logged.Symbol, "give the one that has with -e"
	}
	c, isNew := cs.entry(complaintKey{f.Object, f.Problem, normal})
	if c == nil {
		cs.dropped++
		return
	}
	c.frames++
	if isNew {
		c.Cause = why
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
	cs.untold = nil
	cs.dropped = 0
}

func (c *complaint) String() string {
	if c.problem == NoProblem {
		return c.object + ": " + c.Detail
	}
	what, advice := c.wording()
	if c.Detail != "" {
		what += ": " + c.Detail
	}
	if c.object != "" {
		what = c.object + ": " + what
	}
	return fmt.Sprintf("%s (%s); %s", what, plural(c.frames, "frame"), cmp.Or(c.Advice, advice))
}

func (c *complaint) wording() (what, advice string) {
	const supply = "give it with -e, or its folder with --debug-dir"
	switch {
	case c.Generated:
		return "generated code", "give its perf map with --map"
	case c.problem == NoObject && c.object == "":
		return "the log names no object", "give the program with -e"
	case c.problem == NoObject && c.Detail != "":
		return "no usable file", supply
	case c.problem == NoObject:
		return "not found", supply
	case c.problem == NoDebugInfo:
		return "no debug info", "build with -g, or give its debug file with -e or --debug-dir"
	case c.problem == DamagedDebugInfo:
		return "debug info is damaged or incomplete", "give an intact copy with -e or --debug-dir"
	case c.problem == InternalError:
		return "btfilt failed", "please report this bug; your files may be fine"
	case c.problem == OutOfMemory:
		return "debug info was not read", "raise the memory limit"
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
