package parse

import (
	"bytes"
	"cmp"
	"slices"
)

// A table is a memory map that may still grow.
type table struct {
	Map
	heard tick
}

const maxMappings = 1 << 18

func (s *stream) mappingOf(m *match, kind Kind) Mapping {
	mapping := Mapping{
		Start: Address(m.hex(fStart)), End: Address(m.hex(fEnd)), Kind: kind, Offset: Offset(m.hex(fFileOffset) + m.hex(fELF)),
		Object: s.intern(m.bytes(fObject)), BuildID: s.intern(bytes.ToLower(m.bytes(fBuildID))),
		Executable: !m.has(fPermissions) || bytes.ContainsAny(m.bytes(fPermissions), "xX"),
	}
	if m.has(fSize) {
		mapping.End = mapping.Start + Address(m.hex(fSize))
	}
	return mapping
}

// tableRow is for a row of a memory map, which can serve any trace near it.
func tableRow(kind Kind) action {
	return func(s *stream, m *match) {
		row, partial := s.mappingOf(m, kind), kind == TextRelative
		if t := s.table; t != nil {
			// A list of libraries comes in no order; a full map never goes back.
			if s.now-t.heard > followWindow || t.Partial != partial || !partial && row.Start < t.Mappings[len(t.Mappings)-1].End {
				s.closeTable()
			}
		}
		if s.table == nil {
			s.table = &table{Map: Map{Start: s.siteOf(m).Line, Partial: partial}}
			s.endTrace()
		}
		if s.table.heard = s.now; len(s.table.Mappings) < maxMappings {
			s.table.Mappings = append(s.table.Mappings, row)
		}
	}
}

// withinTable is for a line that stands between the rows of a memory map.
func withinTable(s *stream, _ *match) {
	if s.table != nil && s.now-s.table.heard <= followWindow {
		s.table.heard = s.now
	}
}

func (f *finder) closeTable() {
	if f.table == nil {
		return
	}
	slices.SortFunc(f.table.Mappings, func(a, b Mapping) int { return cmp.Compare(a.Start, b.Start) })
	f.found.Maps, f.table = append(f.found.Maps, f.table.Map), nil
}

// A context is what one producer has said about its own objects. It serves only
// that producer's later traces.
type context struct {
	dialect  *dialect
	pid      int
	mappings []Mapping
	modules  map[string]module // by name or number
}

type module struct{ object, buildID string }

const maxContext = 8192

// of returns the context that m adds to, forgetting another producer's.
func (c *context) of(m *match) *context {
	if c.dialect != m.rule.dialect || c.pid != m.int(fPID) || len(c.mappings)+len(c.modules) > maxContext {
		*c = context{dialect: m.rule.dialect, pid: m.int(fPID), modules: map[string]module{}}
	}
	return c
}

func (c *context) serving(d *dialect, pid int) []Mapping {
	if c.dialect != d || c.pid != 0 && c.pid != pid {
		return nil
	}
	return slices.Clip(c.mappings)
}

// ownMapping is for a mapping that a producer prints for its own traces.
func ownMapping(kind Kind) action {
	return func(s *stream, m *match) {
		c, mapping := s.context.of(m), s.mappingOf(m, kind)
		if m.has(fModule) {
			named := c.modules[m.string(fModule)]
			mapping.Object, mapping.BuildID = named.object, named.buildID
		}
		c.mappings = append(c.mappings, mapping)
		keepWaiting(s, m)
	}
}

// ownModule is for a line that gives an object's build ID ahead of the frames.
func ownModule(s *stream, m *match) {
	key := m.string(fObject)
	if m.has(fModule) {
		key = m.string(fModule)
	}
	s.context.of(m).modules[key] = module{m.string(fObject), string(bytes.ToLower(m.bytes(fBuildID)))}
	keepWaiting(s, m)
}

// keepWaiting lets any number of mappings stand between a heading and its stack.
func keepWaiting(s *stream, _ *match) {
	if s.report.heard = s.now; s.draft != nil && s.draft.count == 0 {
		s.draft.heard = s.now
	}
}

// forget is for a line after which earlier mappings and modules no longer hold.
func forget(s *stream, _ *match) { s.context = context{} }

// both does one action and then another.
func both(first, second action) action {
	return func(s *stream, m *match) {
		first(s, m)
		second(s, m)
	}
}
