package stacks

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"btfilt/parse"
)

// A Measure is something that stacks are weighed by. No two are ever added together.
type Measure struct {
	parse.Measure
	// Event is set for both measures of one of perf's events: its samples, and their periods.
	Event string
}

const (
	samples = "samples"
	count   = "count"
	// maxMeasures is far more than any recording has. The entries of further ones are left out.
	maxMeasures = 256
)

func ofTraces() Measure { return Measure{Measure: parse.Measure{Name: "traces", Unit: count}} }

func ofSamples(event string) Measure {
	return Measure{parse.Measure{Name: samples, Unit: count}, event}
}

func ofPeriods(event string) Measure {
	unit := count
	if name := withoutModifier(event); name == "cpu-clock" || name == "task-clock" {
		unit = "nanoseconds"
	}
	return Measure{parse.Measure{Name: cmp.Or(event, "period"), Unit: unit}, event}
}

// withoutModifier takes ":u" off "cycles:u", but leaves "sched:sched_switch" whole.
func withoutModifier(event string) string {
	if at := strings.LastIndexAny(event, ":/"); at > 0 && strings.Trim(event[at+1:], "ukhIGHpPSDWebR") == "" {
		event = event[:at]
	}
	// A processor with two kinds of core has "cpu_core/cycles/".
	return event[strings.LastIndexByte(event, '/')+1:]
}

// measures are those that traces have had so far.
type measures struct {
	all []Measure
	// defaults has, for each kind of profile, the index of the measure that weighs it unasked.
	defaults []int
	// advice says, by index, why a measure can be zero throughout.
	advice     [maxMeasures]string
	logs       []logMeasures
	hasProfile bool
	overflowed bool
}

// logMeasures are those that one log has.
type logMeasures struct {
	name    string
	indexes []int
}

func (ms *measures) begin(log string) { ms.logs = append(ms.logs, logMeasures{name: log}) }

// indexOf returns -1 if there are too many.
func (ms *measures) indexOf(m Measure) int {
	i := slices.Index(ms.all, m)
	switch {
	case i >= 0:
		return i
	case len(ms.all) == maxMeasures:
		ms.overflowed = true
		return -1
	}
	ms.all = append(ms.all, m)
	return len(ms.all) - 1
}

// note remembers that the log at hand has a measure, and returns its index or -1.
func (ms *measures) note(m Measure, w parse.Weight) int {
	i := ms.indexOf(m)
	if i < 0 {
		return i
	}
	if w.Default && !slices.Contains(ms.defaults, i) {
		ms.defaults = append(ms.defaults, i)
	}
	if last := len(ms.logs) - 1; last >= 0 && !slices.Contains(ms.logs[last].indexes, i) {
		ms.logs[last].indexes = append(ms.logs[last].indexes, i)
	}
	ms.advice[i] = cmp.Or(ms.advice[i], w.Advice)
	return i
}

// appendValues adds what a trace weighs, by each measure that it has. An entry is nil outside a profile.
func (ms *measures) appendValues(values []value, entry *parse.Profile, options Options) []value {
	add := func(m Measure, w parse.Weight) {
		i := ms.note(m, w)
		if i >= 0 && w.Value > 0 {
			values = append(values, value{i, w.Value})
		}
	}
	ms.hasProfile = ms.hasProfile || entry != nil
	switch {
	case entry == nil:
		add(ofTraces(), parse.Weight{Value: 1})
	case len(entry.Weights) > 0:
		for _, w := range entry.Weights {
			add(Measure{Measure: w.Measure}, w)
		}
	case len(entry.Types) > 0:
		add(Measure{Measure: parse.Measure{Name: "calls", Unit: count}}, parse.Weight{Value: entry.Count, Default: true})
	case entry.Period == 0: // perf was not asked to print it
		add(ofSamples(entry.Event), parse.Weight{Value: entry.Count, Default: true})
	default:
		add(ofSamples(entry.Event), parse.Weight{Value: entry.Count, Default: options.CountsTraces})
		add(ofPeriods(entry.Event), parse.Weight{Value: entry.Period, Default: !options.CountsTraces})
	}
	return values
}

// choose returns the index of the measure to weigh by.
func (ms *measures) choose(options Options) (int, error) {
	switch {
	case options.Weight == "" && len(ms.defaults) > 0:
		return ms.defaults[0], nil
	case len(ms.all) == 0:
		return ms.indexOf(ofTraces()), nil
	case options.Weight == "":
		return max(0, slices.Index(ms.all, ofTraces())), nil
	}
	for _, isMeant := range [...]func(Measure) bool{
		// An event's samples can be had by its name, and gperftools' only as "samples".
		func(m Measure) bool { return m.Name == options.Weight && m.Event == "" },
		func(m Measure) bool { return m.Name == options.Weight },
		func(m Measure) bool {
			return m.Event != "" && m.Name != samples && withoutModifier(m.Event) == options.Weight
		},
		// Without periods, an event's samples are all there is.
		func(m Measure) bool { return m.Event == options.Weight || withoutModifier(m.Event) == options.Weight },
	} {
		if i := slices.IndexFunc(ms.all, isMeant); i >= 0 {
			return i, nil
		}
	}
	return 0, fmt.Errorf("--weight %s: the input has no such weight, only %s", options.Weight, strings.Join(namesOf(ms.all), ", "))
}

// namesOf returns what --weight takes for some measures.
func namesOf(all []Measure) (offered []string) {
	for _, m := range all {
		for _, name := range [...]string{m.Name, m.Event} {
			if name != "" && !slices.Contains(offered, name) {
				offered = append(offered, name)
			}
		}
	}
	return offered
}

// Title is how a user would ask for the measure.
func (m Measure) Title() string { return cmp.Or(m.Event, m.Name) }
