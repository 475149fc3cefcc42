package dialect

// jemalloc is a heap profile. Its memory map comes after all the stacks:
//
//	heap_v2/524288
//	@ 0x7f64ba6a2630 0x562082262362
//	  t*: 206: 52736 [0: 0]
//	  t0: 206: 52736 [0: 0]
func jemalloc() *Dialect {
	return &Dialect{Name: "jemalloc", NotCrash: true, MapFollows: true, rules: []rule{
		{hint: "heap_v2/", pattern: `^heap_v2/{count}$`, do: startHeap},
		{pattern: `^@(?: (?<list>0x[0-9a-fx ]+))?$`, each: `0x{address}`, do: addCountedStack},
		{pattern: `^ +t\*: ` + heapCounts + `$`, do: countHeapEntry, advice: "jemalloc records it only with prof_accum:true"},
		{pattern: `^ +t\d+: \d+: \d+ \[`, do: ignore}, // one thread's share
	}}
}

func addCountedStack(m *match) {
	m.yield(CountedStart)
	for item := range m.items() {
		item.yieldFrame(CountedFrame)
	}
}

func countHeapEntry(m *match) { m.yield(Count).Profile = m.heapEntry() }
