package dialect

import "btfilt/parse/internal/model"

// heapCounts are the blocks and bytes that are in use, and in brackets those that ever were.
const heapCounts = `{count}: +{bytes} \[ *{totalcount}: +{totalbytes}\]`

// startHeap is for the heading of a heap profile, which has a rate if that was sampled.
func startHeap(m *match) {
	m.yield(ProfileStart).Weighing = &Weighing{Rate: m.decimal(fCount), Trailer: "memory map"}
}

func startHeapEntry(m *match) { m.yield(ProfileEntry).Profile = m.heapEntry() }

// heapEntry has its weights in pairs, of blocks and of their bytes.
func (m *match) heapEntry() *model.Profile {
	return &model.Profile{Count: m.decimal(fBytes), Heading: m.site(), Weights: []model.Weight{
		{Measure: model.Measure{Name: "alloc_objects", Unit: "count"}, Value: m.decimal(fTotalCount), Advice: m.rule.advice},
		{Measure: model.Measure{Name: "alloc_space", Unit: "bytes"}, Value: m.decimal(fTotalBytes), Advice: m.rule.advice},
		{Measure: model.Measure{Name: "inuse_objects", Unit: "count"}, Value: m.decimal(fCount)},
		{Measure: model.Measure{Name: "inuse_space", Unit: "bytes"}, Value: m.decimal(fBytes), Default: true},
	}}
}
