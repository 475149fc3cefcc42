package place

import (
	"slices"
	"strings"

	"btfilt/parse"
)

// settleTraps puts a crash on the instruction that was there to cause it.
func (p *Placer) settleTraps() {
	crash := p.trace.Crash
	if crash == "" || p.trace.Bystander {
		return
	}
	// The last two are a sanitizer's word for the signal, and the kernel's.
	trapped := crash == "SIGTRAP" || crash == "TRAP" || crash == "int3"
	if trapped || crash == "SIGILL" {
		p.findTrap()
	}
	if !trapped && strings.HasPrefix(crash, "SIG") {
		return
	}
	for i := range p.frames {
		f := &p.frames[i]
		if f.position == parse.Exact && !f.Trampoline && f.followsBreakpoint(trapped) {
			f.position = parse.ReturnAddress
		}
	}
}

// findTrap is for a trap that follows a call, as in "log(); __builtin_trap();",
// and so looks like a return address. Nothing else has marked the fault, and
// its trampoline can be in the unseen code before it, or have been left out.
func (p *Placer) findTrap() {
	isFault := func(f frame) bool { return f.placed && !f.Trampoline && (f.Interrupted || f.position == parse.Exact) }
	if p.traits.FramePointers || slices.ContainsFunc(p.frames, isFault) {
		return
	}
	isTrap := func(f frame) bool {
		return f.position != parse.Adjusted && f.hasCode() && f.target.Code.IsTrap(f.instruction())
	}
	// Some compilers also put one after each call that never returns.
	found := slices.IndexFunc(p.frames, func(f frame) bool { return isTrap(f) && f.index > 0 && !p.frames[f.index-1].hasCode() })
	if found < 0 {
		found = slices.IndexFunc(p.frames, isTrap)
	}
	if found >= 0 {
		p.takeAsExact(&p.frames[found])
	}
}

// followsBreakpoint reports whether an int3 has just run. Its byte also ends other
// instructions, so that takes the signal, or else the trap that usually comes next.
func (f *frame) followsBreakpoint(trapped bool) bool {
	if !f.hasCode() || !f.target.Code.FollowsBreakpoint(f.Address) {
		return false
	}
	return trapped || f.target.Code.IsTrap(f.Address) && !f.target.Symbols().IsEntry(f.Address)
}
