package place

import (
	"cmp"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/infer"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/space"
)

// placeRest places the frames that name no object or have no load address,
// by the strongest evidence first.
func (p *Placer) placeRest() {
	p.placeByBases()
	p.placeInGiven(func(f *frame) bool { return f.logged.Kind == parse.SymbolRelative })
	p.placeBySiblings()
	p.placeInGiven(func(f *frame) bool { return f.logged.Kind != parse.SymbolRelative })
	p.placeBySiblings()
	for _, t := range p.unloaded() {
		if p.inferBias(t) || p.deduceBias(t) {
			p.placeBySiblings()
		}
	}
}

// placeBySiblings uses the load addresses that other frames have shown.
func (p *Placer) placeBySiblings() {
	for i := range p.frames {
		f := &p.frames[i]
		for j := 0; j < len(p.run.loaded) && f.open() && f.logged.HasAddress; j++ {
			l := p.run.loaded[j]
			if a := l.bias.Remove(f.logged.Address); (f.target == nil || f.target == l.target) && l.target.holds(a) {
				f.Object = cmp.Or(f.Object, l.name)
				f.Inferred = l.inferred
				p.settle(f, l.target, a)
			}
		}
	}
}

// placeInGiven offers frames that name no object to the given objects. Where
// several hold a frame, the one that fits the trace best takes it.
func (p *Placer) placeInGiven(eligible func(*frame) bool) {
	type offer struct {
		target *target
		frames []*frame
		fit    fit
	}
	var offers []offer
	for _, t := range p.objects.given {
		o := offer{target: t}
		for i := range p.frames {
			if f := &p.frames[i]; f.open() && f.target == nil && eligible(f) && p.mayHold(t, f) {
				o.frames = append(o.frames, f)
			}
		}
		if len(o.frames) > 0 {
			o.fit = p.fitOf(t, o.frames)
			offers = append(offers, o)
		}
	}
	// A debug file fits any frames, so a binary that does as well comes first.
	lacksCode := func(o offer) int {
		if o.target.Code.Present() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Or(b.fit.compare(a.fit), lacksCode(a)-lacksCode(b)) })
	for i, o := range offers {
		// Only one slice of a fat file has run.
		isSibling := func(other offer) bool {
			return other.target != o.target && other.target.Slices[0] == o.target.Slices[0]
		}
		sibling := slices.IndexFunc(offers, isSibling)
		chosen := choice{target: o.target}
		switch {
		case 0 <= sibling && sibling < i:
			continue
		case o.fit.refutes():
			chosen = wrongBinary(o.target, o.fit)
			chosen.logged = o.target.Path
		case sibling > i && offers[sibling].fit.compare(o.fit) == 0:
			chosen = severalBuilds(o.target, offers[sibling].target)
			chosen.logged = o.target.Path
		}
		p.apply(chosen, slices.DeleteFunc(o.frames, func(f *frame) bool { return !f.open() }))
	}
}

func (p *Placer) mayHold(t *target, f *frame) bool {
	a, result := t.follow(f)
	if result != landed || !t.holds(a) {
		return result == contradicted
	}
	logged := f.logged
	switch {
	case logged.Kind != parse.ELFAddress:
		return !f.showsBase() // its base has been tried
	case logged.HasAddress:
		// An offset into some library would be inside a large program too.
		return !p.isLoaded(t) && t.Code.FollowsCall(a)
	default:
		return !locate.IsLibrary(t.Path) || len(p.objects.given) == 1
	}
}

// unloaded returns the objects that could hold open frames if their load address were known.
func (p *Placer) unloaded() (targets []*target) {
	add := func(t *target) {
		if t.Linkage == image.Movable && t.Code.Readable() && !p.isLoaded(t) && !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	anonymous := false
	for i := range p.frames {
		if f := &p.frames[i]; f.open() && f.target != nil {
			add(f.target)
		} else if f.open() {
			anonymous = true
		}
	}
	for i := 0; anonymous && i < len(p.objects.given); i++ {
		add(p.objects.given[i])
	}
	return targets
}

// inferBias works out where t was loaded from the trace's return addresses.
func (p *Placer) inferBias(t *target) bool {
	var sites []infer.Site
	tries := 1
	for i := range p.frames {
		f := &p.frames[i]
		if !f.open() || f.target != nil && f.target != t || !space.Plausible(f.logged.Address) || f.position == parse.Exact || f.logged.Doubtful {
			continue
		}
		site := infer.Site{Return: f.logged.Address}
		if i > 0 {
			site.Inner = p.frames[i-1].logged.Address
		}
		switch f.position {
		case parse.Adjusted:
			site.Return = address.AfterCall(&t.Code, site.Return)
		case parse.ReturnOrAdjusted:
			tries = 2
		default:
		}
		sites = append(sites, site)
	}
	if len(sites) < infer.MinSites {
		return false
	}
	for range tries {
		bias, ok := t.calls().Bias(sites, tries)
		if ok && !p.namesRuleOut(t, bias) {
			p.run.loaded = append(p.run.loaded, loaded{target: t, name: t.Path, bias: bias, inferred: true})
			return true
		}
		for i := range sites {
			sites[i].Return = address.AfterCall(&t.Code, sites[i].Return)
		}
	}
	return false
}

// deduceBias serves frames that name t but are too few to infer from. If its code
// is smaller than the step between load addresses, only one of those can hold them.
func (p *Placer) deduceBias(t *target) bool {
	var bias address.Bias
	count := 0
	for i := range p.frames {
		f := &p.frames[i]
		if !f.open() || f.target != t || !f.logged.HasAddress {
			continue
		}
		own, only := address.OnlyBias(&t.Layout, f.logged.Address)
		a := own.Remove(f.logged.Address)
		if !only || count > 0 && own != bias || f.position != parse.Exact && !t.returnsTo(a, f.position) {
			return false
		}
		bias = own
		count++
	}
	if count == 0 || p.namesRuleOut(t, bias) {
		return false
	}
	p.run.loaded = append(p.run.loaded, loaded{target: t, name: t.Path, bias: bias, inferred: true})
	return true
}

// namesRuleOut reports whether the names in the log are all those of other
// functions, as when two libraries have the same layout. It takes several,
// since a producer may name an inlined function.
func (p *Placer) namesRuleOut(t *target, bias address.Bias) bool {
	const several = 2
	counts := map[symtab.Agreement]int{}
	for i := range p.frames {
		f := &p.frames[i]
		a := address.StepFor(f.position).Back(bias.Remove(f.logged.Address))
		if f.open() && f.logged.Symbol != "" && t.holds(a) {
			counts[t.compareName(a, f.logged.Symbol)]++
		}
	}
	return counts[symtab.Agrees] == 0 && counts[symtab.Differs] >= several
}

// calls returns what is known of the calls in readable code.
func (t *target) calls() *infer.Index {
	if t.index == nil {
		var alignment uint64
		for segment := range t.CodeSegments() {
			alignment = segment.Alignment
		}
		t.index = infer.New(&t.Code, t.Text, alignment)
		t.index.Restrict(t.LoadAlignment)
	}
	return t.index
}
