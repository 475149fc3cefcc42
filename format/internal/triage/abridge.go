package triage

import "slices"

const (
	maxSteps  = 30
	maxPeriod = 10
)

// abridge numbers a stack and cuts it down to what is worth reading. It also
// returns how many steps did not fit.
func abridge(steps []Step) (kept []Step, omitted int) {
	hasOwn := slices.ContainsFunc(steps, isOwn)
	for hasOwn && steps[len(steps)-1].Machinery {
		steps = steps[:len(steps)-1]
	}
	for i := range steps {
		steps[i].Number = i
	}
	for len(steps) > 0 && len(kept) < maxSteps {
		shown, skipped := 1, 0
		period, repeated := recursionAt(steps)
		// A run of machinery says enough by its two ends.
		run := slices.IndexFunc(steps, func(s Step) bool { return !s.Machinery })
		if hasOwn && run > 3 {
			period, skipped = 0, run-2
		} else if period > 0 {
			shown, skipped = period, repeated
		}
		kept = append(kept, steps[:shown]...)
		last := &kept[len(kept)-1]
		last.Skipped = skipped
		last.Period = period
		steps = steps[shown+skipped:]
	}
	return kept, len(steps)
}

// recursionAt returns the length of the cycle that a stack starts with, and how
// many steps go on repeating it.
func recursionAt(steps []Step) (period, repeated int) {
	for period := 1; period <= maxPeriod; period++ {
		end := period
		for end < len(steps) && steps[end].Call == steps[end-period].Call && steps[end].Address == steps[end-period].Address {
			end++
		}
		if end >= 3*period {
			return period, end - period
		}
	}
	return 0, 0
}
