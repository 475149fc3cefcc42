package dialect

import (
	"strings"

	"btfilt/parse/internal/model"
)

const (
	bpftraceMaps   = "bpftrace-maps"
	bpftraceFrames = "bpftrace-frames"
	bpftraceMap    = `^(?<title>@\w*)\[`
)

// tracer is what bpftrace and bcc have in common: both print the stacks that the kernel has walked.
func tracer(name, part string, window int, rules ...rule) *Dialect {
	return &Dialect{
		Name: name, Traits: model.Traits{FramePointers: true}, FirstExact: true, NotCrash: true,
		Window: window, part: part, rules: rules,
	}
}

// bpftrace is the maps that have stacks among their keys:
//
//	@reads[shop,
//	    vfs_read+4
//	,
//	    0x4011f8
//	    main+18
//	, 812]: 3
//
// They hold no keyword, so they are looked for at the start of a log and long
// after the heading, below which a script can print what it likes.
func bpftrace() *Dialect {
	const window = 1 << 20
	d := tracer("bpftrace", bpftraceMaps, window,
		rule{hint: "Attaching |Attached ", also: 'b', pattern: `\bAttach(?:ing|ed) \d+ probes?(?:\.\.\.)?$`, do: ignore},
		rule{pattern: bpftraceMap + `(?:(?<list>.*),)?$`, do: inOrder(startMapEntry, addMapKeys), next: bpftraceFrames},
		// An empty key is a stack that has no frames: "@reads[, shop]: 3".
		rule{pattern: bpftraceMap + `(?<list>(?:.*, )?(?:, .*)?)\]: {count}$`, do: inOrder(startMapEntry, endMapEntry)},
		rule{pattern: bpftraceMap + `.*\]:`, do: ignore},
	)
	d.Opening = 200
	return d
}

// bpftraceStack is the later lines of an entry. They are too plain to count
// anywhere but right below another.
func bpftraceStack() *Dialect {
	const (
		source = `(?:@{file}:{line})?`
		name   = `{symbol}\+{decoffset}` + source
		indent = `^(?: {8}| {4})`
	)
	return tracer("bpftrace", bpftraceFrames, 1,
		rule{pattern: indent + `\[inlined\] {symbol}(?:\+\d+)?` + source + `$`, do: addInlinedCall},
		rule{pattern: indent + `(?:0x{address}|` + name + `)$`, do: addCountedFrame},
		// These are ustack(perf) and ustack(raw).
		rule{pattern: `^\t` + hex + ` {symbol}(?:\+\d+)? \(inlined\)$`, do: addInlinedCall},
		rule{pattern: `^\t{address} (?:0x` + hex + `|` + name + `|{symbol})(?: \((?<object>[/\[].*)\))?$`, do: addCountedFrame},
		rule{pattern: `^{address}$`, do: addCountedFrame},
		rule{pattern: `^,(?: ?(?<list>.*),)?$`, do: inOrder(startPart, addMapKeys)},
		rule{pattern: `^(?:, ?(?<list>.*))?\]: {count}$`, do: endMapEntry, next: bpftraceMaps},
		rule{pattern: `^(?:,.*)?\]:`, do: endStack, next: bpftraceMaps}, // the value is no count, as with hist()
		rule{pattern: indent + `(?<symbol>\S.*)$`, do: addCountedFrame, fallback: true},
	)
}

func startMapEntry(m *match) { m.yield(CountedStart).Name = m.interned(fTitle) }

func startPart(m *match) { m.yield(CountedPart) }

func addMapKeys(m *match) {
	var labels []model.Label
	for key := range strings.SplitSeq(m.interned(fList), ",") {
		if key := strings.TrimSpace(key); key != "" {
			labels = append(labels, model.Label{Value: key})
		}
	}
	if labels != nil {
		m.yield(Keys).Profile = &model.Profile{Labels: labels}
	}
}

func endMapEntry(m *match) {
	addMapKeys(m)
	giveCount(m)
}

func giveCount(m *match) {
	m.yield(Count).Profile = &model.Profile{Count: m.decimal(fCount), Heading: m.site()}
}

func addCountedFrame(m *match) { nameKernel(&m.yieldFrame(CountedFrame).Frame) }

func addInlinedCall(m *match) {
	call := m.location()
	call.Function = m.interned(fSymbol)
	m.yield(InlinedCall).Frame.Locations = []model.Location{call}
}
