package place

import (
	"slices"
	"strconv"
	"strings"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
)

// This file finds the instruction where a signal struck, if nothing has marked it.
// That matters where it comes right after a call, and so looks like a return address:
//
//	item = find(); return item->price;
//	log(); __builtin_trap();

// maxHandlerFrames is how deep a signal's handler is taken to be when it takes a stack.
const maxHandlerFrames = 4

// settleFault puts a crash on the instruction that was there to cause it.
func (p *Placer) settleFault() {
	crash := p.trace.Crash
	if crash == "" || p.trace.Bystander {
		return
	}
	// The last two are a sanitizer's word for the signal, and the kernel's.
	trapped := crash == "SIGTRAP" || crash == "TRAP" || crash == "int3"
	if trapped || isFaultSignal(crash) {
		p.markFault(p.findFault(trapped || crash == "SIGILL"))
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

// isFaultSignal reports whether an instruction causes the signal, and not a call such as abort.
func isFaultSignal(crash string) bool {
	return crash == "SIGSEGV" || crash == "SIGBUS" || crash == "SIGFPE" || crash == "SIGILL"
}

// findFault returns the index of a frame, or -1.
func (p *Placer) findFault(trapped bool) int {
	isMarked := func(f frame) bool { return f.placed && !f.Trampoline && (f.Interrupted || f.position == parse.Exact) }
	if slices.ContainsFunc(p.frames, isMarked) {
		return -1
	}
	top := p.frames[:min(len(p.frames), maxHandlerFrames+2)]
	if quoted := slices.IndexFunc(top, p.isQuotedInTitle); quoted >= 0 {
		return quoted
	}
	switch {
	case len(top) > 2 && top[0].isSamePlace(&top[1]) && !top[1].isSamePlace(&top[2]):
		return 0 // the handler has put the fault in place of its own frame
	case p.traits.FramePointers:
		return -1
	case trapped:
		return p.findTrap()
	}
	return behindUnseenTrampoline(top)
}

func (p *Placer) isQuotedInTitle(f frame) bool {
	const shortest = 5
	digits := strconv.FormatUint(uint64(f.logged.Address), 16)
	return len(digits) >= shortest && strings.Contains(strings.ToLower(p.trace.Title), digits)
}

func (f *frame) isSamePlace(other *frame) bool {
	return f.placed && other.placed && f.target == other.target && f.Address == other.Address
}

// findTrap prefers one behind unseen code, since some compilers also put one after
// each call that never returns.
func (p *Placer) findTrap() int {
	isTrap := func(f frame) bool {
		return f.position != parse.Adjusted && f.hasCode() && f.target.Code.IsTrap(f.instruction())
	}
	found := slices.IndexFunc(p.frames, func(f frame) bool { return isTrap(f) && f.index > 0 && !p.frames[f.index-1].hasCode() })
	if found < 0 {
		return slices.IndexFunc(p.frames, isTrap)
	}
	return found
}

// behindUnseenTrampoline goes by its address. It is aligned as a function is, and
// a return address seldom.
func behindUnseenTrampoline(top []frame) int {
	for i := 1; i < len(top)-1; i++ {
		f, next := &top[i], &top[i+1]
		if f.Trampoline {
			break
		}
		if !f.placed && f.logged.HasAddress && address.IsAlignedAsFunction(f.logged.Address) {
			if next.logged.FollowsGap {
				break
			}
			return next.index
		}
	}
	return -1
}

// markFault also takes the frame's repeat, if it has one.
func (p *Placer) markFault(index int) {
	if index < 0 || !p.frames[index].placed || p.frames[index].position == parse.Adjusted {
		return
	}
	fault := &p.frames[index]
	p.takeAsExact(fault)
	if index+1 < len(p.frames) && fault.isSamePlace(&p.frames[index+1]) {
		p.frames[index+1].position = parse.Exact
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
