package assemble

import (
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
)

// A context is what one producer has said about its own objects. It serves only
// that producer's later traces.
type context struct {
	dialect  *dialect.Dialect
	pid      int
	mappings []model.Mapping
	modules  map[string]module // by name or number
	// callers is the position of its callers, if hasCallers is set.
	callers    model.Position
	hasCallers bool
}

type module struct{ object, buildID string }

// contextOf returns the context that an event adds to, forgetting another producer's.
func (s *stream) contextOf(e *dialect.Event) *context {
	const maxEntries = 8192
	c := &s.context
	if c.dialect != e.Dialect || c.pid != e.PID || len(c.mappings)+len(c.modules) > maxEntries {
		*c = context{dialect: e.Dialect, pid: e.PID, modules: map[string]module{}}
	}
	return c
}

func (c *context) serving(d *dialect.Dialect, pid int) []model.Mapping {
	if c.dialect != d || c.pid != 0 && c.pid != pid {
		return nil
	}
	return slices.Clip(c.mappings)
}

// buildIDOf returns the build ID that the producer has given for a frame's object.
func (c *context) buildIDOf(e *dialect.Event) string {
	if c.dialect != e.Dialect {
		return ""
	}
	return c.modules[e.Frame.Object].buildID
}

func (s *stream) addOwnMapping(e *dialect.Event) {
	c, mapping := s.contextOf(e), *e.Mapping
	if e.Name != "" {
		named := c.modules[e.Name]
		mapping.Object, mapping.BuildID = named.object, named.buildID
	}
	c.mappings = append(c.mappings, mapping)
}

func (s *stream) addModule(e *dialect.Event) {
	s.contextOf(e).modules[e.Name] = module{e.Mapping.Object, e.Mapping.BuildID}
}

func (s *stream) noteCallers(e *dialect.Event) {
	c := s.contextOf(e)
	c.callers, c.hasCallers = e.Frame.Position, true
}

// positionOf returns a frame's position, by what its producer has said of its callers.
func (c *context) positionOf(e *dialect.Event) model.Position {
	if c.dialect != e.Dialect || !c.hasCallers {
		return e.Frame.Position
	}
	return c.callers
}

func (s *stream) keepWaiting(*dialect.Event) {
	s.report.heard = s.now
	if s.draft != nil && s.draft.count == 0 {
		s.draft.heard = s.now
	}
}

func (s *stream) forgetContext(*dialect.Event) { s.context = context{} }
