package resolve

import (
	"cmp"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/infer"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/space"
)

// placeRest places the frames that name no object or have no load address,
// by the strongest evidence first.
func (p *placer) placeRest() {
	p.placeInGiven(func(s *slot) bool { return s.Logged.Kind == parse.SymbolRelative })
	p.placeBySiblings()
	p.placeInGiven(func(s *slot) bool { return s.Logged.Kind != parse.SymbolRelative })
	p.placeBySiblings()
	for _, t := range p.unloaded() {
		if p.inferBias(t) {
			p.placeBySiblings()
		}
	}
}

// placeBySiblings uses the load addresses that other frames have shown.
func (p *placer) placeBySiblings() {
	for i := range p.slots {
		s := &p.slots[i]
		for j := 0; j < len(p.run.loaded) && s.open() && s.Logged.HasAddress; j++ {
			l := p.run.loaded[j]
			if a := l.bias.Remove(s.Logged.Address); (s.target == nil || s.target == l.target) && l.target.holds(a) {
				s.Object, s.Inferred = cmp.Or(s.Object, l.name), l.inferred
				p.settle(s, l.target, a)
			}
		}
	}
}

// placeInGiven offers frames that name no object to the given objects. Where
// several hold a frame, the one that fits the trace best takes it.
func (p *placer) placeInGiven(eligible func(*slot) bool) {
	type offer struct {
		target *target
		frames []*slot
		fit    fit
	}
	var offers []offer
	for _, t := range p.resolver.given {
		o := offer{target: t}
		for i := range p.slots {
			if s := &p.slots[i]; s.open() && s.target == nil && eligible(s) && p.mayHold(t, s) {
				o.frames = append(o.frames, s)
			}
		}
		if len(o.frames) > 0 {
			o.fit = p.fitOf(t, o.frames)
			offers = append(offers, o)
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return b.fit.compare(a.fit) })
	for _, o := range offers {
		v := verdict{target: o.target}
		if o.fit.refutes() {
			v = wrongBinary(o.target, o.fit)
			v.logged = o.target.Path
		}
		p.apply(v, slices.DeleteFunc(o.frames, func(s *slot) bool { return !s.open() }))
	}
}

func (p *placer) mayHold(t *target, s *slot) bool {
	a, result := t.elfAddress(s)
	if result != placed || !t.holds(a) {
		return result == contradicted
	}
	switch f := s.Logged; {
	case f.Kind != parse.ELFAddress:
		return true
	case f.HasAddress:
		// An offset into some library would be inside a large program too.
		return p.loadedAt(t) == nil && t.Code.FollowsCall(a)
	default:
		return !locate.IsLibrary(t.Path) || len(p.resolver.given) == 1
	}
}

// unloaded returns the objects that could hold open frames if their load address were known.
func (p *placer) unloaded() (targets []*target) {
	add := func(t *target) {
		if t.Linkage == image.Movable && t.Code.Readable() && p.loadedAt(t) == nil && !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	anonymous := false
	for i := range p.slots {
		if s := &p.slots[i]; s.open() && s.target != nil {
			add(s.target)
		} else if s.open() {
			anonymous = true
		}
	}
	for i := 0; anonymous && i < len(p.resolver.given); i++ {
		add(p.resolver.given[i])
	}
	return targets
}

// inferBias works out where t was loaded from the trace's return addresses.
func (p *placer) inferBias(t *target) bool {
	var sites []infer.Site
	tries := 1
	for i := range p.slots {
		s := &p.slots[i]
		if !s.open() || s.target != nil && s.target != t || !space.Plausible(s.Logged.Address) || s.position == parse.Exact || s.Logged.Doubtful {
			continue
		}
		site := infer.Site{Return: s.Logged.Address}
		if i > 0 {
			site.Inner = p.slots[i-1].Logged.Address
		}
		switch s.position {
		case parse.Adjusted:
			site.Return = t.afterCall(site.Return)
		case parse.ReturnOrAdjusted:
			tries = 2
		default:
		}
		sites = append(sites, site)
	}
	if len(sites) < 2 {
		return false
	}
	if t.index == nil {
		var alignment uint64
		for segment := range t.CodeSegments() {
			alignment = segment.Alignment
		}
		t.index = infer.New(&t.Code, t.Text, alignment)
	}
	for range tries {
		if bias, ok := t.index.Bias(sites, tries); ok && !p.namesRuleOut(t, bias) {
			p.run.loaded = append(p.run.loaded, loaded{t, t.Path, bias, true})
			return true
		}
		for i := range sites {
			sites[i].Return = t.afterCall(sites[i].Return)
		}
	}
	return false
}

// namesRuleOut reports whether the names in the log are all those of other
// functions, as when two libraries have the same layout. It takes several,
// since a producer may name an inlined function.
func (p *placer) namesRuleOut(t *target, bias infer.Bias) bool {
	verdicts := map[symtab.Agreement]int{}
	for i := range p.slots {
		s := &p.slots[i]
		if a := bias.Remove(s.Logged.Address) - s.stepBack(); s.open() && s.Logged.Symbol != "" && t.holds(a) {
			verdicts[t.Symbols().Compare(a, s.Logged.Symbol)]++
		}
	}
	return verdicts[symtab.Agrees] == 0 && verdicts[symtab.Differs] >= 2
}
