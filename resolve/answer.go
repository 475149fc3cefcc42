package resolve

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"runtime"

	"golang.org/x/sync/errgroup"

	"btfilt/parse"
	"btfilt/resolve/internal/debug/dwarf"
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
	system bool

	// Most runs have one pass, so its answers are only indexed when another comes.
	latest  []source.Query
	earlier map[source.Address]*source.Query
	asked   int // addresses in this pass that were not answered before
	wanted  []wanted
}

type wanted struct {
	address source.Address
	frame   *Frame
}

// A lookup is what a frame carries from being placed to being finished.
type lookup struct {
	steppedBack uint8 // from ELFAddress to the address that is looked up
	waiting     bool  // for its answer
	pid         int32
	in          *target // nil if there is no code to look in
	cause       *cause  // of its Problem
}

// maxAnswers bounds what is remembered from one pass to the next.
const maxAnswers = 500_000

func (r *Resolver) rememberAnswers(outdated bool) {
	remembered := 0
	for _, t := range r.targets {
		if remembered += len(t.earlier) + len(t.latest); outdated || remembered > maxAnswers {
			t.latest, t.earlier = nil, nil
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

// ask has the next [Resolver.answer] look up an address for a frame.
func (t *target) ask(a source.Address, f *Frame) {
	f.in, f.steppedBack = t, uint8(source.Address(f.ELFAddress)-a)
	if q := t.earlier[a]; q != nil {
		t.deliver(q, f)
	} else {
		f.waiting = true
		t.asked++
	}
}

// answer resolves each object's new addresses in one pass.
func (r *Resolver) answer(frames iter.Seq2[*Frame, *parse.Trace]) {
	var targets []*target
	for f := range frames {
		if t := f.in; f.waiting {
			if t.wanted == nil {
				targets, t.wanted = append(targets, t), make([]wanted, 0, t.asked)
			}
			t.wanted = append(t.wanted, wanted{source.Address(f.ELFAddress) - source.Address(f.steppedBack), f})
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
	source.Sort(t.wanted, func(w *wanted) source.Address { return w.address })
	t.latest = make([]source.Query, 0, len(t.wanted))
	for i, w := range t.wanted {
		if i == 0 || w.address != t.wanted[i-1].address {
			t.latest = append(t.latest, source.Query{Address: w.address})
		}
	}
	const many = 10_000
	if len(t.latest) > many {
		t.Evict() // placing that many frames has touched all the code
	}
	if err := t.Answer(t.latest); err != nil && t.damage == nil {
		if t.damage = (&cause{detail: err.Error()}); errors.Is(err, dwarf.ErrMissing) {
			t.damage.advice = "put it beside the object or under --debug-dir"
		}
	}
	answers := t.latest
	for _, w := range t.wanted {
		if answers[0].Address != w.address {
			answers = answers[1:]
		}
		t.deliver(&answers[0], w.frame)
	}
	t.wanted, t.asked = nil, 0
}

// finish gives a frame its answer, or the best that can be had without one.
func (r *Resolver) finish(f *Frame, trace *parse.Trace) {
	if !needsResolving(f.Logged) {
		return
	}
	if len(f.Locations) == 0 {
		r.nameFromLists(f)
	}
	if len(f.Locations) == 0 && f.Problem != WrongBinary {
		r.nameFromLine(f)
	}
	// An excerpt repeats a frame, and an annotated frame was resolved before.
	if f.Problem != NoProblem && !trace.Excerpt && !f.Logged.Annotated {
		r.complaints.add(f)
	}
	f.lookup = lookup{}
}

func (t *target) deliver(q *source.Query, f *Frame) {
	f.Locations = q.Chain
	last := len(f.Locations) - 1
	if last >= 0 && f.Locations[last].Line == 0 && q.HasSymbol {
		f.SymbolOffset, f.HasSymbolOffset = parse.Size(source.Address(f.ELFAddress)-q.SymbolStart), true
	}
	switch {
	case q.Damaged:
		f.Problem, f.cause = DamagedDebugInfo, cmp.Or(t.damage, f.cause)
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
