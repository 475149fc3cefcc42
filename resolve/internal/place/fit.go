package place

import (
	"cmp"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/source"
)

// An outcome is what one frame says about an object.
type outcome uint8

const (
	// hit means that a call returns where the frame says.
	hit outcome = iota
	// noCallExpected is for an exact, unexplained or doubtful address.
	noCallExpected
	// unreadable means that the file has no code there that we can read.
	unreadable
	// signalled is for a signal trampoline, and the frame that the signal stopped.
	signalled
	// stub is a function's entry, to which makecontext has a new stack return.
	stub
	// miss means that no call returns there, and nothing excuses it.
	miss
)

// A fit is the evidence, from a trace's frames, that an object is the one that ran.
type fit struct {
	hits   int
	misses int // at distinct addresses, so that recursion counts once
	firm   int // misses that no exact frame or junk would explain
	// alien is set if all that a stack has in the object are misses.
	alien bool
	// agreed counts the frames whose logged names the symbols bear out. It is
	// only worked out where calls are few.
	agreed int
	// contradiction is a frame whose symbol lies elsewhere in the object, or whose
	// mapping does not suit it. If misnamed is set, another function lies there.
	contradiction *parse.Frame
	misnamed      bool
	// foreign is set if the file is only this machine's library of that name, and alien.
	foreign bool
	// otherMachine is the one that the log names, if the file is not for it.
	otherMachine string
}

const (
	// The right object can miss once where a signal struck, and once more for the
	// junk that ends many stacks. A third miss has no such excuse.
	refutingMisses = 3
	// Two are enough if one is firm, and so has neither excuse. A firm miss alone
	// could be one slip of the unwinder.
	refutingMissesIfFirm = 2
	// Calls are common, so one hit can be luck.
	// It takes two to prefer another file to the one that the log names.
	convincingHits = 2
	// An unwinder can slip, but not so often as a small change moves calls.
	hitsPerSlip = 4
	// maxMisses is far past refuting, and bounds the search for repeats in a deep trace.
	maxMisses = 64
)

func (f fit) clean() bool { return f.misses == 0 && f.contradiction == nil && f.otherMachine == "" }

// confirms reports whether the frames speak for the object, and none against it.
func (f fit) confirms() bool { return f.hits > 0 && f.firm == 0 && !f.refutes() }

// refutes must never hold for the right object.
func (f fit) refutes() bool {
	return f.contradiction != nil || f.foreign || f.otherMachine != "" || f.missesTooOften()
}

func (f fit) missesTooOften() bool {
	tooMany := f.misses >= refutingMisses || f.misses >= refutingMissesIfFirm && f.firm > 0
	return f.misses > f.hits && tooMany
}

func (f fit) compare(other fit) int {
	if f.refutes() != other.refutes() {
		if f.refutes() {
			return -1
		}
		return 1
	}
	return cmp.Compare(f.hits-f.misses, other.hits-other.misses)
}

// A trial is a frame at the address where it would lie in some object.
type trial struct {
	*frame
	at source.Address
	// adjacent is set if the frame before it would lie in that object too, at before.
	adjacent bool
	before   source.Address
}

// fitOf weighs the frames of a group, in the trace's order, against t.
func (p *Placer) fitOf(t *target, group []*frame) fit { return p.observedFit(t, group, nil) }

// observedFit also tells each frame's outcome to observe, unless that is nil.
func (p *Placer) observedFit(t *target, group []*frame, observe func(at source.Address, result outcome, isFirm bool)) (total fit) {
	const usualDepth = 64 // which keeps these off the heap
	frames := make([]*frame, 0, usualDepth)
	addresses := make([]source.Address, 0, usualDepth)
	for _, f := range group {
		a, result := t.follow(f)
		switch result {
		case contradicted:
			total.contradiction = f.logged
		case landed:
			frames = append(frames, f)
			addresses = append(addresses, t.Code.WithoutThumbBit(a))
		}
	}
	t.Code.Fetch(addresses)

	var missed []source.Address
	total.alien = len(frames) > 0 && (len(p.frames) > 1 || isFaultSignal(p.trace.Crash))
	for i, f := range frames {
		tried := trial{frame: f, at: addresses[i]}
		if i > 0 && frames[i-1].index == f.index-1 {
			tried.adjacent, tried.before = true, addresses[i-1]
		}
		result := p.classify(t, tried)
		if observe != nil {
			observe(tried.at, result, p.isFirm(tried))
		}
		total.alien = total.alien && result == miss
		if result == hit {
			total.hits++
		}
		if result == miss && len(missed) < maxMisses && !slices.Contains(missed, tried.at) {
			missed = append(missed, tried.at)
			total.misses++
			if p.isFirm(tried) {
				total.firm++
			}
		}
	}
	// A sample can have no caller at all. Calls count for more, since perf can misread a file.
	if p.sample != nil && total.hits == 0 && len(frames) > 0 && t.Code.Readable() && t.misnames(frames[0].logged, addresses[0]) {
		total.contradiction = frames[0].logged
	}
	if p.sample == nil && total.contradiction == nil && total.hits-total.misses < callsThatOutweighNames {
		t.weighNames(group, &total)
	}
	return total
}

func (p *Placer) classify(t *target, tried trial) outcome {
	a := tried.at
	unstepped := address.Unstepped(a)
	switch {
	case tried.isCallInModule(): // or it would not have landed
		return hit
	case tried.position == parse.Exact || tried.position == parse.UnknownPosition || tried.logged.Doubtful:
		return noCallExpected
	case t.returnsTo(a, tried.position):
		return hit
	case tried.logged.Reworded:
		return noCallExpected
	case t.holds(a) && !t.Code.Readable():
		return unreadable
	case t.isSigreturnNear(a), p.repeatsFault(tried.frame):
		return signalled
	case tried.adjacent && t.isSigreturnNear(tried.before), tried.index > 0 && p.frames[tried.index-1].isTrampoline():
		return signalled
	case t.holds(a) && (t.Symbols().IsEntry(a) || t.Symbols().IsEntry(unstepped)):
		return stub
	}
	return miss
}

// isFirm reports whether a miss lacks the usual excuses: the first frame may be
// exact, the last junk, and one after unseen code may follow a trampoline.
func (p *Placer) isFirm(tried trial) bool {
	return p.isInside(tried.frame) && (tried.adjacent || p.frames[tried.index-1].hasCode())
}

// isInside reports whether a frame is neither the first nor the last.
func (p *Placer) isInside(f *frame) bool { return f.index > 0 && f.index < len(p.frames)-1 }

// returnsTo reports whether a is where a frame in the given position should be.
func (t *target) returnsTo(a source.Address, position parse.Position) bool {
	return position != parse.Adjusted && t.Code.FollowsCall(a) || position != parse.ReturnAddress && t.Code.InCall(a)
}

// isSigreturnNear reports whether a is a signal trampoline, perhaps stepped back.
func (t *target) isSigreturnNear(a source.Address) bool {
	return t.Code.IsSigreturn(a) || t.Code.IsSigreturn(address.Unstepped(a))
}
