package stacks

import (
	"cmp"
	"fmt"
	"math"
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
	defaults   []int
	hasProfile bool
	overflowed bool
}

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

// appendValues adds what a trace weighs, by each measure that it has. An entry is nil outside a profile.
func (ms *measures) appendValues(values []value, entry *parse.Profile, options Options) []value {
	add := func(m Measure, amount uint64, isDefault bool) {
		i := ms.indexOf(m)
		if i >= 0 && amount > 0 {
			values = append(values, value{i, amount})
		}
		if i >= 0 && isDefault && !slices.Contains(ms.defaults, i) {
			ms.defaults = append(ms.defaults, i)
		}
	}
	ms.hasProfile = ms.hasProfile || entry != nil
	switch {
	case entry == nil:
		add(ofTraces(), 1, false)
	case len(entry.Weights) > 0:
		for _, w := range entry.Weights {
			add(Measure{Measure: w.Measure}, w.Value, w.Default)
		}
	case len(entry.Types) > 0:
		add(Measure{Measure: parse.Measure{Name: "calls", Unit: count}}, entry.Count, true)
	case entry.Period == 0: // perf was not asked to print it
		add(ofSamples(entry.Event), entry.Count, true)
	default:
		add(ofSamples(entry.Event), entry.Count, options.CountsTraces)
		add(ofPeriods(entry.Event), entry.Period, !options.CountsTraces)
	}
	return values
}

// choose returns the index of the measure to weigh by.
func (ms *measures) choose(options Options) (int, error) {
	switch {
	case options.Weight == "" && len(ms.defaults) > 0:
		return ms.defaults[0], nil
	case options.Weight == "" || len(ms.all) == 0:
		return max(0, ms.indexOf(ofTraces())), nil
	}
	for _, isMeant := range [...]func(Measure) bool{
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
	var offered []string
	for _, m := range ms.all {
		for _, name := range [...]string{m.Name, m.Event} {
			if name != "" && !slices.Contains(offered, name) {
				offered = append(offered, name)
			}
		}
	}
	return 0, fmt.Errorf("--weight %s: the input has no such weight, only %s", options.Weight, strings.Join(offered, ", "))
}

// Title is how a user would ask for the measure.
func (m Measure) Title() string { return cmp.Or(m.Event, m.Name) }

func (ms *measures) notices(p *Profile, options Options) (notices []string) {
	chosen := p.Measures[p.Weight]
	var others []string
	for _, i := range ms.defaults {
		other := ms.all[i]
		// An event was asked for without its modifier, or "samples" with several events.
		isAlsoMeant := other.Event != "" && (withoutModifier(other.Event) == options.Weight || options.Weight == samples)
		if other.Title() != chosen.Title() && (options.Weight == "" || isAlsoMeant) && !slices.Contains(others, other.Title()) {
			others = append(others, other.Title())
		}
	}
	if others != nil {
		notices = append(notices, fmt.Sprintf("weighing by %s, and not by %s, which cannot be added to it; choose with --weight",
			chosen.Title(), strings.Join(others, " or ")))
	}
	if ms.overflowed {
		notices = append(notices, fmt.Sprintf("the input has over %d kinds of weight; the rest were left out", maxMeasures))
	}
	periods := slices.Index(ms.all, ofPeriods(chosen.Event))
	if options.Weight == "" && chosen == ofSamples(chosen.Event) && periods >= 0 {
		notices = append(notices, unevenNotice(p, periods)...)
	}
	return notices
}

// unevenNotice speaks up if counting samples moves some function's share by a tenth of the whole.
func unevenNotice(p *Profile, periods int) []string {
	const misleading = 0.1
	type weights struct{ samples, periods float64 }
	var total weights
	var names []string
	byFunction := map[string]weights{}
	for i := range p.Stacks {
		s := &p.Stacks[i]
		name := "[unknown]"
		if len(s.Frames) > 0 {
			name = p.Frames[s.Frames[0]].Calls[0].Function
		}
		sum, known := byFunction[name]
		if !known {
			names = append(names, name)
		}
		own := weights{float64(s.By(p.Weight)), float64(s.By(periods))}
		byFunction[name] = weights{sum.samples + own.samples, sum.periods + own.periods}
		total = weights{total.samples + own.samples, total.periods + own.periods}
	}
	shift := func(name string) float64 {
		return math.Abs(byFunction[name].samples/total.samples - byFunction[name].periods/total.periods)
	}
	worst := slices.MaxFunc(names, func(a, b string) int { return cmp.Compare(shift(a), shift(b)) })
	if shift(worst) < misleading {
		return nil
	}
	return []string{fmt.Sprintf("samples are counted, but their periods are uneven: %s has %.0f%% of the samples and %.0f%% of the events; to weigh those, use --weight %s",
		worst, 100*byFunction[worst].samples/total.samples, 100*byFunction[worst].periods/total.periods, p.Measures[periods].Name)}
}
