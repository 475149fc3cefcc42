package symlist

import (
	"slices"
	"sort"
)

// A span gives the addresses from start up to end to one symbol.
type span struct {
	start, end Address
	symbol     int
}

// An index finds the newest span that holds an address.
//
// It is a merge sort that can pause. Spans lie in a stack of runs, each sorted,
// free of overlaps and less than half as long as the older run below it. So
// there are few runs to search, and a small addition leaves the long ones alone.
type index struct {
	spans   []span
	runs    []int // where each run begins in spans, oldest first
	scratch []span
}

func (x *index) add(s span) {
	if s.start >= s.end {
		return
	}
	x.runs = append(x.runs, len(x.spans))
	x.spans = append(x.spans, s)
	for len(x.runs) > 1 {
		older, newer := x.topRuns()
		if 2*len(newer) < len(older) {
			break
		}
		x.mergeTopRuns()
	}
}

// compact leaves a single run, for the quickest searches.
func (x *index) compact() {
	for len(x.runs) > 1 {
		x.mergeTopRuns()
	}
	x.scratch = nil
}

func (x *index) find(a Address) (symbol int, ok bool) {
	end := len(x.spans)
	for _, start := range slices.Backward(x.runs) {
		run := x.spans[start:end]
		i := sort.Search(len(run), func(i int) bool { return run[i].end > a })
		if i < len(run) && run[i].start <= a {
			return run[i].symbol, true
		}
		end = start
	}
	return 0, false
}

func (x *index) topRuns() (older, newer []span) {
	n := len(x.runs)
	return x.spans[x.runs[n-2]:x.runs[n-1]], x.spans[x.runs[n-1]:]
}

func (x *index) mergeTopRuns() {
	older, newer := x.topRuns()
	x.runs = x.runs[:len(x.runs)-1]
	if older[len(older)-1].end <= newer[0].start {
		return
	}
	if need := len(older) + len(newer); cap(x.scratch) < need {
		x.scratch = make([]span, 0, need)
	}
	x.scratch = overlay(x.scratch[:0], older, newer)
	x.spans = append(x.spans[:x.runs[len(x.runs)-1]], x.scratch...)
}

// overlay appends to out all of newer and what it leaves uncovered of older,
// in order. It overwrites older.
func overlay(out, older, newer []span) []span {
	i := 0
	for _, top := range newer {
		for ; i < len(older) && older[i].start < top.end; i++ {
			below := &older[i]
			if below.start < top.start {
				out = append(out, span{below.start, min(below.end, top.start), below.symbol})
			}
			if below.end > top.end {
				below.start = top.end
				break
			}
		}
		out = append(out, top)
	}
	return append(out, older[i:]...)
}
