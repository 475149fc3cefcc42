package dialect

import (
	"bytes"
	"cmp"

	"btfilt/parse/internal/model"
)

// addMapRow is for a row of a memory map, which can serve any trace near it.
func addMapRow(kind model.Kind) action {
	return func(m *match) {
		e := m.yield(MapRow)
		e.Mapping = m.mapping(kind)
		e.Frame.Site = m.site()
	}
}

// continueMap is for a line that stands between the rows of a memory map.
func continueMap(m *match) { m.yield(MapFiller) }

// declareMapping is for a mapping that a producer prints for its own traces.
func declareMapping(kind model.Kind) action {
	return func(m *match) {
		e := m.yield(OwnMapping)
		e.Name = m.string(fModule)
		e.Mapping = m.mapping(kind)
		keepWaiting(m)
	}
}

// declareModule is for a line that gives an object's build ID ahead of the frames.
func declareModule(m *match) {
	e := m.yield(Module)
	e.Name = cmp.Or(m.string(fModule), m.string(fObject))
	e.Mapping = &model.Mapping{Object: m.string(fObject), BuildID: m.buildID()}
	keepWaiting(m)
}

// keepWaiting lets any number of such lines stand between a heading and its stack.
func keepWaiting(m *match) { m.yield(Preamble) }

// forgetMappings is for a line after which earlier mappings and modules no longer hold.
func forgetMappings(m *match) { m.yield(Reset) }

func (m *match) mapping(kind model.Kind) *model.Mapping {
	mapping := &model.Mapping{
		Start:      model.Address(m.hex(fStart)),
		End:        model.Address(m.hex(fEnd)),
		Kind:       kind,
		Offset:     model.Offset(m.hex(fFileOffset) + m.hex(fELF)),
		Object:     m.interned(fObject),
		BuildID:    m.buildID(),
		Machine:    m.interned(fMachine),
		Executable: !m.has(fPermissions) || bytes.ContainsAny(m.bytes(fPermissions), "xX"),
	}
	if m.has(fSize) {
		mapping.End = mapping.Start + model.Address(m.hex(fSize))
	}
	if m.has(fCount) {
		mapping.End = mapping.Start + model.Address(m.decimal(fCount))
	}
	return mapping
}
