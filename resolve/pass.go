package resolve

import (
	"cmp"
	"iter"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/parallel"
	"btfilt/resolve/internal/place"
	"btfilt/resolve/internal/source"
)

// A pass is frames that have been placed, and are looked up together.
type pass struct {
	stretches []stretch
	size      int
	// usesObject is set if any frame is in an object. If none is, gathering more only takes memory.
	usesObject bool
}

// A stretch is some frames of a pass, each with its state.
type stretch struct {
	frames []Frame
	placed []pending
}

// A pending frame's state lasts from being placed to being finished.
type pending struct {
	step    address.Step // from ELFAddress to the address that is looked up
	waiting bool         // for its answer
	excerpt bool         // its trace repeats it from another
	counted bool         // its trace is part of a profile
	pid     int32
	in      *answers     // nil if there is no code to look in
	cause   *place.Cause // of its Problem
}

// extend makes room for more frames.
func (p *pass) extend(count int) ([]Frame, []pending) {
	s := stretch{make([]Frame, count), make([]pending, count)}
	p.stretches = append(p.stretches, s)
	p.size += count
	return s.frames, s.placed
}

func (p *pass) frames(yield func(*Frame, *pending) bool) {
	for _, s := range p.stretches {
		for i := range s.frames {
			if !yield(&s.frames[i], &s.placed[i]) {
				return
			}
		}
	}
}

// withdraw takes a profile's frames out of the objects that its stacks together have refuted.
func (p *pass) withdraw(placer *place.Placer) {
	if !placer.RefutesAny() {
		return
	}
	for f, placed := range p.frames {
		if !placed.counted || placed.in == nil {
			continue
		}
		if cause := placer.Refutation(placed.in.Object, f.Object); cause != nil {
			*f = Frame{Logged: f.Logged, Object: f.Object, BuildID: f.Logged.BuildID, Problem: WrongBinary, Interrupted: f.Interrupted, System: f.System}
			placed.in, placed.waiting, placed.cause = nil, false, cause
		}
	}
}

// answer resolves each object's new addresses, side by side.
func (r *Resolver) answer(p *pass) {
	var asked []*answers
	for f, placed := range p.frames {
		if !placed.waiting {
			continue
		}
		in := placed.in
		if in.wanted == nil {
			asked = append(asked, in)
			in.wanted = make([]wanted, 0, in.asked)
		}
		in.wanted = append(in.wanted, wanted{placed.step.Back(source.Address(f.ELFAddress)), f})
	}

	parallel.Share(len(asked), func(jobs iter.Seq[int]) {
		for i := range jobs {
			r.options.Progress("reading " + asked[i].Path)
			asked[i].answerWanted()
		}
	})
	r.fresh = append(r.fresh, asked...)

	var shares [][]source.Query
	for _, in := range asked {
		const queriesInAShare = 64
		shares = slices.AppendSeq(shares, slices.Chunk(in.latest, queriesInAShare))
	}
	// With long C++ names, spelling them is much of the work.
	parallel.Share(len(shares), func(jobs iter.Seq[int]) {
		for i := range jobs {
			for j := range shares[i] {
				r.speller.spellChain(shares[i][j].Chain)
			}
		}
	})
}

// finish gives a frame that its object could not name the best that can be had.
func (r *Resolver) finish(f *Frame, placed *pending) {
	if f.Logged.Kind == parse.FunctionOnly && len(f.Locations) > 0 {
		// The function's first byte was looked up, and that is not where it stopped.
		f.Locations = []parse.Location{{Function: f.Locations[len(f.Locations)-1].Function}}
		f.SymbolOffset, f.HasSymbolOffset, f.Problem = 0, false, NoProblem
	}
	if place.Needed(f.Logged) {
		if len(f.Locations) == 0 {
			r.nameFromLists(f, placed)
		}
		if len(f.Locations) == 0 && f.Problem != WrongBinary && !placed.disowns(f.Logged.Symbol) {
			r.nameFromLine(f)
		}
		// An annotated frame was resolved before.
		if f.Problem != NoProblem && !placed.excerpt && !f.Logged.Annotated {
			r.complaints.add(f, placed.in, placed.causeOf(f.Problem))
		}
	}
	if len(f.Locations) == 0 {
		f.Logged = r.speller.respell(f.Logged)
	}
}

func (p *pending) causeOf(problem Problem) *place.Cause {
	if p.in == nil {
		return p.cause
	}
	return cmp.Or(p.in.causes[problem], p.cause)
}

// disowns reports whether the object, which had no name for a frame, has the logged
// function elsewhere. Apple's dladdr gives a stripped function the name of the last export.
func (p *pending) disowns(symbol string) bool {
	return p.in != nil && symbol != "" && p.in.HasSymbol(symbol)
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
