package resolve

import (
	"cmp"
	"errors"
	"slices"

	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/debug/dwarf"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/object"
	"btfilt/resolve/internal/place"
	"btfilt/resolve/internal/source"
)

// answers are what one object has been asked, and has said.
type answers struct {
	*object.Object
	detailed bool
	causes   map[Problem]*place.Cause // the first of each kind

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

func (r *Resolver) answersOf(o *object.Object) *answers {
	// Most frames lie in the same object as the one before.
	if r.asked != nil && r.asked.Object == o {
		return r.asked
	}
	r.asked = r.answers[o]
	if r.asked == nil {
		r.asked = &answers{Object: o, detailed: r.options.Details, causes: map[Problem]*place.Cause{}}
		r.answers[o] = r.asked
	}
	return r.asked
}

// rememberAnswers indexes those of the latest passes, or forgets all if they are outdated or too many.
func (r *Resolver) rememberAnswers(outdated bool) {
	for _, a := range r.fresh {
		r.remembered += len(a.latest)
	}
	if outdated || r.remembered > r.budget.answers {
		for _, a := range r.answers {
			a.latest, a.earlier = nil, nil
		}
		r.remembered = 0
	}
	for _, a := range r.fresh {
		if a.earlier == nil {
			a.earlier = make(map[source.Address]*source.Query, len(a.latest))
		}
		for i := range a.latest {
			a.earlier[a.latest[i].Address] = &a.latest[i]
		}
		a.latest = nil
	}
	r.fresh = nil
}

// ask answers a frame from an earlier pass, or leaves it for [Resolver.answer].
func (a *answers) ask(f *Frame, placed *pending) {
	placed.in = a
	if q := a.earlier[placed.step.Back(source.Address(f.ELFAddress))]; q != nil {
		deliver(q, f)
		return
	}
	placed.waiting = true
	a.asked++
}

// queryAt returns the query for an address that has been answered.
func (a *answers) queryAt(at source.Address) *source.Query {
	i, found := slices.BinarySearchFunc(a.latest, at, func(q source.Query, at source.Address) int { return cmp.Compare(q.Address, at) })
	if found {
		return &a.latest[i]
	}
	return a.earlier[at]
}

func (a *answers) answerWanted() {
	source.Sort(a.wanted, func(w *wanted) source.Address { return w.address })
	a.latest = make([]source.Query, 0, len(a.wanted))
	for i, w := range a.wanted {
		if i == 0 || w.address != a.wanted[i-1].address {
			a.latest = append(a.latest, source.Query{Address: w.address})
		}
	}
	if a.detailed {
		details := make([]source.Details, len(a.latest))
		for i := range a.latest {
			a.latest[i].Details = &details[i]
		}
	}
	const many = 10_000
	if len(a.latest) > many {
		a.Evict() // placing that many frames has touched all the code
	}
	if err := a.Answer(a.latest); err != nil {
		a.noteCause(err)
	}
	queries := a.latest
	for _, w := range a.wanted {
		if queries[0].Address != w.address {
			queries = queries[1:]
		}
		deliver(&queries[0], w.frame)
	}
	a.wanted, a.asked = nil, 0
}

func (a *answers) noteCause(err error) {
	problem := DamagedDebugInfo
	cause := &place.Cause{Detail: err.Error()}
	switch {
	case errors.Is(err, mapped.ErrPanic):
		problem = InternalError
	case errors.Is(err, mapped.ErrNoMemory):
		problem = OutOfMemory
	case errors.Is(err, dwarf.ErrMissing):
		cause.Advice = "put it beside the object or under --debug-dir"
	}
	a.causes[problem] = cmp.Or(a.causes[problem], cause)
}

func deliver(q *source.Query, f *Frame) {
	f.Locations = q.Chain
	last := len(f.Locations) - 1
	if last >= 0 && f.Locations[last].Line == 0 && q.HasSymbol {
		f.SymbolOffset, f.HasSymbolOffset = address.SymbolOffset(q.SymbolStart, source.Address(f.ELFAddress)), true
	}
	switch {
	case q.Panicked:
		f.Problem = InternalError
	case q.Starved:
		f.Problem = OutOfMemory
	case q.Damaged:
		f.Problem = DamagedDebugInfo
	case last < 0 || last == 0 && f.Locations[0].Line == 0:
		f.Problem = NoDebugInfo
	}
}
