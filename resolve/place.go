package resolve

import (
	"cmp"
	"path"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/infer"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// A slot is a frame on its way to an object and an address in it.
type slot struct {
	*Frame
	index    int
	position parse.Position

	name         locate.Name
	mapping      *parse.Mapping
	isFileOffset bool // its address turned out to be one
	generated    bool // it lies in memory that no object was loaded into

	grouped bool
	target  *target // the object, once it is known
	address source.Address
	placed  bool
}

func (s *slot) named() bool { return s.name != locate.Name{} }

// open reports whether a frame has an address that could still be placed.
func (s *slot) open() bool {
	return !s.placed && !s.generated && s.Problem == NoProblem && needsResolving(s.Logged)
}

// A placer places the frames of one trace after another. All its judgements
// rest on one report and those before it, so they do not depend on where a batch ends.
type placer struct {
	*Log
	trace  *parse.Trace
	slots  []slot
	group  []*slot // reused
	pid    int
	sample *space.Sample
	run    run

	offsets bool // the log's callchains have file offsets, as far as they have shown
}

// A run is what the traces of one report, and so of one process, have shown.
type run struct {
	report   int
	loaded   []loaded
	verdicts map[locate.Name]verdict // those that later traces could not reach alone
}

type loaded struct {
	target   *target
	name     string
	bias     infer.Bias
	inferred bool
}

// place fills in the frames of a trace as far as it can.
func (p *placer) place(trace *Trace) {
	p.trace, p.slots, p.pid, p.sample = trace.Logged, p.slots[:0], trace.Logged.PID, nil
	if p.trace.Profile != nil && p.trace.Profile.Sampled {
		p.sample = p.timeline.Take()
		p.pid = p.sample.PID
	}
	stale := slices.ContainsFunc(p.run.loaded, func(l loaded) bool { return p.resolver.targets[l.target.File] != l.target })
	if p.run.report != p.trace.Report || stale {
		p.run = run{report: p.trace.Report, loaded: p.run.loaded[:0]}
	}
	for i := range trace.Frames {
		f, logged := &trace.Frames[i], &p.trace.Frames[i]
		*f = Frame{Logged: logged, Object: logged.Object, BuildID: logged.BuildID, Interrupted: logged.Interrupted}
		p.slots = append(p.slots, slot{Frame: f, index: i, position: logged.Position})
	}
	if len(p.slots) == 0 {
		return
	}

	err := mapped.Guard(func() error {
		p.consultMaps()
		p.placeNamed()
		if slices.ContainsFunc(p.slots, func(s slot) bool { return s.open() }) {
			p.placeRest()
		}
		p.settlePositions()
		return nil
	})
	for i := range p.slots {
		s := &p.slots[i]
		if err != nil {
			s.placed = false
			s.fail(DamagedDebugInfo, &cause{detail: err.Error()})
		}
		p.conclude(s)
	}
}

func (s *slot) fail(problem Problem, why *cause) { s.Problem, s.cause = problem, why }

// conclude records where a frame was placed, and asks for what is there.
func (p *placer) conclude(s *slot) {
	if s.open() || s.generated {
		p.explainUnplaced(s)
	}
	s.pid, s.steppedBack = int32(p.pid), uint8(s.stepBack())
	if s.placed {
		s.BuildID = cmp.Or(s.BuildID, s.target.BuildID)
		s.ELFAddress, s.HasELFAddress = ELFAddress(s.address), s.address != nowhere
		if a := s.lookupAddress(); s.target.Text.Contains(a) {
			s.target.ask(a, s.Frame)
		} else {
			s.Problem = OutsideCode
		}
	} else if s.Logged.Kind == parse.ELFAddress {
		s.ELFAddress, s.HasELFAddress = ELFAddress(s.Logged.Offset), true
	}
	if s.index > 0 && s.Object == p.slots[s.index-1].Object {
		s.System = p.slots[s.index-1].System
	} else {
		s.System = locate.IsSystem(s.Object)
	}
}

func (p *placer) explainUnplaced(s *slot) {
	switch f := s.Logged; {
	case s.generated:
		s.fail(NoObject, &cause{generated: true})
	case f.HasAddress && !space.Plausible(f.Address) && (f.Address < 1<<63 || f.Address>>48 != 0xffff):
		s.Problem = OutsideCode
	case !f.HasAddress && s.target != nil:
		s.fail(NoDebugInfo, &cause{detail: "it has no symbol " + f.Symbol})
	case !f.HasAddress:
		s.Problem = NoObject
	case f.Kind == parse.AbsoluteOrELF && f.Address < 1<<32:
		s.Problem = OutsideCode
	default:
		s.Problem = UnknownLoadAddress
	}
}

// consultMaps gives each frame its mapping, and the name to find its object by.
func (p *placer) consultMaps() {
	var table space.Space
	if p.sample != nil {
		p.readNumbering()
	}
	if p.sample != nil && len(p.sample.Mappings) > 0 {
		p.mapSample()
	} else {
		table = p.spaceOfTrace()
	}
	for i := range p.slots {
		s, f := &p.slots[i], p.slots[i].Logged
		switch {
		case s.mapping != nil:
		case f.HasAddress:
			s.mapping = cmp.Or(ownMapping(p.trace.Mappings, f), table.Find(f.Address))
		case table != nil && f.Object != "" && !path.IsAbs(f.Object):
			s.mapping = table.Named(f.Object)
		}
		if s.mapping != nil && !s.mapping.Executable {
			s.mapping = nil
		}
		if !needsResolving(f) {
			continue
		}
		s.name = locate.Name{Object: f.Object, Lead: f.Lead, BuildID: f.BuildID}
		if m := s.mapping; m != nil {
			s.name.Mapped, s.name.BuildID = m.Object, cmp.Or(f.BuildID, m.BuildID)
			s.Object, s.BuildID = cmp.Or(f.Object, m.Object), s.name.BuildID
		}
		if (s.mapping != nil || s.Object != "") && s.BuildID == "" && space.IsAnonymous(s.Object) {
			s.name, s.generated = locate.Name{}, true
		}
	}
}

// spaceOfTrace returns the memory map that serves the trace, or nil.
func (p *placer) spaceOfTrace() space.Space {
	if usesMap(p.trace) {
		if table := p.maps.For(p.trace); table != nil {
			return table
		}
	}
	given := p.resolver.spaces
	if live := p.resolver.live; live != nil {
		given = append(slices.Clip(given), live.Space)
	}
	return space.Best(given, p.trace.Frames)
}

// ownMapping returns the latest of a producer's own mappings that holds a frame.
func ownMapping(mappings []parse.Mapping, f *parse.Frame) *parse.Mapping {
	for i := range slices.Backward(mappings) {
		if m := &mappings[i]; m.Contains(f.Address) || m.End == 0 && m.Object == f.Object {
			return m
		}
	}
	return nil
}

// placeNamed places the frames that name their object, one object at a time.
func (p *placer) placeNamed() {
	// Whether a frame is exact can depend on a trampoline in another object, so
	// objects that do not fit at once are judged after the others.
	var doubtful [][]*slot
	for i := range p.slots {
		if first := &p.slots[i]; first.named() && !first.grouped {
			group := p.groupWith(first)
			if v, ok := p.chooseClean(first.name, group); ok {
				p.apply(v, group)
			} else {
				doubtful = append(doubtful, slices.Clone(group))
			}
		}
	}
	for _, group := range doubtful {
		p.apply(p.choose(group[0].name, group), group)
	}
}

// groupWith returns the frames that name the same object as first.
func (p *placer) groupWith(first *slot) []*slot {
	// Looking no further keeps a trace of countless objects from taking quadratic time.
	const reach = 1000
	p.group = p.group[:0]
	for i := first.index; i < min(len(p.slots), first.index+reach); i++ {
		s := &p.slots[i]
		if !s.grouped && s.name.Object == first.name.Object && s.name.Mapped == first.name.Mapped && s.name.BuildID == first.name.BuildID {
			s.grouped, p.group = true, append(p.group, s)
		}
	}
	return p.group
}

func (p *placer) apply(v verdict, group []*slot) {
	for _, s := range group {
		if s.Object = cmp.Or(v.logged, s.Object); v.target == nil {
			s.fail(v.problem, v.cause)
			continue
		}
		s.target = v.target
		if a, result := v.target.elfAddress(s); result == placed {
			p.settle(s, v.target, a)
		}
	}
}

// settle places a frame, and learns its object's load address if the frame shows it.
func (p *placer) settle(s *slot, t *target, a source.Address) {
	const maxLoaded = 256
	s.target, s.address, s.placed = t, a, true
	if s.Object == "" {
		s.Object = t.Path
	}
	if !s.Logged.HasAddress || s.isFileOffset || p.loadedAt(t) != nil || len(p.run.loaded) == maxLoaded {
		return
	}
	if bias := infer.Between(t.withoutThumbBit(a), s.Logged.Address) &^ 1; bias%source.PageSize == 0 {
		p.run.loaded = append(p.run.loaded, loaded{t, s.Object, bias, false})
	}
}

func (p *placer) loadedAt(t *target) *loaded {
	for i := range p.run.loaded {
		if p.run.loaded[i].target == t {
			return &p.run.loaded[i]
		}
	}
	return nil
}
