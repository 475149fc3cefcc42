package stacks

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// notices tell what the chosen measure leaves out. AlsoCounted is the index of one that is added to it, or -1.
func (ms *measures) notices(p *Profile, alsoCounted int, options Options) []string {
	chosen := p.Measures[p.Weight]
	rivals := ms.rivalsOf(chosen, options.Weight)
	notices := slices.Concat(rivalsNotice(chosen, rivals, options.Weight), ms.logsNotice(p.Weight, alsoCounted, rivals))
	if ms.overflowed {
		notices = append(notices, fmt.Sprintf("the input has over %d kinds of weight; the rest were left out", maxMeasures))
	}
	if advice := ms.advice[p.Weight]; p.Total == 0 && advice != "" {
		notices = append(notices, fmt.Sprintf("no stack has any %s: %s", chosen.Name, advice))
	}
	periods := slices.Index(ms.all, ofPeriods(chosen.Event))
	if options.Weight == "" && chosen == ofSamples(chosen.Event) && periods >= 0 {
		notices = append(notices, unevenNotice(p, periods)...)
	}
	return notices
}

// rivalsOf returns the titles of the other measures that the user could have meant.
func (ms *measures) rivalsOf(chosen Measure, asked string) (titles []string) {
	for _, i := range ms.defaults {
		other := ms.all[i]
		// An event was asked for without its modifier, or "samples" with several events.
		isAlsoMeant := asked == "" || other.Event != "" && (withoutModifier(other.Event) == asked || asked == samples)
		if isAlsoMeant && other.Title() != chosen.Title() && !slices.Contains(titles, other.Title()) {
			titles = append(titles, other.Title())
		}
	}
	return titles
}

func rivalsNotice(chosen Measure, rivals []string, asked string) []string {
	if rivals == nil {
		return nil
	}
	advice := "choose with --weight"
	if asked != "" {
		advice = "for that, use --weight " + strings.Join(rivals, " or --weight ")
	}
	return []string{fmt.Sprintf("weighing by %s, and not by %s, which cannot be added to it; %s", chosen.Title(), strings.Join(rivals, " or "), advice)}
}

// logsNotice names the logs that count for nothing, unless a rival has told of them.
func (ms *measures) logsNotice(chosen, alsoCounted int, rivals []string) []string {
	isCovered := func(i int) bool { return i == chosen || i == alsoCounted || slices.Contains(rivals, ms.all[i].Title()) }
	var left []logMeasures
	for _, log := range ms.logs {
		if log.indexes != nil && !slices.ContainsFunc(log.indexes, isCovered) {
			left = append(left, log)
		}
	}
	if left == nil {
		return nil
	}
	var has []Measure
	for _, i := range left[0].indexes {
		has = append(has, ms.all[i])
	}
	notice := fmt.Sprintf("%s is left out: its weights (%s) cannot be added to %s", left[0].name, strings.Join(namesOf(has), ", "), ms.all[chosen].Title())
	if len(left) > 1 {
		notice += fmt.Sprintf("; inputs left out in all: %d", len(left))
	}
	return []string{notice}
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
