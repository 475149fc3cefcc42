package parse

import (
	"bytes"
	"fmt"
	"strings"
	"time"
)

const (
	perfSymbol = `(?: (?<symbol>[^(].*?|\(anon.*?)(?:\+0x{symoffset})?)??`
	perfObject = ` \((?<object>[/\[].*?|inlined)(?:\+0x{fileoffset})?\)`
	perfNames  = perfSymbol + `(?:` + perfObject + `)?$`
	perfPeriod = `(?: +\d+)?(?: +\S+:)?`
	perfThread = `^(?:.*? )??(?:{pid}/)?{thread}(?: +\[\d+\])?` + perfPeriod
	// An address fills 16 columns, which tells it from the numbers before it.
	perfColumns = 16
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
	const stamp = `^(?:.*? )??(?:{pid}/)?{thread} +(?:\[\d+\] +)?{time}:`
	d := perfDialect(`{time}: `,
		rule{pattern: stamp + perfPeriod + ` +{address}` + perfNames, do: perfSample},
		rule{pattern: stamp + `(?: |$)`, do: perfSample},
		rule{pattern: `(?:^|` + perfThread + ` +?)` + perfAddress() + perfSymbol + perfObject + `$`, do: perfSample},
	)
	d.opening = 200
	return d
}

// untimedPerf is perf script with a field list that leaves out the time. Its
// samples can be mere numbers, so they count only after one of its events.
func untimedPerf() *dialect {
	return perfDialect(`(?:^|[^: ] +)`,
		rule{pattern: `(?:^|` + perfThread + ` +?)` + perfAddress() + perfNames, do: perfSample},
		rule{pattern: perfThread + `$`, do: perfSample},
	)
}

// perfDialect takes what stands before an event, and the rules for a sample's first line.
func perfDialect(lead string, samples ...rule) *dialect {
	const (
		hint   = "PERF_RECORD_"
		number = `(?:0x)?`
		family = `\({pid}:{thread}\):\({parent}:\d+\)`
	)
	event := lead + hint
	return &dialect{name: "perf", kind: AbsoluteOrFileOffset, position: ReturnOrAdjusted, firstExact: true, notCrash: true, rules: append([]rule{
		{hint: hint, do: perfEvent(Mmap), pattern: event + `MMAP2? {pid}/{thread}: \[` + number + `{start}\(` + number + `{size}\) @ ` +
			number + `{fileoffset}(?: <{buildid}>| [^\]]*)?\]: (?<permissions>[-rwxps]+) {object}$`},
		{hint: hint, pattern: event + `COMM exec: .*:{pid}/{thread}$`, do: perfEvent(Exec)},
		{hint: hint, pattern: event + `COMM: .*:{pid}/{thread}$`, do: perfEvent(Rename)},
		{hint: hint, pattern: event + `FORK` + family, do: perfEvent(Fork)},
		{hint: hint, pattern: event + `EXIT` + family, do: perfEvent(Exit)},
		{hint: hint, pattern: event, do: cue},
		{pattern: `^\t(?: +{address}|(?<address>[0-9a-f]{16}))` + perfNames, do: perfCaller},
	}, samples...)}
}

// perfAddress is a blank and an address that is padded to its columns.
func perfAddress() string {
	var widths []string
	for digits := 4; digits <= perfColumns; digits++ {
		widths = append(widths, fmt.Sprintf(` {%d}(?<address>[1-9a-f][0-9a-f]{%d})`, 1+perfColumns-digits, digits-1))
	}
	return `(?:` + strings.Join(widths, "|") + `)`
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
	if m.has(fThread) {
		s.sample = Profile{Sampled: true, Thread: m.int(fThread), Time: perfTime(m)}
	}
	s.openSample(m)
	if at := m.spans[fAddress]; !at.Empty() && int(at.End)-len(bytes.TrimRight(m.text[:at.Start], " ")) > perfColumns {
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
	if d == nil || d.closed || d.Profile == nil || !d.Profile.Sampled || s.now-d.heard > 1 && d.count > 0 && !s.afterSourceLine(d) {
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

// afterSourceLine reports whether only the line of -F +srcline has come since
// the last entry, and not the empty line that ends a callchain.
func (s *stream) afterSourceLine(d *draft) bool {
	return s.now-d.heard == 2 && bytes.HasPrefix(s.lineAbove(s.speaker), []byte("  "))
}

func (s *stream) perfFrame(m *match) Frame {
	f := s.frameOf(m)
	if f.Object == "inlined" {
		f.Object = ""
	}
	if f.Object == "" && f.Address>>48 == 0xffff {
		f.Object = "[kernel.kallsyms]" // as perf says with the dso field
	}
	return f
}
