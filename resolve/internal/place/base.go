package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
)

// This file is about frames that give an address and an offset, but name no object:
//
//	{"b":"55D0C1A00000","o":"121A"}
//
// Frames with one base are in one object, and an offset alone would fit many.

// showsBase reports whether a frame has both numbers, and its offset is not a link-time address.
func (f *frame) showsBase() bool {
	return f.logged.HasAddress && (f.kind == parse.BaseRelative || f.kind == parse.FileOffset) && f.kind == f.logged.Kind
}

// placeByBases gives each base the given object that fits its frames best.
func (p *Placer) placeByBases() {
	type offer struct {
		target *target
		frames []*frame
		fit    fit
	}
	var offers []offer
	for _, group := range p.groupsByBase() {
		for _, t := range p.objects.given {
			if fit := p.fitOf(t, group); t.holdsAll(group) && t.isShownBy(group, fit) {
				offers = append(offers, offer{t, group, fit})
			}
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return b.fit.compare(a.fit) })
	for _, o := range offers {
		if o.frames[0].open() && !p.isLoaded(o.target) {
			p.apply(choice{target: o.target}, o.frames)
		}
	}
}

func (p *Placer) groupsByBase() (groups [][]*frame) {
	const maxBases = 64
	var bases []address.Bias
	for i := range p.frames {
		f := &p.frames[i]
		if !f.open() || f.target != nil || !f.showsBase() {
			continue
		}
		base := address.BaseOf(f.logged)
		at := slices.Index(bases, base)
		switch {
		case at >= 0:
			groups[at] = append(groups[at], f)
		case len(bases) < maxBases:
			bases = append(bases, base)
			groups = append(groups, []*frame{f})
		}
	}
	return groups
}

func (t *target) holdsAll(group []*frame) bool {
	return !slices.ContainsFunc(group, func(f *frame) bool {
		a, result := t.follow(f)
		return result != landed || !t.holds(a)
	})
}

// isShownBy takes a name in place of a second call, since one call can be luck.
func (t *target) isShownBy(group []*frame, fit fit) bool {
	named := slices.ContainsFunc(group, func(f *frame) bool {
		a, _ := t.follow(f)
		return t.Symbols().IsCalled(address.StepFor(f.position).Back(a), f.logged.Symbol)
	})
	return fit.firm == 0 && !fit.refutes() && (named || fit.hits >= convincingHits)
}
