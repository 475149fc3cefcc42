package resolve

import (
	"cmp"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/source"
)

// A fit is the evidence, from a trace's frames, that an object is the one that ran.
type fit struct {
	hits   int // return addresses that follow a call
	misses int // distinct ones that do not
	firm   int // misses that no exact frame or junk would explain
	// contradiction is a frame whose symbol lies elsewhere in the object.
	contradiction *parse.Frame
}

func (f fit) clean() bool { return f.misses == 0 && f.contradiction == nil }

// confirms reports whether the frames speak for the object, and none against it.
func (f fit) confirms() bool { return f.hits > 0 && f.firm == 0 && !f.refutes() }

// refutes must never hold for the right object, where a signal can put one
// exact address anywhere in a trace.
func (f fit) refutes() bool {
	return f.contradiction != nil || f.misses > f.hits && (f.misses >= 3 || f.misses == 2 && f.firm > 0)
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

// fitOf weighs the frames of a group, in the trace's order, against t.
func (p *placer) fitOf(t *target, group []*slot) (f fit) {
	const enough = 64
	slots, addresses := make([]*slot, 0, enough), make([]source.Address, 0, enough)
	for _, s := range group {
		switch a, result := t.elfAddress(s); result {
		case contradicted:
			f.contradiction = s.Logged
		case placed:
			slots, addresses = append(slots, s), append(addresses, t.withoutThumbBit(a))
		}
	}
	t.Code.Fetch(addresses)

	var missed []source.Address
	previous, previousAt := -1, source.Address(0)
	for i, s := range slots {
		a := addresses[i]
		adjacent, before := previous == s.index-1, previousAt
		previous, previousAt = s.index, a

		switch {
		case s.position == parse.Exact || s.position == parse.UnknownPosition || s.Logged.Doubtful:
		case t.returnsTo(a, s.position):
			f.hits++
		case t.holds(a) && (!t.Code.Readable() || s.Logged.SymbolSize != 0): // the kernel patches its calls
		case t.Code.IsSigreturn(a) || t.Code.IsSigreturn(a+1) || adjacent && t.Code.IsSigreturn(before) || p.followsTrampoline(s):
		case t.holds(a) && (t.Symbols().IsEntry(a) || t.Symbols().IsEntry(a+1)): // a stub that a new stack returns to
		case len(missed) < enough && !slices.Contains(missed, a):
			missed = append(missed, a)
			if f.misses++; s.index > 0 && s.index < len(p.slots)-1 && (adjacent || p.slots[s.index-1].hasCode()) {
				f.firm++
			}
		}
	}
	// A sample can have no caller at all. Calls count for more, since perf can misread a file.
	if p.sample != nil && f.hits == 0 && len(slots) > 0 && t.Code.Readable() && t.misnames(slots[0].Logged, addresses[0]) {
		f.contradiction = slots[0].Logged
	}
	return f
}

// returnsTo reports whether a is where a frame in the given position should be.
func (t *target) returnsTo(a source.Address, position parse.Position) bool {
	return position != parse.Adjusted && t.Code.FollowsCall(a) || position != parse.ReturnAddress && t.Code.InCall(a)
}

func (s *slot) hasCode() bool { return s.placed && s.target.Code.Readable() }

// isTrampoline reports whether a frame is the code that a signal handler returns to.
func (s *slot) isTrampoline() bool {
	switch s.Logged.Symbol {
	case "__restore_rt", "__restore", "__kernel_rt_sigreturn", "__kernel_sigreturn", "__vdso_rt_sigreturn":
		return true
	}
	if !s.placed {
		return false
	}
	// Sanitizers, which step back, run on the system's C library.
	if s.Logged.Position == parse.Adjusted && !s.target.system {
		return false
	}
	a := s.target.withoutThumbBit(s.address)
	if !s.target.Code.Present() {
		// A debug-only file cannot show the system call, but has its name.
		return s.Logged.Position == parse.ReturnAddress && s.target.Symbols().IsEntry(a) &&
			slices.ContainsFunc(s.target.Symbols().Named("__restore_rt"), func(r source.Range) bool { return r.Start == a })
	}
	return s.target.Code.IsSigreturn(a) || s.Logged.Position != parse.ReturnAddress && s.target.Code.IsSigreturn(a+1)
}

func (p *placer) followsTrampoline(s *slot) bool {
	return s.index > 0 && p.slots[s.index-1].isTrampoline()
}

// settlePositions lets the code and the neighbouring frames overrule what the
// dialect assumed about each frame.
func (p *placer) settlePositions() {
	lead, afterTrampoline := p.slots[0].Logged, false
	for i := range p.slots {
		s := &p.slots[i]
		stepsBack := s.stepBack() != 0
		repeatsLead := i > 0 && lead.Interrupted && lead.HasAddress && s.Logged.Address == lead.Address
		s.Interrupted = s.Interrupted || afterTrampoline || repeatsLead
		afterTrampoline = s.isTrampoline()
		s.Trampoline = afterTrampoline
		switch {
		case !stepsBack:
		case s.Interrupted || afterTrampoline:
			s.position = parse.Exact
		case s.hasCode() && s.Logged.SymbolSize == 0 && !s.target.Code.FollowsCall(s.target.withoutThumbBit(s.address)):
			// It is no return address. Between two that are, a signal struck there.
			s.Interrupted = s.position == parse.ReturnAddress && i > 0 && i < len(p.slots)-1 && !p.slots[i-1].hasCode()
			if s.position = parse.Exact; s.Interrupted {
				p.slots[i-1].Trampoline = true
			}
		}
	}
	p.settleUnknown()
}

// settleUnknown takes bare addresses as exact, unless several in a row follow calls.
func (p *placer) settleUnknown() {
	const convincing = 3
	streak := 0
	for i := range p.slots {
		s := &p.slots[i]
		if s.position != parse.UnknownPosition || !s.placed || !s.target.Code.FollowsCall(s.target.withoutThumbBit(s.address)) {
			streak = 0
			continue
		}
		if streak++; streak >= convincing {
			for j := i - convincing + 1; j <= i; j++ {
				p.slots[j].position = parse.ReturnAddress
			}
		}
	}
}
