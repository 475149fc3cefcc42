package object

import (
	"fmt"
	"slices"

	"btfilt/resolve/internal/cache"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// checkBodies holds a debug file that has no code against the module's functions.
// In that of another build, some function runs across the gap between two bodies.
func (o *Object) checkBodies(debug *image.File) error {
	const maxGaps = 64
	if o.Module == nil || debug == nil || debug.Code.Present() || !debug.HasDWARF() {
		return nil
	}
	var queries []source.Query // in pairs: the gap, and the byte before it
	bodies := o.Module.Bodies
	for i := len(bodies) - 2; i >= 0; i -= 1 + len(bodies)/maxGaps {
		queries = append(queries, source.Query{Address: bodies[i].End}, source.Query{Address: bodies[i].End - 1})
	}
	slices.Reverse(queries)
	queries = slices.CompactFunc(queries, func(a, b source.Query) bool { return a.Address == b.Address })
	// Damage is reported when frames are looked up.
	_ = dwarf.New(sectionsOf(debug, ""), textPastDummies(debug), companions{o, debug}, cache.Slot{}).Answer(queries)
	for i := 1; i < len(queries); i += 2 {
		if name := outermost(queries[i]); name != "" && name == outermost(queries[i-1]) {
			return fmt.Errorf("%s is from another build", debug.Path)
		}
	}
	return nil
}

func outermost(q source.Query) string {
	if len(q.Chain) == 0 {
		return ""
	}
	return q.Chain[len(q.Chain)-1].Function
}
