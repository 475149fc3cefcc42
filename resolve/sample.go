package resolve

import (
	"path"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// mapSample gives the frames of a recording's sample their mappings.
//
// Older perf prints a callchain's file-backed entries as file offsets. One
// entry that can only be an offset shows that they all are.
func (p *placer) mapSample() {
	mappings := p.sample.Mappings
	holding := func(s *slot) int {
		return slices.IndexFunc(mappings, func(m parse.Mapping) bool { return m.Contains(s.Logged.Address) })
	}
	offsets := slices.ContainsFunc(p.slots, func(s slot) bool { return holding(&s) < 0 && len(p.holdingOffset(&s)) > 0 })
	for i := range p.slots {
		s := &p.slots[i]
		if offsets {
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
		if suited := slices.DeleteFunc(slices.Clone(mappings), func(m *parse.Mapping) bool { return !p.suits(s, m) }); len(suited) > 0 {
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

// suits reports whether a mapping's file has what a frame says lies at its
// offset: a function that starts where its symbol does, and for a caller, a call.
func (p *placer) suits(s *slot, m *parse.Mapping) bool {
	return slices.ContainsFunc(p.resolver.search(locate.Name{Mapped: m.Object, BuildID: m.BuildID}).Tier(0), func(c locate.Candidate) bool {
		t := p.resolver.target(c.File)
		a, _ := t.fromOffset(parse.FileOffset, parse.Offset(s.Logged.Address))
		if s.Logged.HasSymbolOffset && !t.Symbols().IsEntry(a-source.Address(s.Logged.SymbolOffset)) {
			return false
		}
		// With --call-graph dwarf, a caller is one less than its return address.
		return s.position == parse.Exact || t.Code.FollowsCall(a) || t.Code.FollowsCall(a+1)
	})
}
