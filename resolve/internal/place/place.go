package place

import (
	"cmp"
	"errors"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
	"btfilt/resolve/internal/space"
)

// A Placer places the frames of one log, trace after trace. It remembers what a
// report has shown of its process, how the log numbers its callchains, and how a
// profile's stacks fit their objects. None of that depends on where a batch ends.
type Placer struct {
	objects  *Objects
	warn     func(path, message string)
	run      run
	offsets  bool // the log's callchains have file offsets, as far as they have shown
	hasDSO   bool // they have shown perf's dso field
	pools    map[suspect]*pool
	lastFile string // the latest name that was not of anonymous memory

	// The trace at hand. The slices serve one after another.
	trace      *parse.Trace
	dialect    string // whose traits these are
	traits     parse.Traits
	sample     *space.Sample
	placements []Placement
	frames     []frame
	group      []*frame
}

// A run is what the traces of one report, and so of one process, have shown.
type run struct {
	report  int
	loaded  []loaded
	choices map[locate.Name]choice // those that later traces could not make alone
	// alternative is set if its numbers are of the dialect's alternative kind.
	alternative bool
}

// A loaded object is one whose load address is known.
type loaded struct {
	target   *target
	name     string
	bias     address.Bias
	inferred bool
}

// NewPlacer starts a log. Warn is told of a file that is used in spite of a doubt.
func NewPlacer(objects *Objects, warn func(path, message string)) *Placer {
	return &Placer{objects: objects, warn: warn, pools: map[suspect]*pool{}}
}

// Surroundings are what the rest of a log says of a trace's process. Either can be nil.
type Surroundings struct {
	Sample *space.Sample
	// Map is only used if the sample has no mappings.
	Map *space.Space
}

// Place returns a placement for each frame. They are valid until the next call.
func (p *Placer) Place(trace *parse.Trace, around Surroundings) []Placement {
	p.start(trace, around.Sample)
	if len(p.frames) == 0 {
		return nil
	}
	err := mapped.Guard(func() error {
		p.consultMaps(around.Map)
		p.chooseNumbering(around.Map)
		p.placeNamed()
		p.retryAsStepped(around.Map)
		if p.anyOpen() {
			p.placeRest()
			p.placeTagged(around.Map)
		}
		p.dropFunctionStarts()
		p.dropFalseCallers()
		if trace.Profile != nil {
			p.poolEvidence() // before a frame that follows no call is taken as exact
		}
		p.settlePositions()
		return nil
	})
	if err != nil {
		p.failAll(err)
	}
	for i := range p.frames {
		p.conclude(&p.frames[i])
	}
	p.adviseByUUID()
	p.excuseSystemAddresses()
	return p.placements
}

func (p *Placer) start(trace *parse.Trace, sample *space.Sample) {
	if p.dialect != trace.Dialect {
		p.dialect, p.traits = trace.Dialect, parse.TraitsOf(trace)
	}
	p.trace = trace
	p.sample = sample
	stale := slices.ContainsFunc(p.run.loaded, func(l loaded) bool { return p.objects.isClosed(l.target) })
	if p.run.report != trace.Report || stale {
		p.run = run{report: trace.Report, loaded: p.run.loaded[:0]}
	}
	p.read(trace.Frames)
}

// read starts afresh from the trace's frames, or from an amended copy of them.
func (p *Placer) read(frames []parse.Frame) {
	count := len(frames)
	p.placements = slices.Grow(p.placements[:0], count)[:count]
	p.frames = slices.Grow(p.frames[:0], count)[:count]
	for i := range frames {
		logged := &frames[i]
		p.placements[i] = Placement{Object: logged.Object, BuildID: logged.BuildID, Interrupted: logged.Interrupted}
		p.frames[i] = frame{Placement: &p.placements[i], logged: logged, index: i, reading: readingOf(logged)}
	}
}

func (p *Placer) anyOpen() bool {
	for i := range p.frames {
		if p.frames[i].open() {
			return true
		}
	}
	return false
}

// failAll gives up on a trace that a fault or a panic has left half placed.
func (p *Placer) failAll(err error) {
	problem := DamagedDebugInfo
	if errors.Is(err, mapped.ErrPanic) {
		problem = InternalError
	}
	cause := &Cause{Detail: err.Error()}
	for i := range p.frames {
		f := &p.frames[i]
		f.placed, f.Address = false, 0
		f.fail(problem, cause)
	}
}

// settle places a frame, and learns its object's load address if the frame shows it.
func (p *Placer) settle(f *frame, t *target, a source.Address) {
	const maxLoaded = 256
	f.target = t
	f.Address, f.placed = a, true
	if f.Object == "" {
		f.Object = t.Path
	}
	if !f.showsRuntimeAddress() || p.isLoaded(t) || len(p.run.loaded) == maxLoaded {
		return
	}
	if bias, ok := address.ShownBy(&t.Code, a, f.logged.Address); ok {
		p.run.loaded = append(p.run.loaded, loaded{target: t, name: f.Object, bias: bias})
	}
}

func (p *Placer) isLoaded(t *target) bool {
	for i := range p.run.loaded {
		if p.run.loaded[i].target == t {
			return true
		}
	}
	return false
}

// conclude completes a frame's placement.
func (p *Placer) conclude(f *frame) {
	if f.open() || f.generated {
		f.explainUnplaced()
	}
	f.Step = address.StepFor(f.position)
	if f.placed {
		f.aimAtCode()
	} else if f.logged.Kind == parse.ELFAddress {
		f.Address, f.HasAddress = source.Address(f.logged.Offset), true
	}
	if f.index > 0 && f.Object == p.frames[f.index-1].Object {
		f.System = p.frames[f.index-1].System
	} else {
		f.System = locate.IsSystem(f.Object)
	}
}

// aimAtCode says which instruction to look up for a placed frame.
func (f *frame) aimAtCode() {
	t := f.target
	f.BuildID = cmp.Or(f.BuildID, t.BuildID)
	f.HasAddress = f.Address != address.Nowhere
	step := address.StepIn(&t.Code, f.Address, f.position)
	if !t.Text.Contains(step.Back(f.Address)) {
		f.Problem = OutsideCode
		return
	}
	f.In, f.Step = t.Object, step
}

func (f *frame) explainUnplaced() {
	logged := f.logged
	switch {
	case f.generated:
		f.fail(NoObject, &Cause{Generated: true})
	case logged.HasAddress && !space.Plausible(logged.Address) && !space.InKernel(logged.Address):
		f.Problem = OutsideCode
	case f.target != nil && f.target.MayBeFixed && f.kind != parse.SymbolRelative:
		f.fail(UnknownLoadAddress, &Cause{Detail: f.target.Path + " does not say where its code was linked", Advice: "give the binary too, stripped or not"})
	case !logged.HasAddress && f.target != nil:
		f.fail(NoDebugInfo, &Cause{Detail: "it has no symbol " + logged.Symbol})
	case !logged.HasAddress:
		f.Problem = NoObject
	case logged.Kind == parse.AbsoluteOrELF && logged.Address < 1<<32: // too low to have been moved
		f.Problem = OutsideCode
	default:
		f.Problem = UnknownLoadAddress
	}
}
