package resolve

import (
	"btfilt/internal/logpath"
	"btfilt/parse"
	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/place"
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
	placer   *place.Placer
	// inserted holds, for each candidate that became a report, the parser's report before it.
	inserted []int

	pass     pass
	gathered []*Batch // those whose frames are in pass
	bytes    int      // of their text
	hurry    bool     // no more input is coming soon
	resolved []*Batch
}

// A wait is what a held batch is waiting for.
type wait struct {
	mapAfter int64 // offset of its last trace that could use a map, or -1
	profile  bool  // that trace is a profile's, whose map is certain to follow
	sample   *space.Sample
}

// NewLog starts a log whose names are to be spelled in the given style. The
// previous log must have ended.
func (r *Resolver) NewLog(style Style) *Log {
	r.log = &Log{resolver: r, style: style, held: spool.Queue{MaxInMemory: int(r.budget.held)}, placer: place.NewPlacer(r.objects, r.complaints.warn)}
	return r.log
}

// Add takes the next batch, and never changes it. A nil batch, as a parser returns
// when it has none, adds nothing. Call [Log.Next] until it returns nil.
func (l *Log) Add(batch *parse.Batch) error {
	if batch == nil {
		return nil
	}
	l.maps.Add(batch.Maps)
	w := wait{mapAfter: -1, sample: l.timeline.Add(batch)}
	for i := range batch.Traces {
		t := &batch.Traces[i]
		if !usesMap(t) {
			continue
		}
		w.mapAfter = max(w.mapAfter, t.Frames[0].Site.Line)
		w.profile = t.Profile != nil && t.MapFollows
		if w.profile {
			l.profileEnd = w.mapAfter
		}
	}
	for i := range batch.Candidates {
		for _, clues := range batch.Candidates[i].Readings {
			w.mapAfter = max(w.mapAfter, clues[0].Frame.Site.Line)
		}
	}
	l.waits = append(l.waits, w)
	l.end = batch.Start + int64(len(batch.Text))
	l.hurry = false
	return l.held.Push(&parse.Batch{Text: batch.Text, Start: batch.Start, Traces: batch.Traces, Candidates: batch.Candidates, Tests: batch.Tests})
}

func isSampled(t *parse.Trace) bool { return t.Profile != nil && t.Profile.Sampled }

// usesMap reports whether a memory map could place a frame, or complete its object's name.
func usesMap(t *parse.Trace) bool {
	if isSampled(t) || len(t.Mappings) > 0 {
		return false
	}
	for i := range t.Frames {
		f := &t.Frames[i]
		if place.Needed(f) && (f.Kind == parse.Absolute || !logpath.IsAbs(f.Object)) {
			return true
		}
	}
	return false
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
func (l *Log) Close() {
	l.held.Close()
	if l.resolver.log == l {
		l.resolver.log = nil
	}
}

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
		l.gather(parsed)
		if !l.pass.usesObject || l.pass.size > l.resolver.budget.passFrames || l.bytes > l.resolver.budget.passBytes {
			l.lookUp()
		}
	}
	batch := l.resolved[0]
	l.resolved[0] = nil
	l.resolved = l.resolved[1:]
	return batch, nil
}

// gather places every frame of a batch.
func (l *Log) gather(parsed *parse.Batch) {
	if l.pass.size == 0 && (len(parsed.Candidates) > 0 || countFrames(parsed.Traces) > 0) {
		l.resolver.refresh(l.style)
	}
	traces, judged := l.withCandidates(parsed)
	batch := &Batch{Text: parsed.Text, Start: parsed.Start, Traces: make([]Trace, len(traces)), Tests: parsed.Tests}
	l.gathered = append(l.gathered, batch)
	l.bytes += len(batch.Text)

	frames, placed := l.pass.extend(countFrames(traces))
	for i := range traces {
		logged := &traces[i]
		n := len(logged.Frames)
		batch.Traces[i] = Trace{Logged: logged, Frames: frames[:n:n], Types: l.types(logged)}
		l.place(logged, judged[i], frames[:n], placed[:n])
		frames, placed = frames[n:], placed[n:]
	}
	l.maps.Forget(parsed.Start + int64(len(parsed.Text)))
}

func countFrames(traces []parse.Trace) (count int) {
	for i := range traces {
		count += len(traces[i].Frames)
	}
	return count
}

// place fills in a trace's frames as far as placing can, and asks for what is
// there. A trace that was a candidate has its placements already.
func (l *Log) place(trace *parse.Trace, placements []place.Placement, frames []Frame, placed []pending) {
	around := l.surroundings(trace)
	pid := trace.PID
	if around.Sample != nil {
		pid = around.Sample.PID
	}
	if placements == nil {
		placements = l.placer.Place(trace, around)
	}
	for i := range placements {
		at := &placements[i]
		frames[i] = Frame{
			Logged: &trace.Frames[i], Object: at.Object, BuildID: at.BuildID, Problem: Problem(at.Problem),
			ELFAddress: ELFAddress(at.Address), HasELFAddress: at.HasAddress,
			Inferred: at.Inferred, Interrupted: at.Interrupted, Trampoline: at.Trampoline, System: at.System,
		}
		placed[i] = pending{step: at.Step, excerpt: trace.Excerpt, counted: trace.Profile != nil, pid: int32(pid), cause: at.Cause}
		if at.In != nil {
			l.resolver.answersOf(at.In).ask(&frames[i], &placed[i])
			l.pass.usesObject = true
		}
	}
}

// surroundings takes traces in order.
func (l *Log) surroundings(trace *parse.Trace) (around place.Surroundings) {
	if isSampled(trace) {
		around.Sample = l.timeline.Take()
		if around.Sample.IsMapped() {
			return around
		}
	}
	if usesMap(trace) {
		around.Map = l.maps.For(trace)
	}
	if around.Map == nil {
		around.Map = space.Best(l.resolver.givenSpaces(), trace.Frames)
	}
	return around
}

// lookUp resolves the addresses of all gathered batches at once.
func (l *Log) lookUp() {
	l.pass.withdraw(l.placer)
	l.resolver.answer(&l.pass)
	for f, placed := range l.pass.frames {
		l.resolver.finish(f, placed)
	}
	l.resolved = append(l.resolved, l.gathered...)
	l.pass = pass{}
	l.gathered = nil
	l.bytes = 0
}

func (l *Log) types(t *parse.Trace) (types []string) {
	for i := 0; t.Profile != nil && i < len(t.Profile.Types); i++ {
		types = append(types, names.Type(t.Profile.Types[i], l.style.internal()))
	}
	return types
}
