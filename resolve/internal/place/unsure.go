package place

import (
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/source"
)

// dropUnsure leaves out the frames of a confirmed trace that could get a wrong line.
func (h *hearing) dropUnsure(position parse.Position) {
	fits := map[*target]fit{}
	for i := range h.frames {
		f := &h.frames[i]
		if f.In == nil || f.Trampoline {
			continue
		}
		total := fits[f.target]
		if f.target.returnsTo(f.callSite(position), position) {
			// An offset into a function that did not change fits any build.
			if f.kind != parse.SymbolRelative || f.logged.HasAddress {
				total.hits++
				fits[f.target] = total
			}
			if position == parse.ReturnAddress && h.standsBehindHandler(f) {
				h.frames[i-1].Trampoline = true
				// It is a fault right after a call, or by frame pointers the fault's caller.
				f.dropUnless(f.hasOneLineEitherWay())
			}
			continue
		}
		// A signal can have stopped the first frame, or the one after its trampoline.
		mayBeExact := i == 0 || !h.frames[i-1].hasCode() || h.frames[i-1].Trampoline || h.frames[i-1].Address == f.Address
		switch {
		case f.hasCode() && !mayBeExact && !f.target.Symbols().IsEntry(f.instruction()):
			f.logged.Doubtful = true
			f.In, f.Problem = nil, OutsideCode
			if h.isInside(f) {
				total.firm++
				fits[f.target] = total
			}
		case mayBeExact:
			f.dropUnless(f.isSureOfItsLine(position))
		}
	}
	h.dropOtherBuilds(fits)
	for i := range h.frames {
		if f := &h.frames[i]; f.Problem == WrongBinary {
			f.logged.Doubtful = false
		}
	}
}

// standsBehindHandler recognises the frame after a trampoline whose code cannot be
// seen. One unknown frame parts it from the first few, and the call before it stays
// inside its object, so did not lead there.
func (h *hearing) standsBehindHandler(f *frame) bool {
	if f.index > 0 && f.Interrupted && !h.frames[f.index-1].placed && h.trace.Crash != "SIGTRAP" && h.trace.Crash != "SIGILL" {
		return true
	}
	if f.index < 2 || f.index > maxHandlerFrames+1 || !strings.HasPrefix(h.trace.Crash, "SIG") {
		return false
	}
	handler, between := h.frames[:f.index-1], &h.frames[f.index-1]
	if between.placed || !between.logged.HasAddress || between.logged.Object != "" || between.logged.Symbol != "" ||
		slices.ContainsFunc(handler, func(inner frame) bool { return !inner.placed || inner.Interrupted }) {
		return false
	}
	callee, direct := f.target.Code.Callee(f.instruction())
	return direct && f.target.Symbols().IsEntry(callee)
}

// dropOtherBuilds is for an object that the others have carried through. In a build
// with one small change, the calls before that change still fit.
func (p *Placer) dropOtherBuilds(fits map[*target]fit) {
	for i := range p.frames {
		f := &p.frames[i]
		if total := fits[f.target]; f.placed && total.hits < hitsPerSlip*total.firm {
			f.In, f.placed = nil, false
			f.fail(WrongBinary, &Cause{Detail: "some of the return addresses follow no call in " + f.target.Path})
		}
	}
}

// isSureOfItsLine is for a frame that may be exact. With no code, that cannot be
// told; and some producers that step back take a byte from an exact address too.
func (f *frame) isSureOfItsLine(position parse.Position) bool {
	at := f.instruction()
	switch {
	case !f.hasCode():
		return f.hasOneLineEitherWay()
	case position == parse.Adjusted:
		return f.target.agreeAt([]source.Address{at, address.Unstepped(at)}, 0)
	}
	return true
}

func (f *frame) hasOneLineEitherWay() bool {
	at := f.instruction()
	return f.target.agreeAt([]source.Address{address.StepFor(parse.ReturnAddress).Back(at), at}, 0)
}

func (f *frame) dropUnless(isSure bool) {
	if isSure {
		return
	}
	f.In = nil
	f.fail(NoDebugInfo, &Cause{Detail: "the log does not say whether this address is exact", Advice: "give the object with its code, and its libraries"})
}
