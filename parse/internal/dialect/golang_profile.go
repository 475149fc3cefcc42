package dialect

import (
	"strconv"

	"btfilt/parse/internal/model"
)

// goProfile is what runtime/pprof writes with debug=1. The lines below an entry are its frames:
// they leave out the runtime's innermost, and are stepped back.
//
//	goroutine profile: total 5
//	3 @ 0x47de8e 0x4dd159 0x484501
//	# labels: {"till":"east"}
//	#	0x4dd158	main.wait+0x18	/src/main.go:7
func goProfile() *Dialect {
	const (
		stack  = ` @(?: 0x[0-9a-fx ]+)?$`
		quoted = `"(?:[^"\\]|\\.)*"`
		// Two empty lines come before the statistics.
		window = 3
	)
	return &Dialect{Name: "go-profile", Traits: model.Traits{Language: model.Go}, Position: model.Adjusted, NotCrash: true, Window: window, rules: []rule{
		{hint: " profile: total ", pattern: `^(?<title>\S+) profile: total {count}$`, do: startGoCounts},
		{hint: "cycles/second=", pattern: `^cycles/second={count}$`, above: `--- (?:contention|mutex):$`, do: startGoDelays},
		{hint: "heap profile: ", pattern: `heap profile: .*\] @ heap/{count}$`, do: startGoHeap},
		{pattern: `^{count}` + stack, do: startEntry},
		{pattern: `^{totalcount} {count}` + stack, do: startDelayEntry},
		{pattern: `^` + heapCounts + stack, do: startHeapEntry},
		{pattern: `^# labels: \{{list}\}$`, each: `(?<title>` + quoted + `):(?<word>` + quoted + `)`, do: giveGoLabels},
		{pattern: `^#\s+0x0$`, do: ignore}, // as in a threadcreate profile, which has no stacks
		{pattern: `^#\s+0x{address}(?:\s+{symbol}\+0x` + hex + `\s+(?<file>\S.*):{line})?$`},
		{pattern: `^# runtime\.MemStats$`, do: endProfile},
	}}
}

func startGoCounts(m *match) {
	m.yield(ProfileStart).Weighing = &Weighing{
		Measure: model.Measure{Name: m.string(fTitle), Unit: "count"}, Total: m.decimal(fCount),
		EndsWithEmptyLine: true,
	}
}

func startGoDelays(m *match) {
	m.yield(ProfileStart).Weighing = &Weighing{CyclesPerSecond: m.decimal(fCount), EndsWithEmptyLine: true}
}

// startGoHeap is for a heading that has twice the rate.
func startGoHeap(m *match) {
	m.yield(ProfileStart).Weighing = &Weighing{Rate: m.decimal(fCount) / 2, Trailer: "memory statistics"}
}

// startDelayEntry has the delay in cycles.
func startDelayEntry(m *match) {
	m.yield(ProfileEntry).Profile = &model.Profile{Count: m.decimal(fTotalCount), Heading: m.site(), Weights: []model.Weight{
		{Measure: model.Measure{Name: "contentions", Unit: "count"}, Value: m.decimal(fCount)},
		{Measure: model.Measure{Name: "delay", Unit: "nanoseconds"}, Value: m.decimal(fTotalCount), Default: true},
	}}
}

func giveGoLabels(m *match) {
	var labels []model.Label
	for item := range m.items() {
		key, keyErr := strconv.Unquote(item.string(fTitle))
		value, valueErr := strconv.Unquote(item.string(fWord))
		if keyErr == nil && valueErr == nil {
			labels = append(labels, model.Label{Key: key, Value: value})
		}
	}
	m.yield(Keys).Profile = &model.Profile{Labels: labels}
}

func endProfile(m *match) { m.yield(ProfileEnd) }
