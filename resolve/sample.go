package resolve

import (
	"path"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// readNumbering works out what the numbers of a callchain are. Older perf prints
// file-backed entries as file offsets, and in a large program that is not
// position-independent, an offset is a possible address too. The entries vote,
// and a tie goes the way of the sample before.
func (p *placer) readNumbering() {
	votes := 0
	var possible []*slot // as offsets
	for i := range p.slots {
		s, f := &p.slots[i], p.slots[i].Logged
		if f.Kind != parse.AbsoluteOrFileOffset || space.IsAnonymous(f.Object) {
			continue
		}
		tier := p.resolver.search(locate.Name{Object: f.Object}).Tier(0)
		if len(tier) == 0 || !tier[0].File.Code.Present() {
			continue
		}
		t := p.resolver.target(tier[0].File)
		if a, _ := t.fromOffset(parse.FileOffset, parse.Offset(f.Address)); t.holds(a) {
			if possible = append(possible, s); t.Linkage != image.Fixed || t.suits(s, a) {
				votes++
			}
		}
		if a := source.Address(f.Address); t.Linkage == image.Fixed && t.holds(a) && t.suits(s, a) {
			votes--
		}
	}
	if votes != 0 {
		p.offsets = votes > 0
	}
	for _, s := range possible {
		s.isFileOffset = p.offsets && len(p.sample.Mappings) == 0
	}
}

// mapSample gives the frames of a recording's sample their mappings. One entry
// that can only be a file offset shows that they all are.
func (p *placer) mapSample() {
	mappings := p.sample.Mappings
	holding := func(s *slot) int {
		return slices.IndexFunc(mappings, func(m parse.Mapping) bool { return m.Contains(s.Logged.Address) })
	}
	p.offsets = p.offsets || slices.ContainsFunc(p.slots, func(s slot) bool { return holding(&s) < 0 && len(p.holdingOffset(&s)) > 0 })
	for i := range p.slots {
		s := &p.slots[i]
		if p.offsets {
			if fitting := p.holdingOffset(s); len(fitting) > 0 {
				if s.mapping, s.isFileOffset = p.likeliest(s, fitting), true; s.mapping == nil {
					s.fail(NoObject, &cause{detail: "an offset fits several libraries", advice: "add dso to the fields of perf script"})
				}
				continue
			}
		}
		if at := holding(s); at >= 0 {
			s.mapping = &mappings[at]
		} else if s.Object == "" {
			s.Problem = OutsideCode // the events have told of all code, so the unwinder went astray
		}
	}
}

// holdingOffset returns the mappings that a frame could be a file offset into.
func (p *placer) holdingOffset(s *slot) (found []*parse.Mapping) {
	f := s.Logged
	for i := 0; f.Kind == parse.AbsoluteOrFileOffset && i < len(p.sample.Mappings); i++ {
		m := &p.sample.Mappings[i]
		if space.HoldsOffset(m, parse.Offset(f.Address)) && (f.Object == "" || path.Base(f.Object) == path.Base(m.Object)) {
			found = append(found, m)
		}
	}
	return found
}

// likeliest picks the file that an offset is in, when the log names none: the
// only one that it suits, or else the main program. Between libraries it does
// not guess.
func (p *placer) likeliest(s *slot, mappings []*parse.Mapping) *parse.Mapping {
	if len(mappings) > 1 {
		if suited := slices.DeleteFunc(slices.Clone(mappings), func(m *parse.Mapping) bool { return !p.mappingSuits(s, m) }); len(suited) > 0 {
			mappings = suited
		}
	}
	if i := slices.IndexFunc(mappings, func(m *parse.Mapping) bool { return m.Object == p.sample.Program }); i >= 0 {
		return mappings[i]
	}
	if slices.ContainsFunc(mappings, func(m *parse.Mapping) bool { return m.Object != mappings[0].Object }) {
		return nil
	}
	return mappings[0]
}

func (p *placer) mappingSuits(s *slot, m *parse.Mapping) bool {
	return slices.ContainsFunc(p.resolver.search(locate.Name{Mapped: m.Object, BuildID: m.BuildID}).Tier(0), func(c locate.Candidate) bool {
		t := p.resolver.target(c.File)
		a, _ := t.fromOffset(parse.FileOffset, parse.Offset(s.Logged.Address))
		return t.suits(s, a)
	})
}

// suits reports whether a has what a sample's frame says lies there: its
// function, and for a caller, a call.
func (t *target) suits(s *slot, a source.Address) bool {
	if t.Symbols().Compare(a, s.Logged.Symbol) == symtab.Differs || t.startsElsewhere(s.Logged, a) {
		return false
	}
	// With --call-graph dwarf, a caller is one less than its return address.
	return s.position == parse.Exact || t.Code.FollowsCall(a) || t.Code.FollowsCall(a+1)
}

// misnames reports whether perf, which saw the file that ran, found another
// function at a, or another place in it.
func (t *target) misnames(f *parse.Frame, a source.Address) bool {
	switch t.Symbols().Compare(a, f.Symbol) {
	case symtab.Agrees:
		return t.startsElsewhere(f, a)
	case symtab.Differs:
		return true
	default:
		return false
	}
}
