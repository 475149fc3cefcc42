package format

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"btfilt/format/internal/stacks"
	"btfilt/resolve"
)

// A weigher is the part that the formats which sum up stacks share.
type weigher struct {
	collector *stacks.Collector
	notice    func(message string)
}

func newWeigher(options Options, how stacks.Options) weigher {
	how.Weight = options.Weight
	return weigher{stacks.NewCollector(how), options.Notice}
}

func (w *weigher) Begin(log string) { w.collector.Begin(log) }

func (w *weigher) Write(batch *resolve.Batch) error {
	for i := range batch.Traces {
		w.collector.Add(&batch.Traces[i])
	}
	return nil
}

func (w *weigher) finish() (*stacks.Profile, error) {
	profile, err := w.collector.Finish()
	if err != nil || w.notice == nil {
		return profile, err
	}
	for _, message := range profile.Notices {
		w.notice(message)
	}
	return profile, nil
}

// spellWeight returns a weight for people to read: "1,204", "24.4 MiB" or "1.25 s".
func spellWeight(weight uint64, m stacks.Measure) string {
	switch m.Unit {
	case "bytes":
		return spellBytes(weight)
	case "nanoseconds":
		return spellSeconds(float64(weight) / float64(time.Second))
	case "microseconds":
		return spellSeconds(float64(weight) / 1e6)
	}
	digits := fmt.Sprint(weight)
	var groups []string
	for first := cmp.Or(len(digits)%3, 3); digits != ""; first = 3 {
		groups, digits = append(groups, digits[:first]), digits[first:]
	}
	return strings.Join(groups, ",")
}

func spellBytes(count uint64) string {
	amount, unit := float64(count), "B"
	for _, larger := range [...]string{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"} {
		if amount >= 1024 {
			amount, unit = amount/1024, larger
		}
	}
	if unit == "B" {
		return fmt.Sprint(count, " B")
	}
	return fmt.Sprintf("%.1f %s", amount, unit)
}

func spellSeconds(seconds float64) string {
	switch {
	case seconds >= 1:
		return fmt.Sprintf("%.2f s", seconds)
	case seconds >= 1e-3:
		return fmt.Sprintf("%.1f ms", seconds*1e3)
	}
	return fmt.Sprintf("%.1f µs", seconds*1e6)
}

// spellAmount is [spellWeight] with what is weighed: "1,204 samples" or "24.4 MiB of inuse_space".
func spellAmount(weight uint64, m stacks.Measure) string {
	number := spellWeight(weight, m)
	switch {
	case strings.Contains(number, " "):
		return number + " of " + m.Name
	case m.Unit != "count" && m.Unit != "":
		return number + " " + m.Unit + " of " + m.Name
	case m.Event != "" && m.Event != m.Name:
		return number + " " + m.Name + " of " + m.Event
	case weight == 1:
		return number + " " + strings.TrimSuffix(m.Name, "s")
	}
	return number + " " + m.Name
}

// spellShare returns a weight as a percentage of a total.
func spellShare(weight, total uint64) string {
	return fmt.Sprintf("%.1f%%", 100*float64(weight)/float64(max(total, 1)))
}
