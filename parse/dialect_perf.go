package parse

import (
	"bytes"
	"time"
)

// perf is the output of perf script. Before 6.12 it prints the callchain's
// file-backed entries as file offsets:
//
//	shop 11300/11302   466.333609:   10000000 cpu-clock:
//		            11f8 spin+0x12 (/srv/bin/shop)
//
// Its lines hold no keyword, so they are looked for at the start of a log and
// after any event.
func perf() *dialect {
	const (
		stamp  = `^.*? +(?:{pid}/)?{thread} +(?:\[\d+\] +)?{time}:`
		event  = `(?:{time}: |^)PERF_RECORD_`
		number = `(?:0x)?`
		named  = `(?: (?<symbol>[^(].*?|\(anon.*?)(?:\+0x{symoffset})?)??(?: \((?<object>[/\[].*?|inlined)(?:\+0x{fileoffset})?\))?$`
		family = `\({pid}:{thread}\):\({parent}:\d+\)`
	)
	return &dialect{name: "perf", kind: AbsoluteOrFileOffset, position: ReturnOrAdjusted, firstExact: true, notCrash: true, opening: 200, rules: []rule{
		{hint: "PERF_RECORD_", do: perfEvent(Mmap), pattern: event + `MMAP2? {pid}/{thread}: \[` + number + `{start}\(` + number + `{size}\) @ ` +
			number + `{fileoffset}(?: <{buildid}>| [^\]]*)?\]: (?<permissions>[-rwxps]+) {object}$`},
		{hint: "PERF_RECORD_", pattern: event + `COMM exec: .*:{pid}/{thread}$`, do: perfEvent(Exec)},
		{hint: "PERF_RECORD_", pattern: event + `COMM: .*:{pid}/{thread}$`, do: perfEvent(Rename)},
		{hint: "PERF_RECORD_", pattern: event + `FORK` + family, do: perfEvent(Fork)},
		{hint: "PERF_RECORD_", pattern: event + `EXIT` + family, do: perfEvent(Exit)},
		{hint: "PERF_RECORD_", pattern: event, do: cue},
		{pattern: `^\t(?: +{address}|(?<address>[0-9a-f]{16}))` + named, do: perfCaller},
		{pattern: stamp + `(?: +\d+)?(?: +\S+:)? +{address}` + named, do: perfSample},
		{pattern: stamp + `(?: |$)`, do: perfSample},
	}}
}

func perfEvent(kind EventKind) action {
	return func(s *stream, m *match) {
		s.endTrace()
		if m.has(fTime) {
			s.sample.Time = perfTime(m)
		}
		// Samples that have no heading belong to whoever was last heard of.
		s.sample.Sampled, s.sample.Thread = true, m.int(fThread)
		event := Event{Line: s.line, Time: s.sample.Time, Kind: kind, PID: m.int(fPID), Thread: m.int(fThread), Parent: m.int(fParent)}
		if kind == Mmap {
			event.Mapping = s.mappingOf(m, FileOffset)
		}
		s.found.Events = append(s.found.Events, event)
	}
}

func perfTime(m *match) time.Duration {
	t, _ := time.ParseDuration(m.string(fTime) + "s") // its shape was checked
	return t
}

func (s *stream) openSample(m *match) {
	s.startReport(m.rule.dialect)
	s.report.pid = m.int(fPID)
	s.open(m.rule.dialect).Profile = &Profile{Count: 1, Sampled: true, Thread: s.sample.Thread, Time: s.sample.Time}
}

func perfSample(s *stream, m *match) {
	s.sample = Profile{Sampled: true, Thread: m.int(fThread), Time: perfTime(m)}
	s.openSample(m)
	// An address fills 16 columns, which tells it from a period that ends a heading.
	const columns = 16
	if at := m.spans[fAddress]; !at.Empty() && int(at.End)-len(bytes.TrimRight(m.text[:at.Start], " ")) > columns {
		f := s.perfFrame(m)
		if f.Kind == AbsoluteOrFileOffset {
			f.Kind = Absolute
		}
		s.add(m, f)
		s.endTrace()
	}
}

func perfCaller(s *stream, m *match) {
	if !s.sample.Sampled && !m.has(fObject) {
		return // nothing has shown that this is perf's output
	}
	d := s.draft
	if d == nil || d.closed || d.Profile == nil || !d.Profile.Sampled || s.now-d.heard > 1 && d.count > 0 {
		s.openSample(m)
		d = s.draft
	}
	f := s.perfFrame(m)
	if n := len(d.Frames); n > 0 {
		const kernelSpace = 1 << 63
		previous := &d.Frames[n-1]
		if previous.Address >= kernelSpace && f.Address < kernelSpace {
			f.Position = Exact
		}
		// With --call-graph dwarf, an address is repeated for each inlined function.
		if previous.Address == f.Address && bytes.HasSuffix(s.lineAbove(s.speaker), []byte("(inlined)")) {
			f.Position, d.Frames = previous.Position, d.Frames[:n-1]
		}
	}
	s.add(m, f)
}

func (s *stream) perfFrame(m *match) Frame {
	f := s.frameOf(m)
	if f.Object == "inlined" {
		f.Object = ""
	}
	return f
}
