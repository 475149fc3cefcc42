package place

import (
	"btfilt/parse"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/source"
)

// A frame is a logged frame on its way to a [Placement].
type frame struct {
	*Placement
	logged *parse.Frame
	index  int // in its trace
	reading

	name      locate.Name
	mapping   *parse.Mapping
	generated bool // it lies in memory that no object was loaded into
	// byCore is set if its build ID is only that of a core file, so that its object has yet to fit.
	byCore bool

	grouped bool
	target  *target // the object, once it is known
	// suspected is the object that it was held against, even if that was refused.
	suspected *target
	placed    bool // Address is known too
}

// A reading is what a frame's numbers are taken to mean. It starts as what the
// dialect said, and the code can overrule that.
type reading struct {
	offset   parse.Offset
	kind     parse.Kind
	position parse.Position
}

func readingOf(logged *parse.Frame) reading {
	return reading{offset: logged.Offset, kind: logged.Kind, position: logged.Position}
}

// readAsFileOffset takes the logged address for an offset into the file.
func (f *frame) readAsFileOffset() {
	f.kind, f.offset = parse.FileOffset, parse.Offset(f.logged.Address)
}

// showsRuntimeAddress is false if there is no address, or it turned out to be an offset.
func (f *frame) showsRuntimeAddress() bool { return f.logged.HasAddress && f.kind == f.logged.Kind }

func (f *frame) named() bool { return f.name != locate.Name{Machine: f.name.Machine, ABI: f.name.ABI} }

// open reports whether a frame has an address that could still be placed.
func (f *frame) open() bool {
	return !f.placed && !f.generated && f.Problem == NoProblem && Needed(f.logged)
}

func (f *frame) fail(problem Problem, cause *Cause) { f.Problem, f.Cause = problem, cause }

// hasCode reports whether the frame is placed where there are instructions to judge by.
func (f *frame) hasCode() bool { return f.placed && f.target.Code.Readable() }

// instruction returns the address of a placed frame, as its code is indexed.
func (f *frame) instruction() source.Address { return f.target.Code.WithoutThumbBit(f.Address) }

func (f *frame) followsCall() bool { return f.placed && f.target.Code.FollowsCall(f.instruction()) }

func (f *frame) inCall() bool { return f.placed && f.target.Code.InCall(f.Address) }
