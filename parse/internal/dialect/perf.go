package dialect

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"time"

	"btfilt/parse/internal/model"
)

const (
	perfSymbol = `(?: (?<symbol>[^(].*?|\(anon.*?)(?:\+0x{symoffset})?)??`
	perfObject = ` \((?<object>[/\[].*?|inlined)(?:\+0x{fileoffset})?\)`
	perfNames  = perfSymbol + `(?:` + perfObject + `)?(?: ilen: \d+)?(?: insn:(?: [0-9a-f]{2})+)?$`
	perfPeriod = `(?: +\d+)?(?: +\S+:)?`
	// With no time, only its padding tells a period from the thread of a command that ends in a number.
	perfThread = `^(?:.*? )??(?:{pid}/)?{thread}(?: +\[\d+\])?(?:  +\d+| \d{10,})?(?: +\S+:)?`
	// An address fills 16 columns, which tells it from the numbers before it.
	perfColumns   = 16
	periodColumns = 10
)

// perf is the output of perf script. Before 6.12 it prints the callchain's
// file-backed entries as file offsets:
//
//	shop 11300/11302   466.333609:   10000000 cpu-clock:
//		            11f8 spin+0x12 (/srv/bin/shop)
//
// Its lines hold no keyword, so they are looked for at the start of a log and
// after any event.
func perf() *Dialect {
	const (
		// The letters are those of -F +misc.
		stamp = `^(?:.*? )??(?:{pid}/)?{thread} +(?:\[\d+\] +)?(?:[KUHGgMESp]+ +)?{time}:`
		// With -F +addr, the address of the data comes before that of the code.
		data = `(?: +[0-9a-f]+ [^(]*\([/\[][^)]*\))?`
	)
	d := perfDialect(`{time}: `,
		rule{pattern: stamp + perfPeriod + data + ` +{address}` + perfNames, do: startSample},
		rule{pattern: stamp + `(?: |$)`, do: startSample},
		rule{pattern: `(?:^|` + perfThread + ` +?)` + perfAddress() + perfSymbol + perfObject + `$`, do: startSample},
	)
	d.Opening = 200
	return d
}

// untimedPerf is perf script with a field list that leaves out the time. Its
// samples can be mere numbers, so they count only after one of its events.
func untimedPerf() *Dialect {
	return perfDialect(`(?:^|[^: ] +)`,
		rule{pattern: `(?:^|` + perfThread + ` +?)` + perfAddress() + perfNames, do: startSample},
		rule{pattern: perfThread + `$`, do: startSample},
	)
}

// perfDialect takes what stands before an event, and the rules for a sample's first line.
func perfDialect(before string, samples ...rule) *Dialect {
	const (
		hint   = "PERF_RECORD_"
		number = `(?:0x)?`
		family = `\({pid}:{thread}\):\({parent}:\d+\)`
	)
	event := before + hint
	return &Dialect{Name: "perf", Traits: model.Traits{FramePointers: true}, kind: model.AbsoluteOrFileOffset, Position: model.ReturnOrAdjusted, FirstExact: true, NotCrash: true, rules: append([]rule{
		{hint: hint, do: changeProcess(model.Mmap), pattern: event + `MMAP2? {pid}/{thread}: \[` + number + `{start}\(` + number + `{size}\) @ ` +
			number + `{fileoffset}(?: <{buildid}>| [^\]]*)?\]: (?<permissions>[-rwxps]+) {object}$`},
		{hint: hint, pattern: event + `COMM exec: .*:{pid}/{thread}$`, do: changeProcess(model.Exec)},
		{hint: hint, pattern: event + `COMM: .*:{pid}/{thread}$`, do: changeProcess(model.Rename)},
		{hint: hint, pattern: event + `FORK` + family, do: changeProcess(model.Fork)},
		{hint: hint, pattern: event + `EXIT` + family, do: changeProcess(model.Exit)},
		{hint: hint, pattern: event, do: ignore},
		{pattern: `^\t(?: +{address}|(?<address>[0-9a-f]{16}))` + perfNames, do: addSampledFrame},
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

// changeProcess is for one of perf's events.
func changeProcess(kind model.EventKind) action {
	return func(m *match) {
		endStack(m)
		e := m.yield(ProcessChange)
		e.Sample = m.sample()
		e.Change = &model.Event{Line: m.line.Number, Kind: kind, PID: e.PID, Thread: e.Sample.Thread, Parent: m.int(fParent)}
		if kind == model.Mmap {
			e.Change.Mapping = *m.mapping(model.FileOffset)
		}
	}
}

func (m *match) sample() Sample {
	sample := Sample{Thread: m.int(fThread), HasThread: m.has(fThread), HasTime: m.has(fTime)}
	if sample.HasTime {
		sample.Time, _ = time.ParseDuration(m.string(fTime) + "s") // its shape was checked
	}
	return sample
}

// startSample is for a sample's first line, which without a callchain also has its one frame.
func startSample(m *match) {
	sample := &m.yield(SampleStart).Sample
	*sample = m.sample()
	at := m.spans[fAddress]
	if at.Empty() || int(at.End)-len(bytes.TrimRight(m.text[:at.Start], " ")) <= perfColumns {
		m.readSampleHeading(sample, m.text)
		return
	}
	m.readSampleHeading(sample, m.text[:at.Start])
	f := &m.yieldPerfFrame(Frame).Frame
	if f.Kind == model.AbsoluteOrFileOffset {
		f.Kind = model.Absolute
	}
	endStack(m)
}

// readSampleHeading reads what stands around the thread and the time. No pattern can,
// since in "466.333609: 10000000 cycles:" the period has the shape of an address.
func (m *match) readSampleHeading(sample *Sample, heading []byte) {
	if !sample.HasThread {
		return
	}
	ids := m.spans[fThread].Start
	if m.has(fPID) {
		ids = m.spans[fPID].Start
	}
	sample.Command = m.reader.intern(bytes.TrimSpace(heading[:ids]))
	rest := bytes.TrimPrefix(heading[max(m.spans[fThread].End, m.spans[fTime].End):], []byte(":"))
	word, rest := cutWord(rest)
	if bytes.HasPrefix(word, []byte("[")) { // the processor
		word, rest = cutWord(rest)
	}
	if len(word) > 0 && len(bytes.TrimLeft(word, "0123456789")) == 0 {
		sample.Period, _ = strconv.ParseUint(string(word), 10, 64) // too many digits give the largest
		word, _ = cutWord(rest)
	}
	if event, isEvent := bytes.CutSuffix(word, []byte(":")); isEvent {
		sample.Event = m.reader.intern(event)
	}
	// With no tid among the fields, only its columns tell the period from one.
	width := int(m.spans[fThread].End) - len(bytes.TrimRight(heading[:ids], " "))
	if !sample.HasTime && sample.Period == 0 && sample.Event != "" && !m.has(fPID) && width >= periodColumns {
		sample.Period, sample.Thread, sample.HasThread = uint64(sample.Thread), 0, false
	}
}

// ThreadlessSample reads a heading that has an event and no thread, as "shop 250000 cpu-clock:". It is
// too plain for a rule, so it is only read once a callchain follows. Any other line gives the zero Sample.
func ThreadlessSample(line []byte) (sample Sample) {
	words := strings.Fields(string(line[:min(len(line), 200)]))
	last := func() string { return words[len(words)-1] }
	if len(words) == 0 || !strings.HasSuffix(last(), ":") || last()[0] <= '9' {
		return Sample{}
	}
	sample.Event, words = strings.TrimSuffix(last(), ":"), words[:len(words)-1]
	if len(words) > 0 {
		if period, err := strconv.ParseUint(last(), 10, 64); err == nil {
			sample.Period, words = period, words[:len(words)-1]
		}
	}
	if len(words) > 0 && strings.HasSuffix(last(), ":") { // the time
		words = words[:len(words)-1]
	}
	sample.Command = strings.Join(words, " ")
	return sample
}

func cutWord(text []byte) (word, rest []byte) {
	word, rest, _ = bytes.Cut(bytes.TrimLeft(text, " "), []byte(" "))
	return word, rest
}

// addSampledFrame is for an entry of a callchain.
func addSampledFrame(m *match) { m.yieldPerfFrame(SampledFrame).Distinctive = m.has(fObject) }

func (m *match) yieldPerfFrame(kind Kind) *Event {
	e := m.yieldFrame(kind)
	f := &e.Frame
	if f.Object == "inlined" {
		f.Object = ""
	}
	nameKernel(f)
	return e
}

// nameKernel gives an address in the kernel the object that perf prints for it.
func nameKernel(f *model.Frame) {
	if f.Object == "" && f.Address>>48 == 0xffff {
		f.Object = "[kernel.kallsyms]"
	}
}
