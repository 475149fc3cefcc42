package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"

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
	index  *infer.Index
	damage *cause

	// Most runs have one batch, so its answers are only indexed when another comes.
	latest  []source.Query
	earlier map[source.Address]*source.Query
	wanted  []*lookup // in the current batch, and not answered before
}

// A lookup is what placing a frame has left to do.
type lookup struct {
	target   *target // nil if there is no code to look in
	address  source.Address
	answer   *source.Query
	cause    *cause
	pid      int32
	stepBack uint8
}

// maxAnswers bounds what is remembered from one batch to the next.
const maxAnswers = 500_000

func (r *Resolver) rememberAnswers() {
	remembered := 0
	for _, t := range r.targets {
		if remembered += len(t.earlier) + len(t.latest); remembered > maxAnswers {
			t.forget()
		}
		if t.earlier == nil && len(t.latest) > 0 {
			t.earlier = make(map[source.Address]*source.Query, len(t.latest))
		}
		for i := range t.latest {
			t.earlier[t.latest[i].Address] = &t.latest[i]
		}
		t.latest = nil
	}
}

func (t *target) forget() { t.latest, t.earlier = nil, nil }

// answer resolves each object's new addresses in one pass.
func (r *Resolver) answer(lookups []lookup) {
	r.rememberAnswers()
	var targets []*target
	for i := range lookups {
		l, t := &lookups[i], lookups[i].target
		if t == nil {
			continue
		}
		if l.answer = t.earlier[l.address]; l.answer == nil {
			if t.wanted == nil {
				targets = append(targets, t)
			}
			t.wanted = append(t.wanted, l)
		}
	}

	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, t := range targets {
		workers.Go(func() error {
			r.options.Progress(fmt.Sprintf("reading %s", t.Path))
			t.answerWanted()
			return nil
		})
	}
	_ = workers.Wait() // damage is kept with each target

	var mangled []*string
	for _, t := range targets {
		for _, q := range t.latest {
			for i := range q.Chain {
				if r.speller.changes(q.Chain[i].Function) {
					mangled = append(mangled, &q.Chain[i].Function)
				}
			}
		}
	}
	r.speller.spellAll(mangled)
}

func (t *target) answerWanted() {
	source.Sort(t.wanted, func(l **lookup) source.Address { return (*l).address })
	t.latest = make([]source.Query, 0, len(t.wanted))
	for i, l := range t.wanted {
		if i == 0 || l.address != t.wanted[i-1].address {
			t.latest = append(t.latest, source.Query{Address: l.address})
		}
		l.answer = &t.latest[len(t.latest)-1]
	}
	t.wanted = nil
	if err := t.Answer(t.latest); err != nil && t.damage == nil {
		if t.damage = (&cause{detail: err.Error()}); errors.Is(err, dwarf.ErrMissing) {
			t.damage.advice = "put it beside the object or under --debug-dir"
		}
	}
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
	q := l.answer
	f.Locations = q.Chain
	last := len(f.Locations) - 1
	if last >= 0 && f.Locations[last].Line == 0 && q.HasSymbol {
		f.SymbolOffset, f.HasSymbolOffset = parse.Offset(l.address-q.SymbolStart)+parse.Offset(l.stepBack), true
	}
	switch {
	case q.Damaged:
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
		f.Locations = []parse.Location{{Function: r.speller.spell(logged.Symbol)}}
		f.SymbolOffset, f.HasSymbolOffset = logged.SymbolOffset, logged.HasSymbolOffset
	}
}
