package resolve

import (
	"path"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/space"
	"btfilt/resolve/internal/spool"
)

// A Log resolves the batches of one log, in order. It holds a batch back while
// a memory map or an event that its traces need may still come.
type Log struct {
	resolver *Resolver
	style    Style

	held       spool.Queue
	waits      []wait // one for each held batch
	end        int64  // offset up to which batches have been added
	profileEnd int64  // of the latest profile entry whose map comes last

	maps     space.Neighbours
	timeline space.Timeline
	run      run
}

// A wait is what a held batch is waiting for.
type wait struct {
	mapAfter int64 // offset of its last trace that could use a map, or -1
	profile  bool  // that trace is a profile's, whose map is certain to follow
	sample   *space.Sample
}

// NewLog starts a log whose names are to be spelled in the given style.
func (r *Resolver) NewLog(style Style) *Log { return &Log{resolver: r, style: style} }

// Add takes the next batch. Call [Log.Next] until it returns nil.
func (l *Log) Add(batch *parse.Batch) error {
	l.maps.Add(batch.Maps)
	w := wait{mapAfter: -1, sample: l.timeline.Add(batch)}
	for i := range batch.Traces {
		if t := &batch.Traces[i]; usesMap(t) {
			w.mapAfter, w.profile = max(w.mapAfter, t.Frames[0].Site.Line), t.Profile != nil && t.MapFollows
			if w.profile {
				l.profileEnd = w.mapAfter
			}
		}
	}
	l.waits, l.end = append(l.waits, w), batch.Start+int64(len(batch.Text))
	return l.held.Push(&parse.Batch{Text: batch.Text, Start: batch.Start, Traces: batch.Traces})
}

// usesMap reports whether a memory map could place a frame, or complete its object's name.
func usesMap(t *parse.Trace) bool {
	return (t.Profile == nil || !t.Profile.Sampled) && len(t.Mappings) == 0 && slices.ContainsFunc(t.Frames, func(f parse.Frame) bool {
		return needsResolving(&f) && (f.Kind == parse.Absolute || !path.IsAbs(f.Object))
	})
}

// needsResolving is false for a frame that has a line already, or no number.
func needsResolving(f *parse.Frame) bool {
	return f.Kind != parse.NameOnly && (len(f.Locations) == 0 || f.Annotated)
}

// Holding reports whether [Log.Pause] would release a batch.
func (l *Log) Holding() bool { return len(l.waits) > 0 && !l.waits[0].profile }

// Pause stops waiting for what might come, for when input has gone quiet. A
// profile still waits for its memory map.
func (l *Log) Pause() {
	l.timeline.Drain()
	for i := range l.waits {
		if !l.waits[i].profile {
			l.waits[i].mapAfter = -1
		}
	}
}

// End says that no batch follows, so that [Log.Next] returns all that are held.
func (l *Log) End() {
	l.timeline.Drain()
	clear(l.waits)
	for i := range l.waits {
		l.waits[i].mapAfter = -1
	}
}

// Close releases the batches that are still held.
func (l *Log) Close() { l.held.Close() }

func (l *Log) over(w wait) bool {
	last := w.mapAfter
	if w.profile {
		last = l.profileEnd
	}
	return l.timeline.Settled(w.sample) && (w.mapAfter < 0 || l.maps.AnyAfter(w.mapAfter) || l.end-last > space.Reach)
}

// Next resolves and returns the oldest batch, or nil if none is ready.
func (l *Log) Next() (*Batch, error) {
	if len(l.waits) == 0 || !l.over(l.waits[0]) {
		return nil, nil
	}
	l.waits = l.waits[1:]
	parsed, err := l.held.Pop()
	if err != nil {
		return nil, err
	}
	batch := &Batch{Text: parsed.Text, Start: parsed.Start}
	if len(parsed.Traces) > 0 {
		batch.Traces = l.resolve(parsed.Traces)
	}
	l.maps.Forget(parsed.Start + int64(len(parsed.Text)))
	return batch, nil
}

// resolve places every frame, looks up all addresses at once, and hands out the answers.
func (l *Log) resolve(logged []parse.Trace) []Trace {
	r, total := l.resolver, 0
	r.refresh()
	if r.speller.use(l.style) {
		for _, t := range r.targets {
			t.forget()
		}
	}
	for i := range logged {
		total += len(logged[i].Frames)
	}

	traces, frames, lookups := make([]Trace, len(logged)), make([]Frame, total), make([]lookup, total)
	p := placer{Log: l}
	for i, at := 0, 0; i < len(logged); i++ {
		n := len(logged[i].Frames)
		traces[i] = Trace{Logged: &logged[i], Frames: frames[at : at+n : at+n], Types: l.types(&logged[i])}
		p.place(&traces[i], lookups[at:at+n])
		at += n
	}
	r.answer(lookups)
	for i, at := 0, 0; i < len(traces); i++ {
		for j := range traces[i].Frames {
			r.finish(&traces[i].Frames[j], &lookups[at], traces[i].Logged)
			at++
		}
	}
	return traces
}

func (l *Log) types(t *parse.Trace) (types []string) {
	for i := 0; t.Profile != nil && i < len(t.Profile.Types); i++ {
		types = append(types, names.Type(t.Profile.Types[i], l.style.internal()))
	}
	return types
}
