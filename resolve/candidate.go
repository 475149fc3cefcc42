package resolve

import (
	"cmp"
	"slices"
	"sort"

	"btfilt/parse"
	"btfilt/resolve/internal/place"
)

// withCandidates returns a batch's traces and, among them, its candidates that
// turn out to be traces too. Those come with their placements, by index.
func (l *Log) withCandidates(parsed *parse.Batch) ([]parse.Trace, map[int][]place.Placement) {
	accepted := l.accept(parsed.Candidates)
	if len(accepted) == 0 && len(l.inserted) == 0 {
		return parsed.Traces, nil
	}
	answered := map[int]bool{} // the headings that now have a stack
	for _, j := range accepted {
		answered[j.Trace.Report] = true
	}
	all := accepted
	for _, trace := range parsed.Traces {
		trace.Report = l.renumbered(trace.Report)
		if len(trace.Frames) > 0 || !answered[trace.Report] {
			all = append(all, place.Judgement{Trace: trace})
		}
	}
	if len(accepted) > 0 {
		slices.SortStableFunc(all, func(a, b place.Judgement) int { return cmp.Compare(a.Trace.Line, b.Trace.Line) })
	}

	traces := make([]parse.Trace, len(all))
	placements := map[int][]place.Placement{}
	for i, j := range all {
		traces[i] = j.Trace
		if j.Placements != nil {
			placements[i] = j.Placements
		}
	}
	return traces, placements
}

// accept returns the candidates that the code confirms. A crash that has none
// of those takes the longest that its heading announces.
func (l *Log) accept(candidates []parse.Candidate) (accepted []place.Judgement) {
	confirmed := map[int]bool{} // by report
	var announced []place.Judgement
	for i := range candidates {
		c := &candidates[i]
		if len(c.Readings) == 0 {
			continue
		}
		l.resolver.searched.hold()
		j := l.placer.Judge(c, l.surroundings)
		l.resolver.searched.release(j.Confirmed || c.Announced)
		switch {
		case j.Confirmed && c.Headed:
			j.Trace.Report = l.renumbered(c.Trace.Report)
			confirmed[j.Trace.Report] = true
			accepted = append(accepted, j)
		case j.Confirmed:
			l.inserted = append(l.inserted, c.Trace.Report)
			j.Trace.Report = c.Trace.Report + len(l.inserted)
			accepted = append(accepted, j)
		case c.Announced:
			j.Trace.Report = l.renumbered(c.Trace.Report)
			announced = append(announced, j)
		}
	}
	best := map[int]int{} // indexes into announced, by report
	for i, j := range announced {
		if rival, seen := best[j.Trace.Report]; !seen || isLikelierStack(&j.Trace, &announced[rival].Trace) {
			best[j.Trace.Report] = i
		}
	}
	for i, j := range announced {
		if !confirmed[j.Trace.Report] && (best[j.Trace.Report] == i || j.Trace.Bystander) {
			accepted = append(accepted, j)
		}
	}
	return accepted
}

func isLikelierStack(trace, rival *parse.Trace) bool {
	if trace.Bystander != rival.Bystander {
		return rival.Bystander
	}
	return len(trace.Frames) > len(rival.Frames)
}

// renumbered makes room in the parser's numbers for the reports that it could not count.
func (l *Log) renumbered(report int) int { return report + sort.SearchInts(l.inserted, report) }
