package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/source"
)

// settlePositions lets the code and the neighbouring frames overrule what the
// dialect assumed about each frame.
func (p *Placer) settlePositions() {
	callersStepped := p.callersWereStepped()
	stepped := p.traits.FaultStep > 0 && callersStepped
	awaited := p.frames[0].logged.Interrupted && p.frames[0].logged.Address != 0
	afterTrampoline := false
	for i := range p.frames {
		f := &p.frames[i]
		repeats := p.repeatsFault(f)
		f.Interrupted = f.Interrupted || afterTrampoline || repeats
		f.Trampoline = f.isTrampoline()
		switch {
		case f.position == parse.Exact || f.position == parse.UnknownPosition:
		case f.Trampoline:
			f.aimAtTrampoline()
		case repeats:
			awaited = false
			f.restore(f.logged.Address != p.frames[0].logged.Address, p.traits.FaultStep)
		case afterTrampoline && p.skippedFault(f, awaited):
		case f.Interrupted:
			f.restore(stepped && f.position != parse.ReturnAddress, p.traits.FaultStep)
		case !f.hasCode() || f.name.InKernel:
		case p.isUnmarkedFault(f):
			f.restore(stepped, p.traits.FaultStep)
		case f.position == parse.ReturnOrAdjusted && callersStepped && !f.inCall():
			f.position = parse.Exact
		case f.position != parse.Adjusted && !f.followsCall():
			p.takeAsExact(f)
		}
		afterTrampoline = f.Trampoline
	}
	p.settleUnknown()
	p.refuseMisfits()
	p.settleFault()
	p.dropMisread()
	p.dropUnvouched()
}

// dropMisread is for reworded frames and certain callers that neither a call nor a signal explains.
func (p *Placer) dropMisread() {
	for i := range p.frames {
		f := &p.frames[i]
		if (f.logged.Reworded || p.isBelowKnownFault(f)) && f.placed && !f.isExplained() {
			f.placed = false
			f.fail(OutsideCode, nil)
		}
	}
}

// isBelowKnownFault reports whether a frame can only be a caller: the stack starts at
// its fault, and nothing unseen stands between that could have been another signal.
func (p *Placer) isBelowKnownFault(f *frame) bool {
	first := p.frames[0].logged
	if first.Position != parse.Exact || first.Interrupted || p.trace.Crash == "" || f.logged.Position != parse.ReturnAddress {
		return false
	}
	return f.hasCode() && !f.name.InKernel && !f.followsCall() && p.lacksExcuse(f)
}

// lacksExcuse is for a frame in code that follows no call. The first may be exact, the last
// junk, one after unseen code may follow a trampoline, and a function's entry is a stub.
func (p *Placer) lacksExcuse(f *frame) bool {
	return p.isInside(f) && p.frames[f.index-1].hasCode() && !f.target.Symbols().IsEntry(f.instruction())
}

// isExplained takes a name in place of a call for the first frame, or where there is no code.
func (f *frame) isExplained() bool {
	switch {
	case f.Trampoline, f.Interrupted:
		return true
	case f.position != parse.Exact && f.target.returnsTo(f.callSite(f.position), f.position):
		return true
	}
	return (f.index == 0 || !f.hasCode()) && f.isNamedRightly()
}

// callersWereStepped reports whether more of the frames lie in calls than after them.
func (p *Placer) callersWereStepped() bool {
	votes := 0
	for i := range p.frames {
		f := &p.frames[i]
		switch {
		case f.position == parse.Adjusted:
			return true
		case f.position != parse.ReturnOrAdjusted:
		case f.followsCall():
			votes--
		case f.inCall():
			votes++
		}
	}
	return votes > 0
}

// repeatsFault is for a producer that prints "PC: @ 0x1234", and then a stack
// that holds that address again, or that address stepped back.
func (p *Placer) repeatsFault(f *frame) bool {
	fault := p.frames[0].logged
	if f.index == 0 || !fault.Interrupted || !fault.HasAddress {
		return false
	}
	return f.logged.Address == fault.Address || f.index == 1 && address.IsSteppedFrom(f.logged.Address, fault.Address, p.traits.FaultStep)
}

// skippedFault reports whether the frame after a trampoline is a caller, as it is
// by frame pointers or below a line that could not be read. Awaited says that the log has given another address for the fault.
func (p *Placer) skippedFault(f *frame, awaited bool) bool {
	mayBeCaller := p.traits.FramePointers || f.logged.FollowsGap
	if !f.hasCode() {
		return mayBeCaller
	}
	return (mayBeCaller || awaited) && f.target.returnsTo(f.instruction(), f.position)
}

// isUnmarkedFault reports whether a frame that may have been stepped back is in no
// call. A signal struck there, though its trampoline is in code that we cannot see.
func (p *Placer) isUnmarkedFault(f *frame) bool {
	if f.position == parse.ReturnAddress || p.sample != nil || f.index == 0 || p.frames[f.index-1].hasCode() {
		return false
	}
	code := &f.target.Code
	return !f.target.returnsTo(f.instruction(), f.position) && !code.FollowsCall(address.Restored(code, f.Address, p.traits.FaultStep))
}

// restore makes a frame exact, and undoes the step that its producer took from it.
// Between two instructions of a fixed size, it was stepped whatever the dialect says.
func (f *frame) restore(stepped bool, step parse.Size) {
	if !stepped {
		step = 0
	}
	if f.placed && (stepped || f.position == parse.ReturnOrAdjusted) {
		f.Address = address.Restored(&f.target.Code, f.Address, step)
	}
	f.position = parse.Exact
}

// aimAtTrampoline undoes a producer's step back, which leads out of the trampoline.
func (f *frame) aimAtTrampoline() {
	if f.placed && f.target.Code.IsSigreturn(address.Unstepped(f.Address)) {
		f.Address = address.Unstepped(f.Address)
	}
	f.position = parse.Exact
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
	convincingStreak := 3
	if p.trace.Crash != "" { // under a heading, the whole list is one stack
		convincingStreak = 1
	}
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

// refuseMisfits holds a crash's objects to a stricter test in two cases. Bare addresses
// have had no test yet, and where one object is another build, the rest are likely to be.
func (p *Placer) refuseMisfits() {
	isRefused := func(f frame) bool { return f.Problem == WrongBinary && !locate.IsSystem(f.Object) }
	if p.trace.Crash == "" || p.frames[0].logged.Position != parse.UnknownPosition && !slices.ContainsFunc(p.frames, isRefused) {
		return
	}
	fits := map[*target]fit{}
	for i := range p.frames {
		f := &p.frames[i]
		if !f.hasCode() || f.Trampoline || f.Interrupted || f.logged.Doubtful || f.name.BuildID != "" || f.name.InKernel {
			continue
		}
		total := fits[f.target]
		switch {
		case f.target.returnsTo(f.instruction(), parse.UnknownPosition):
			total.hits++
		case p.lacksExcuse(f):
			total.firm++
		}
		fits[f.target] = total
	}
	p.dropOtherBuilds(fits)
}

// dropUnvouched is for a log from another machine, as its missing programs show. Two
// builds of a system library share many addresses, so only a call vouches for a frame.
func (p *Placer) dropUnvouched() {
	isMissing := func(f frame) bool { return f.Problem == NoObject && f.named() && !locate.IsSystem(f.Object) }
	isOwn := func(f frame) bool { return f.placed && !f.target.system }
	if p.trace.Crash == "" || !slices.ContainsFunc(p.frames, isMissing) || slices.ContainsFunc(p.frames, isOwn) {
		return
	}
	for i := range p.frames {
		f := &p.frames[i]
		isVouched := f.Trampoline || f.name.BuildID != "" || f.kind == parse.SymbolRelative || f.mapping != nil
		if f.hasCode() && !isVouched && !f.target.returnsTo(f.instruction(), parse.ReturnOrAdjusted) {
			f.placed = false
			f.fail(NoObject, &Cause{Detail: "nothing shows that this machine's copy is the one that ran"})
		}
	}
}

// isTrampoline reports whether a frame is the code that a signal handler returns to.
func (f *frame) isTrampoline() bool {
	if f.isNamedTrampoline() {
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

func (f *frame) isNamedTrampoline() bool {
	switch f.logged.Symbol {
	case "__restore_rt", "__restore", "__kernel_rt_sigreturn", "__kernel_sigreturn", "__vdso_rt_sigreturn":
		return true
	}
	return false
}
