package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// chooseNumbering is for a producer whose numbers changed their meaning between
// releases. The reading with more support holds for the whole trace, and a tie
// goes the way of the report's last trace.
func (p *Placer) chooseNumbering(table *space.Space) {
	if p.traits.Alternative == parse.Absolute {
		return
	}
	stated := p.support()
	p.read(reread(p.trace.Frames, p.traits.Alternative))
	p.consultMaps(table)
	alternative := p.support()
	if alternative != stated {
		p.run.alternative = alternative > stated
	}
	if !p.run.alternative {
		p.read(p.trace.Frames)
		p.consultMaps(table)
	}
}

// retryAsStepped is for a program that steps its addresses back before it has them
// printed as return addresses, in a layout of its own. That shows in objects being refused.
func (p *Placer) retryAsStepped(table *space.Space) {
	const convincing = 4
	isRefused := func(f frame) bool {
		return f.Problem == WrongBinary && f.position == parse.ReturnAddress && f.logged.Lead != ""
	}
	if p.sample != nil || p.traits.Alternative != parse.Absolute || !slices.ContainsFunc(p.frames, isRefused) {
		return
	}
	stepped := slices.Clone(p.trace.Frames)
	for i := range stepped {
		if stepped[i].Position == parse.ReturnAddress {
			stepped[i].Position = parse.ReturnOrAdjusted
		}
	}
	trial := NewPlacer(p.objects, func(_, _ string) {})
	trial.start(p.trace, nil)
	trial.placeNamedAfresh(stepped, table)
	inCalls := map[source.Address]bool{}
	for i := range trial.frames {
		f := &trial.frames[i]
		if f.Problem == WrongBinary && !locate.IsSystem(f.Object) {
			return
		}
		if f.inCall() && !f.followsCall() {
			inCalls[f.Address] = true
		}
	}
	if len(inCalls) >= convincing {
		p.placeNamedAfresh(stepped, table)
	}
}

func (p *Placer) placeNamedAfresh(frames []parse.Frame, table *space.Space) {
	p.run = run{report: p.run.report}
	p.read(frames)
	p.consultMaps(table)
	p.placeNamed()
}

// reread returns frames as they would be if their numbers were of another kind.
func reread(frames []parse.Frame, kind parse.Kind) []parse.Frame {
	frames = slices.Clone(frames)
	for i := range frames {
		f := &frames[i]
		switch {
		case f.Kind == parse.NameOnly:
		case kind == parse.SymbolRelative && f.Kind == parse.Absolute:
			f.Kind = parse.NameOnly
		case kind != parse.SymbolRelative && f.Kind == parse.Absolute:
			f.Kind, f.Offset = kind, parse.Offset(f.Address)
		case kind != parse.SymbolRelative:
			f.Kind = kind
		}
		f.Address, f.HasAddress = 0, false
	}
	return frames
}

// support sums, over the trace's objects, how well the best file for each bears
// out the frames as they are now read.
func (p *Placer) support() (total int) {
	var unnamed []*frame
	for i := range p.frames {
		f := &p.frames[i]
		if f.named() && !f.grouped {
			total += p.supportByName(f.name, p.groupWith(f))
		} else if !f.named() && f.open() {
			unnamed = append(unnamed, f)
		}
	}
	for i := range p.frames {
		p.frames[i].grouped = false
	}
	for _, t := range p.objects.given {
		held := slices.DeleteFunc(slices.Clone(unnamed), func(f *frame) bool { return !p.mayHold(t, f) })
		total += p.supportIn(t, held)
	}
	return total
}

// supportByName looks no further than the first files that have code. Without
// a build ID that costs no download.
func (p *Placer) supportByName(name locate.Name, group []*frame) (best int) {
	search := p.objects.search(name)
	for i := 0; search.Tier(i) != nil; i++ {
		settled := false
		for _, c := range search.Tier(i) {
			if name.BuildID == "" || c.File.HasID(name.BuildID) {
				best = max(best, p.supportIn(p.objects.target(c.File), group))
				settled = settled || c.File.Code.Present() || name.BuildID != ""
			}
		}
		if settled {
			break
		}
	}
	return best
}

// supportIn is never negative, since a file that does not fit may be the wrong one.
func (p *Placer) supportIn(t *target, group []*frame) int {
	fit := p.fitOf(t, group)
	if fit.refutes() || slices.ContainsFunc(group, func(f *frame) bool { return p.disownsAddress(t, f) }) {
		return 0
	}
	// Names are not weighed once calls are enough, so they must not outvote calls.
	support := fit.hits - fit.misses
	if fit.agreed > 0 {
		support = min(support+1, callsThatOutweighNames)
	}
	return max(0, support)
}

// disownsAddress checks an address that the alternative reading has set aside.
// It is false only in counting from the frame's own function, and not from its
// symbol, so it still tells one build from another.
func (p *Placer) disownsAddress(t *target, f *frame) bool {
	logged := &p.trace.Frames[f.index]
	if f.kind != parse.SymbolRelative || f.logged.HasAddress || !logged.HasAddress {
		return false
	}
	a, result := t.follow(f)
	start, known := t.Symbols().StartOf(address.StepFor(f.position).Back(a))
	_, possible := address.ShownBy(&t.Code, address.InFunction(start, logged.SymbolOffset), logged.Address)
	return result == landed && known && !possible
}

// dropFunctionStarts is for the same false addresses. With no symbol the offset
// is 0, as in "(?+0x0) [0x5a0c10]", which leaves the start of the function. One
// such address that follows a call shows that they are true.
func (p *Placer) dropFunctionStarts() {
	isTrue := func(f frame) bool { return f.kind == parse.Absolute && f.followsCall() }
	if p.traits.Alternative != parse.SymbolRelative || slices.ContainsFunc(p.frames, isTrue) {
		return
	}
	for i := range p.frames {
		f := &p.frames[i]
		if !f.placed || f.kind != parse.Absolute || f.position == parse.Exact || f.isTrampoline() {
			continue
		}
		if f.target.Symbols().IsEntry(f.instruction()) {
			f.placed = false
			f.fail(NoDebugInfo, &Cause{Detail: "the log gives only the start of a function"})
		}
	}
}
