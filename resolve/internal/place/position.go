package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/source"
)

// settlePositions lets the code and the neighbouring frames overrule what the
// dialect assumed about each frame.
func (p *Placer) settlePositions() {
	first := p.frames[0].logged
	afterTrampoline := false
	for i := range p.frames {
		f := &p.frames[i]
		// glog prints "PC: @ 0x1234", and then a stack that holds that address again.
		repeatsFirst := i > 0 && first.Interrupted && first.HasAddress && f.logged.Address == first.Address
		f.Interrupted = f.Interrupted || afterTrampoline || repeatsFirst
		f.Trampoline = f.isTrampoline()
		afterTrampoline = f.Trampoline
		switch {
		case address.StepFor(f.position) == 0:
		case f.Interrupted || f.Trampoline:
			f.position = parse.Exact
		case f.hasCode() && !f.name.InKernel && !f.followsCall():
			p.takeAsExact(f)
		}
	}
	p.settleUnknown()
}

// takeAsExact is for a return address that follows no call. In mid-stack, and
// after code that we cannot see, it is where a signal struck.
func (p *Placer) takeAsExact(f *frame) {
	f.Interrupted = f.position == parse.ReturnAddress && p.isInside(f) && !p.frames[f.index-1].hasCode()
	if f.Interrupted {
		p.frames[f.index-1].Trampoline = true
	}
	f.position = parse.Exact
}

// settleUnknown takes bare addresses as exact, unless several in a row follow calls.
func (p *Placer) settleUnknown() {
	// Calls are common, so in a list of sampled addresses two in a row can be chance.
	const convincingStreak = 3
	streak := 0
	for i := range p.frames {
		f := &p.frames[i]
		if f.position != parse.UnknownPosition || !f.followsCall() {
			streak = 0
			continue
		}
		streak++
		if streak >= convincingStreak {
			for j := i - convincingStreak + 1; j <= i; j++ {
				p.frames[j].position = parse.ReturnAddress
			}
		}
	}
}

// isTrampoline reports whether a frame is the code that a signal handler returns to.
func (f *frame) isTrampoline() bool {
	switch f.logged.Symbol {
	case "__restore_rt", "__restore", "__kernel_rt_sigreturn", "__kernel_sigreturn", "__vdso_rt_sigreturn":
		return true
	}
	if !f.placed {
		return false
	}
	t := f.target
	// Sanitizers, which step back, run on the system's C library.
	if f.logged.Position == parse.Adjusted && !t.system {
		return false
	}
	a := f.instruction()
	if !t.Code.Present() {
		// A debug-only file cannot show the system call, but has its name.
		return f.logged.Position == parse.ReturnAddress && t.Symbols().IsEntry(a) &&
			slices.ContainsFunc(t.Symbols().Named("__restore_rt"), func(r source.Range) bool { return r.Start == a })
	}
	return t.Code.IsSigreturn(a) || f.logged.Position != parse.ReturnAddress && t.Code.IsSigreturn(address.Unstepped(a))
}
