package dialect

// gperftools is a text heap profile. Its memory map comes after all the stacks:
//
//	1:  3145728 [     1:  3145728] @ 0x5563aaf10167 0x5563aaf10184
func gperftools() *Dialect {
	return &Dialect{Name: "gperftools", NotCrash: true, MapFollows: true, rules: []rule{
		{hint: "] @ 0x", pattern: `\b` + heapCounts + ` @ (?<list>0x[0-9a-fx ]+)$`, each: `0x{address}`, do: inOrder(startHeapEntry, addFrame)},
		{hint: "heap profile: ", pattern: `heap profile: .*\] @ (?:heapz?_v2/{count}|\w+)$`, do: startHeap},
		{hint: "PERFILE2", pattern: `^PERFILE2`, do: refusePerfData},
	}}
}

func refusePerfData(m *match) {
	if m.line.Number == 1 {
		m.yield(Notice).Name = "this is perf's binary profile, which btfilt does not read; give it the output of perf script"
	}
}
