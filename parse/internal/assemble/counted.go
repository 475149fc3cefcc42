package assemble

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
)

// This file is for the stacks of a profile whose weight is printed below them.

const (
	kernelSpace = 1 << 63
	// maxHeld is the most labels of a stack, and the most inlined calls of a frame.
	maxHeld = 256
)

// uncounted is what is held of a stack until its weight comes.
type uncounted struct {
	measure model.Measure
	inlined []model.Location // into the next frame
	// part is the index of the first frame of its latest part: the kernel's, or the program's.
	part int
}

func (s *stream) startCounted(e *dialect.Event) {
	measure := s.weighingOf(e).Measure
	if measure.Name == "" {
		measure = model.Measure{Name: cmp.Or(e.Name, "stacks"), Unit: "count"}
	}
	s.startReport(e.Dialect, byFrame)
	s.open(e.Dialect)
	s.draft.uncounted = &uncounted{measure: measure}
	const advice = "only a plain count is a weight, and a histogram or statistics are not"
	// If no count comes, the stack weighs nothing, and has no say in the default measure.
	s.draft.Profile = &model.Profile{Weights: []model.Weight{{Measure: measure, Advice: advice}}, Heading: model.Site{Line: s.line.Offset}}
}

func (s *stream) awaitsCount(e *dialect.Event) bool {
	return s.draft.uncounted != nil && s.continuesEntry(e)
}

func (s *stream) continuesEntry(e *dialect.Event) bool {
	return s.draft.Profile != nil && s.draft.family == e.Dialect.Family() && s.isAdjacent(e)
}

func (s *stream) beginsParagraph(e *dialect.Event) bool {
	return e.Plain && !bytes.HasPrefix(s.transcript.LineAbove(s.Speaker), []byte(" "))
}

func (s *stream) addCountedFrame(e *dialect.Event) {
	d, f := s.draft, &e.Frame
	if d.count == 0 {
		s.startStack(e)
	}
	last := len(d.Frames) - 1
	if last >= 0 && (d.uncounted.part == d.count || mayEnterKernel(&d.Frames[last]) && !mayEnterKernel(f)) {
		f.Position = model.Exact
	}
	if calls := d.uncounted.inlined; calls != nil {
		if f.Locations == nil {
			f.Locations = []model.Location{{Function: f.Symbol}}
		}
		f.Locations, d.uncounted.inlined = slices.Concat(calls, f.Locations), nil
	}
	s.addFrame(e)
}

// mayEnterKernel reports whether a frame can be the outermost of the kernel's.
func mayEnterKernel(f *model.Frame) bool {
	isEntry := func(prefix string) bool { return strings.HasPrefix(f.Symbol, prefix) }
	entries := [...]string{"entry_SYS", "asm_exc_", "asm_sysvec_", "asm_common_interrupt", "ret_from_fork", "el0t_64_", "el0_sync"}
	return f.Address >= kernelSpace || slices.ContainsFunc(entries[:], isEntry)
}

func (s *stream) holdInlinedCall(e *dialect.Event) {
	if u := s.draft.uncounted; len(u.inlined) < maxHeld {
		u.inlined = append(u.inlined, e.Frame.Locations...)
	}
	s.keepTraceGoing(e)
}

func (s *stream) startPart(e *dialect.Event) {
	s.draft.uncounted.part = s.draft.count
	s.keepTraceGoing(e)
}

func (s *stream) addKeys(e *dialect.Event) {
	p := s.draft.Profile
	for _, label := range e.Profile.Labels[:min(len(e.Profile.Labels), maxHeld-len(p.Labels))] {
		if label.Key == "" {
			label.Key = "key" + strconv.Itoa(len(p.Labels)+1)
		}
		p.Labels = append(p.Labels, label)
	}
	s.keepTraceGoing(e)
}

func (s *stream) takeCount(e *dialect.Event) {
	d, u, p := s.draft, s.draft.uncounted, e.Profile
	if p.Weights == nil {
		p.Weights = []model.Weight{{Measure: u.measure, Value: p.Count, Default: true}}
	}
	s.weigh(e)
	p.Labels = d.Profile.Labels
	if last := len(d.Frames) - 1; e.Dialect.EndsWithCommand && p.Labels == nil && last >= 0 && d.Frames[last].Kind == model.NameOnly {
		p.Labels = []model.Label{{Key: "command", Value: d.Frames[last].Symbol}}
		d.Frames = d.Frames[:last]
		d.count--
	}
	d.Profile, d.uncounted, d.lastLine = p, nil, s.line.Offset
	// In @[ustack, kstack] the innermost frames come last.
	if n := len(d.Frames); n == d.count && 0 < u.part && u.part < n && mayEnterKernel(&d.Frames[n-1]) && !mayEnterKernel(&d.Frames[u.part-1]) {
		d.Frames = slices.Concat(d.Frames[u.part:], d.Frames[:u.part])
	}
	s.closeDraft(e)
}
