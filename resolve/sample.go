package resolve

import (
	"path"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/locate"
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
			s.mapping = p.likeliest(s, p.holdingOffset(s))
			s.isFileOffset = s.mapping != nil
		}
		if at := holding(s); at >= 0 && s.mapping == nil {
			s.mapping = &mappings[at]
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

// likeliest picks the first file in which the offset follows a call, or else
// the main program, which was mapped first.
func (p *placer) likeliest(s *slot, mappings []*parse.Mapping) *parse.Mapping {
	if len(mappings) == 0 {
		return nil
	}
	for i := 0; len(mappings) > 1 && s.position != parse.Exact && i < len(mappings); i++ {
		m := mappings[i]
		for _, c := range p.resolver.search(locate.Name{Mapped: m.Object, BuildID: m.BuildID}).Tier(0) {
			t := p.resolver.target(c.File)
			if a, _ := t.fromOffset(parse.FileOffset, parse.Offset(s.Logged.Address)); t.Code.FollowsCall(a) || t.Code.InCall(a) {
				return m
			}
		}
	}
	return mappings[0]
}
