package assemble

import (
	"cmp"
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
)

// A table is a memory map that may still grow.
type table struct {
	model.Map
	heard speaker.Tick
	// profileLine is that of the heading of the profile that it ends, or 0.
	profileLine int
}

func (t *table) mayGrow(now speaker.Tick) bool {
	const rowWindow = 8
	return now-t.heard <= rowWindow
}

// isPartial recognises a row of a list of libraries, which leaves out the program or generated
// code, or of a list of images, which may have only those that a stack refers to.
func isPartial(row *model.Mapping) bool {
	return row.Kind == model.TextRelative || row.Kind == model.BaseRelative
}

func (s *stream) isInMap(*dialect.Event) bool {
	return s.table != nil && s.table.mayGrow(s.transcript.Now())
}

func (s *stream) continuesMap(e *dialect.Event) bool {
	t := s.table
	if !s.isInMap(e) || t.Partial != isPartial(e.Mapping) {
		return false
	}
	// A list of libraries comes in no order; a full map never goes back.
	return t.Partial || e.Mapping.Start >= t.Mappings[len(t.Mappings)-1].End
}

func (s *stream) startMap(e *dialect.Event) {
	s.CloseMap()
	s.endTrace()
	s.table = &table{Map: model.Map{Start: e.Frame.Site.Line, Partial: isPartial(e.Mapping)}}
	s.endProfileWithMap()
	s.addMapRow(e)
}

func (s *stream) addMapRow(e *dialect.Event) {
	const maxMappings = 1 << 18
	s.keepMapGoing(e)
	if len(s.table.Mappings) < maxMappings {
		s.table.Mappings = append(s.table.Mappings, *e.Mapping)
	}
}

func (s *stream) keepMapGoing(*dialect.Event) { s.table.heard = s.transcript.Now() }

// CloseMap ends the memory map that is being read, if there is one.
func (a *Assembler) CloseMap() {
	if a.table == nil {
		return
	}
	slices.SortFunc(a.table.Mappings, func(a, b model.Mapping) int { return cmp.Compare(a.Start, b.Start) })
	endImages(a.table.Mappings)
	a.found.Maps = append(a.found.Maps, a.table.Map)
	a.table = nil
}

// endImages lets an image of which only the load address is known reach to the next one.
func endImages(sorted []model.Mapping) {
	const largestImage = 1 << 30
	for i := range sorted {
		m := &sorted[i]
		if m.End != 0 || m.Kind != model.BaseRelative {
			continue
		}
		m.End = m.Start + largestImage
		if i+1 < len(sorted) {
			m.End = min(m.End, sorted[i+1].Start)
		}
	}
}

func (s *stream) noteABI(e *dialect.Event) { s.abi = e.Name }
