package parse

import "btfilt/parse/internal/model"

// This file turns what the parser's parts have found into this package's types.

// An exporter serves one batch.
type exporter struct {
	// frames is room for those of all traces.
	frames []Frame
	// Many traces can share a producer's mappings, each having a longer part of them.
	mappings map[*model.Mapping][]Mapping
	// The samples of one command share their labels.
	labels map[*model.Label][]Label
}

func exportBatch(found *model.Batch) Batch {
	count := 0
	for i := range found.Traces {
		count += len(found.Traces[i].Frames)
	}
	for i := range found.Candidates {
		count += len(found.Candidates[i].Trace.Frames)
	}
	e := exporter{frames: make([]Frame, count), mappings: map[*model.Mapping][]Mapping{}, labels: map[*model.Label][]Label{}}
	return Batch{
		Traces:     exportAll(found.Traces, e.trace),
		Candidates: exportAll(found.Candidates, e.candidate),
		Maps:       exportAll(found.Maps, exportMap),
		Events:     exportAll(found.Events, exportEvent),
		Tests:      exportAll(found.Tests, func(t *model.Test) Test { return Test(*t) }),
		Notices:    found.Notices,
	}
}

func exportAll[From, To any](all []From, export func(*From) To) []To {
	if len(all) == 0 {
		return nil
	}
	exported := make([]To, len(all))
	for i := range all {
		exported[i] = export(&all[i])
	}
	return exported
}

func (e *exporter) trace(t *model.Trace) Trace {
	return Trace{
		Line: t.Line, Dialect: t.Dialect, Frames: e.framesOf(t),
		Report: t.Report, Title: t.Title, Crash: t.Crash, Origin: Location(t.Origin), Advice: t.Advice,
		Excerpt: t.Excerpt, Bystander: t.Bystander, Test: t.Test,
		PID: t.PID, KernelRelease: t.KernelRelease, ABI: t.ABI, Mappings: e.mappingsOf(t), MapFollows: t.MapFollows,
		Profile: e.profile(t.Profile),
	}
}

func (e *exporter) candidate(c *model.Candidate) Candidate {
	readings := exportAll(c.Readings, func(clues *[]model.Clue) []Clue { return exportAll(*clues, exportClue) })
	return Candidate{Trace: e.trace(&c.Trace), Readings: readings, Headed: c.Headed, Announced: c.Announced}
}

func exportClue(c *model.Clue) Clue {
	clue := Clue{Words: c.Words}
	exportFrame(&clue.Frame, &c.Frame)
	return clue
}

func (e *exporter) framesOf(t *model.Trace) []Frame {
	count := len(t.Frames)
	if count == 0 {
		return nil
	}
	frames := e.frames[:count:count]
	e.frames = e.frames[count:]
	for i := range frames {
		exportFrame(&frames[i], &t.Frames[i])
	}
	return frames
}

func (e *exporter) mappingsOf(t *model.Trace) []Mapping {
	count := len(t.Mappings)
	if count == 0 {
		return nil
	}
	shared := e.mappings[&t.Mappings[0]]
	for i := len(shared); i < count; i++ {
		shared = append(shared, exportMapping(&t.Mappings[i]))
	}
	e.mappings[&t.Mappings[0]] = shared
	return shared[:count:count]
}

// exportFrame writes in place, since a profile has millions.
func exportFrame(to *Frame, f *model.Frame) {
	to.Address, to.HasAddress = Address(f.Address), f.HasAddress
	to.Kind, to.Offset = Kind(f.Kind), Offset(f.Offset)
	to.Position = Position(f.Position)
	to.Object, to.Lead, to.BuildID, to.Machine = f.Object, f.Lead, f.BuildID, f.Machine
	to.APKOffset = Size(f.APKOffset)
	to.Symbol, to.SymbolSize = f.Symbol, Size(f.SymbolSize)
	to.SymbolOffset, to.HasSymbolOffset = Size(f.SymbolOffset), f.HasSymbolOffset
	to.Interrupted, to.Doubtful, to.Annotated = f.Interrupted, f.Doubtful, f.Annotated
	to.Reworded, to.FollowsGap = f.Reworded, f.FollowsGap
	to.FunctionIndex, to.HasFunctionIndex = f.FunctionIndex, f.HasFunctionIndex
	to.Site = exportSite(&f.Site)
	for _, at := range f.Locations {
		to.Locations = append(to.Locations, Location(at))
	}
}

func exportSite(s *model.Site) Site {
	return Site{
		Line: s.Line, Start: s.Start, End: s.End, Length: s.Length,
		Indent: s.Indent, Quoted: s.Quoted, Break: LineBreak(s.Break), Markup: Markup(s.Markup),
	}
}

func (e *exporter) profile(p *model.Profile) *Profile {
	if p == nil {
		return nil
	}
	return &Profile{
		Count: p.Count, Types: p.Types, Heading: exportSite(&p.Heading), Annotated: p.Annotated,
		Sampled: p.Sampled, Thread: p.Thread, Time: p.Time,
		Weights: exportAll(p.Weights, exportWeight), Event: p.Event, Period: p.Period, Labels: e.labelsOf(p),
	}
}

func exportWeight(w *model.Weight) Weight {
	return Weight{Measure: Measure(w.Measure), Value: w.Value, Default: w.Default, Advice: w.Advice}
}

func (e *exporter) labelsOf(p *model.Profile) []Label {
	if len(p.Labels) == 0 {
		return nil
	}
	shared := e.labels[&p.Labels[0]]
	if len(shared) != len(p.Labels) {
		shared = exportAll(p.Labels, func(l *model.Label) Label { return Label{Key: l.Key, Value: l.Value} })
		e.labels[&p.Labels[0]] = shared
	}
	return shared
}

func exportMapping(m *model.Mapping) Mapping {
	return Mapping{
		Start: Address(m.Start), End: Address(m.End), Offset: Offset(m.Offset), Kind: Kind(m.Kind),
		Executable: m.Executable, Object: m.Object, BuildID: m.BuildID, Machine: m.Machine,
	}
}

func exportMap(m *model.Map) Map {
	return Map{Start: m.Start, Mappings: exportAll(m.Mappings, exportMapping), Partial: m.Partial}
}

func exportEvent(e *model.Event) Event {
	return Event{
		Line: e.Line, Time: e.Time, Kind: EventKind(e.Kind),
		PID: e.PID, Thread: e.Thread, Parent: e.Parent, Mapping: exportMapping(&e.Mapping),
	}
}

func exportTraits(t model.Traits) Traits {
	return Traits{
		Language: Language(t.Language), Layout: Layout(t.Layout), LoneFrameIsPartial: t.LoneFrameIsPartial,
		Alternative: Kind(t.Alternative), FaultStep: Size(t.FaultStep), FramePointers: t.FramePointers, Outside: t.Outside,
		WindowsModules: t.WindowsModules, WebAssembly: t.WebAssembly,
	}
}
