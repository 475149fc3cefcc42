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
	placer   placer

	gathered      []*Batch // placed, and not yet looked up
	frames, bytes int      // in gathered
	hurry         bool     // no more input is coming soon
	resolved      []*Batch
}

// One pass over the objects serves up to this much of a log.
const (
	maxGatheredFrames = 200_000
	maxGatheredBytes  = 16 << 20
)

// A wait is what a held batch is waiting for.
type wait struct {
	mapAfter int64 // offset of its last trace that could use a map, or -1
	profile  bool  // that trace is a profile's, whose map is certain to follow
	sample   *space.Sample
}

// NewLog starts a log whose names are to be spelled in the given style. The
// previous log must have ended.
func (r *Resolver) NewLog(style Style) *Log {
	l := &Log{resolver: r, style: style}
	l.placer.Log = l
	return l
}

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
	l.waits, l.end, l.hurry = append(l.waits, w), batch.Start+int64(len(batch.Text)), false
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

// Pause stops waiting for what might come, for when input has gone quiet. A
// profile still waits for its memory map.
func (l *Log) Pause() {
	l.hurry = true
	l.timeline.Drain()
	for i := range l.waits {
		if !l.waits[i].profile {
			l.waits[i].mapAfter = -1
		}
	}
}

// End says that no batch follows, so that [Log.Next] returns all that are held.
func (l *Log) End() {
	for i := range l.waits {
		l.waits[i].profile = false
	}
	l.Pause()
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

// Next returns the oldest batch, resolved, or nil if none is ready.
//
// Batches are placed as they come, but looked up together: when enough have
// gathered, or after Pause or End. An ordinary log takes one pass over each object.
func (l *Log) Next() (*Batch, error) {
	for len(l.resolved) == 0 {
		if len(l.waits) == 0 || !l.over(l.waits[0]) {
			if !l.hurry || len(l.gathered) == 0 {
				return nil, nil
			}
			l.lookUp()
			break
		}
		l.waits = l.waits[1:]
		parsed, err := l.held.Pop()
		if err != nil {
			return nil, err
		}
		if l.gather(parsed); l.frames == 0 || l.frames > maxGatheredFrames || l.bytes > maxGatheredBytes {
			l.lookUp()
		}
	}
	batch := l.resolved[0]
	l.resolved[0], l.resolved = nil, l.resolved[1:]
	return batch, nil
}

// gather places every frame of a batch.
func (l *Log) gather(parsed *parse.Batch) {
	count := 0
	for i := range parsed.Traces {
		count += len(parsed.Traces[i].Frames)
	}
	if l.frames == 0 && count > 0 {
		l.resolver.refresh(l.style)
	}
	batch := &Batch{Text: parsed.Text, Start: parsed.Start, Traces: make([]Trace, len(parsed.Traces))}
	l.gathered, l.frames, l.bytes = append(l.gathered, batch), l.frames+count, l.bytes+len(batch.Text)

	frames := make([]Frame, count)
	for i := range parsed.Traces {
		logged := &parsed.Traces[i]
		n := len(logged.Frames)
		batch.Traces[i], frames = Trace{Logged: logged, Frames: frames[:n:n], Types: l.types(logged)}, frames[n:]
		l.placer.place(&batch.Traces[i])
	}
	l.maps.Forget(parsed.Start + int64(len(parsed.Text)))
}

// lookUp resolves the addresses of all gathered batches at once.
func (l *Log) lookUp() {
	l.resolver.answer(l.gatheredFrames)
	for f, trace := range l.gatheredFrames {
		if l.resolver.finish(f, trace); len(f.Locations) == 0 {
			l.respell(f.Logged)
		}
	}
	l.resolved, l.gathered, l.frames, l.bytes = l.gathered, nil, 0, 0
}

// respell puts the names that the log gave a frame in the style of all others.
func (l *Log) respell(f *parse.Frame) {
	f.Symbol = l.resolver.speller.spell(f.Symbol)
	for i := range f.Locations {
		f.Locations[i].Function = l.resolver.speller.spell(f.Locations[i].Function)
	}
}

func (l *Log) gatheredFrames(yield func(*Frame, *parse.Trace) bool) {
	for _, batch := range l.gathered {
		for _, t := range batch.Traces {
			for i := range t.Frames {
				if !yield(&t.Frames[i], t.Logged) {
					return
				}
			}
		}
	}
}

func (l *Log) types(t *parse.Trace) (types []string) {
	for i := 0; t.Profile != nil && i < len(t.Profile.Types); i++ {
		types = append(types, names.Type(t.Profile.Types[i], l.style.internal()))
	}
	return types
}
