package dialect

import "btfilt/parse/internal/model"

// appleSample is the call graph of sample. A leaf can list several places, and the first stands for all:
//
//	2449 Thread_40961   DispatchQueue_1: com.apple.main-thread  (serial)
//	+ 2449 main  (in shop) + 36  [0x102a6442c]
//	+   2440 ???  (in shop)  load address 0x102a64000 + 0x3e8  [0x102a643e8]
//	+   9 add  (in shop) + 8,20,...  [0x102a64448,0x102a64454,...]
func appleSample() *Dialect {
	const (
		place = ` +\(in {object}\)(?: \+ {decoffset}[\d,.]*| +load address 0x` + hex + ` \+ 0x{base}[\w,.]*)? +\[0x{address}[\w,.]*\]` +
			`(?: +(?<file>\S.*):(?<line>[1-9]\d{0,8})| +\S.*:0)?$`
		node = `(?:^ ?|  |[+!:|] ){count} (?<symbol>\S.*?)`
	)
	return &Dialect{Name: "sample", NotCrash: true, MapFollows: true, OutermostFirst: true, rules: []rule{
		// Below the graph, a table of totals has wider gaps.
		{hint: " (in ", also: '[', pattern: `^ *\d+ {3,}\S.*?` + place, do: endStack},
		{hint: " (in ", also: '[', pattern: node + place, do: addNode},
		{pattern: node + ` +\[0x{address}[\w,.]*\]$`, do: addNode},
		{pattern: `\d Thread_\w`, do: endStack},
	}}
}

// spindump is also the hang and resource reports. A star marks the kernel's frames, which are left out:
//
//	11  main + 36 (shop + 1068) [0x102a6442c]
//	  11  ??? (shop + 1000) [0x102a643e8] (running)
//	   *2  ??? (kernel + 24292) [0xfffffe000b3e1ee4]
func spindump() *Dialect {
	const (
		source = `(?:(?<file>[^():]+):(?<line>[1-9]\d{0,8})(?:[,.:]\d+)? in |[^():]+:0(?:[,.:]\d+)? in )?`
		image  = `(?:<(?<buildid>` + uuid + `)>|(?<object>[^()]+(?:\([^()]*\)[^()]*?)?))`
		node   = `(?:^ ?|  ){count} +(?<symbol>\S.*?)(?: \+ {decoffset})?`
		end    = ` \[0x{address}\](?: \(.*\))?(?: \d+(?:-\d+)?)?$`
	)
	return &Dialect{Name: "spindump", NotCrash: true, MapFollows: true, OutermostFirst: true, rules: []rule{
		{hint: ") [0xffff", also: '*', pattern: `(?:^|\s)\*\d+  +\S.* \+ \d+\) \[0xffff`, do: passForeignFrame},
		{hint: plusDecimal, also: '[', pattern: node + ` \(` + source + image + ` \+ {decbase}\)` + end, do: addNode},
		{pattern: `(?:^ ?|  ){count} +\?\?\?` + end, do: addNode},
		{pattern: `^\s*(?:\d+ +<truncated backtrace>|Thread 0x)`, do: endStack},
		{hint: "Heaviest stack for", pattern: `Heaviest stack for .*:$`, do: func(m *match) { m.yield(FlatPath) }},
	}}
}

// addNode is for a line of a call tree, whose depth is the column of its count.
func addNode(m *match) {
	e := m.yieldFrame(Node)
	e.Number = int(m.spans[fCount].Start)
	e.Profile = &model.Profile{Count: m.decimal(fCount)}
	e.Frame.BuildID = m.uuid(fBuildID)
}
