package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"btfilt/parse"
	"btfilt/resolve/internal/dwarf"
	"btfilt/resolve/internal/infer"
	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/object"
	"btfilt/resolve/internal/source"
)

// A target is an object, and what has been learned about it.
type target struct {
	*object.Object
	index   *infer.Index
	answers map[source.Address]*answer
	damage  *cause

	wanted []source.Address // in the current batch, and not answered before
}

type answer struct {
	locations   []Location
	symbolStart source.Address
	damaged     bool
}

// A lookup is what placing a frame has left to do.
type lookup struct {
	target   *target // nil if there is no code to look in
	address  source.Address
	stepBack source.Address
	pid      int
	cause    *cause
}

// maxAnswers bounds what is remembered from one batch to the next.
const maxAnswers = 500_000

// answer resolves each object's new addresses in one pass.
func (r *Resolver) answer(lookups []lookup) {
	remembered := 0
	for _, t := range r.targets {
		if remembered += len(t.answers); remembered > maxAnswers {
			t.answers = nil
		}
	}
	var targets []*target
	for _, l := range lookups {
		if t := l.target; t != nil && t.answers[l.address] == nil {
			if t.wanted = append(t.wanted, l.address); len(t.wanted) == 1 {
				targets = append(targets, t)
			}
		}
	}

	fresh := make([][]Location, len(targets))
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, t := range targets {
		workers.Go(func() error {
			r.options.Progress(fmt.Sprintf("reading %s", t.Path))
			fresh[i] = t.answerWanted()
			return nil
		})
	}
	_ = workers.Wait() // damage is kept with each target

	var mangled []*string
	for _, locations := range fresh {
		for i := range locations {
			if r.speller.changes(locations[i].Function) {
				mangled = append(mangled, &locations[i].Function)
			}
		}
	}
	r.speller.spellAll(mangled)
}

// answerWanted returns the locations of all the new answers, still mangled.
func (t *target) answerWanted() []Location {
	slices.Sort(t.wanted)
	addresses := slices.Compact(t.wanted)
	queries := make([]source.Query, len(addresses))
	for i, a := range addresses {
		queries[i].Address = a
	}
	t.wanted = nil
	if err := t.Answer(queries); err != nil && t.damage == nil {
		if t.damage = (&cause{detail: err.Error()}); errors.Is(err, dwarf.ErrMissing) {
			t.damage.advice = "put it beside the object or under --debug-dir"
		}
	}

	total := 0
	for i := range queries {
		total += len(queries[i].Chain)
	}
	if t.answers == nil {
		t.answers = make(map[source.Address]*answer, len(queries))
	}
	all, answers := make([]Location, 0, total), make([]answer, len(queries))
	for i, q := range queries {
		start := len(all)
		for depth, at := range q.Chain {
			all = append(all, Location{Function: at.Function, File: at.File, Line: int(at.Line), Column: int(at.Column), Inlined: depth < len(q.Chain)-1})
		}
		answers[i] = answer{all[start:len(all):len(all)], q.SymbolStart, q.Damaged}
		t.answers[q.Address] = &answers[i]
	}
	return all
}

// finish gives a frame its answer, or the best that can be had without one.
func (r *Resolver) finish(f *Frame, l *lookup, trace *parse.Trace) {
	if !needsResolving(f.Logged) {
		return
	}
	if l.target != nil {
		l.target.deliver(f, l)
	}
	if len(f.Locations) == 0 {
		r.nameFromLists(f, l)
	}
	if len(f.Locations) == 0 && f.Problem != WrongBinary {
		r.nameFromLine(f)
	}
	// An excerpt repeats a frame, and an annotated frame was resolved before.
	if f.Problem != NoProblem && !trace.Excerpt && !f.Logged.Annotated {
		r.complaints.add(f, l)
	}
}

func (t *target) deliver(f *Frame, l *lookup) {
	a := t.answers[l.address]
	f.Locations = a.locations
	last := len(f.Locations) - 1
	if last >= 0 && f.Locations[last].Line == 0 && a.symbolStart != 0 {
		f.Locations = slices.Clone(f.Locations)
		f.Locations[last].SymbolOffset, f.Locations[last].HasSymbolOffset = parse.Offset(l.address+l.stepBack-a.symbolStart), true
	}
	switch {
	case a.damaged:
		f.Problem, l.cause = DamagedDebugInfo, cmp.Or(t.damage, l.cause)
	case last < 0 || last == 0 && f.Locations[0].Line == 0:
		f.Problem = NoDebugInfo
	}
}

// nameFromLine falls back on the symbol that the producer printed.
func (r *Resolver) nameFromLine(f *Frame) {
	logged := *f.Logged
	if f.Interrupted {
		logged.Position = parse.Exact
	}
	if trustworthy(&logged) && (logged.HasSymbolOffset || names.IsMangled(logged.Symbol)) {
		f.Locations = []Location{{Function: r.speller.spell(logged.Symbol), SymbolOffset: logged.SymbolOffset, HasSymbolOffset: logged.HasSymbolOffset}}
	}
}
