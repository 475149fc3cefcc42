package place

import (
	"cmp"
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// evidence is how well the objects bear out one reading of a candidate.
type evidence struct {
	position parse.Position
	// hits counts the distinct addresses that a call or a name bears out.
	hits int
	// chance is how often unrelated numbers would fit as well.
	chance float64
	// inferred is set if inference has accepted a load address, at the same chance.
	inferred bool
	// coherent is false if many addresses miss, or if those that hit lie apart,
	// as the return addresses in a dump of the stack's memory do.
	coherent bool
}

// nameChance is how often a word of a line is taken to name the function at its
// address by luck. It is that of a small program, with a hundred functions.
const nameChance = 0.01

// recursionChance is how often a number that is said many times under a signal's heading
// would follow a call in the function that it aims at or names.
const recursionChance = 0.0001

func (e *evidence) beats(other *evidence) bool {
	return e.hits > other.hits || e.hits == other.hits && e.chance < other.chance
}

// weigh tries both positions, since one holds for a whole trace.
func (h *hearing) weigh() evidence {
	returning, adjusted := h.weighAs(parse.ReturnAddress), h.weighAs(parse.Adjusted)
	if adjusted.hits > returning.hits {
		return adjusted
	}
	return returning
}

func (h *hearing) weighAs(position parse.Position) evidence {
	e := evidence{position: position, chance: 1}
	var previous *frame
	misses, besideAnother := 0, 0
	for _, f := range h.distinctPlaces() {
		chance, isHit := h.chanceOf(f, previous, position)
		if !isHit {
			if f.hasCode() && !f.Trampoline {
				misses++
			}
			continue
		}
		e.hits++
		e.chance *= chance
		if h.recurses(f) {
			e.hits++
			e.chance *= recursionChance
			besideAnother++
		}
		e.inferred = e.inferred || f.Inferred && !h.isLoadedByNames(f.target)
		if h.hasNeighbour(f) {
			besideAnother++
		}
		previous = f
	}
	// Any of the addresses could have been the ones to miss.
	for i := 1; i <= misses; i++ {
		e.chance *= float64(e.hits+i) / float64(i)
	}
	// A load address is chosen so that one name, and its call, fit.
	for range h.byNames {
		e.chance /= nameChance
	}
	e.coherent = e.hits >= convincingHits && misses <= 1+e.hits/4 && 2*besideAnother >= e.hits && !h.walksThroughCode()
	return e
}

// recurses reports whether a frame comes again and again in a crash's stack, as after
// runaway recursion. Such a stack has too few other addresses to go by.
func (h *hearing) recurses(f *frame) bool {
	const many = 8
	if !strings.HasPrefix(h.trace.Crash, "SIG") || !f.hasCode() {
		return false
	}
	repeats := 0
	for i := range h.frames {
		if other := &h.frames[i]; other.In == f.In && other.Address == f.Address {
			repeats++
		}
	}
	callee, direct := f.target.Code.Callee(f.instruction())
	callsItself := direct && f.target.Symbols().StartsFunctionOf(callee, address.StepFor(parse.ReturnAddress).Back(f.Address))
	return repeats >= many && (callsItself || f.isNamedRightly())
}

// walksThroughCode recognises a table of lines, whose rows go on within one function.
func (h *hearing) walksThroughCode() bool {
	placed, onward := 0, 0
	for i := 1; i < len(h.frames); i++ {
		before, f := &h.frames[i-1], &h.frames[i]
		if f.In == nil || f.In != before.In {
			continue
		}
		placed++
		if start, ok := f.target.Symbols().StartOf(f.Address); ok && start <= before.Address && before.Address < f.Address {
			onward++
		}
	}
	return onward >= 2 && 3*onward > 2*placed
}

// distinctPlaces returns a frame for each address in some object's code, in order of address.
func (h *hearing) distinctPlaces() (frames []*frame) {
	for i := range h.frames {
		if f := &h.frames[i]; f.In != nil {
			frames = append(frames, f)
		}
	}
	byPlace := func(f, other *frame) int {
		return cmp.Or(cmp.Compare(f.target.Path, other.target.Path), cmp.Compare(f.Address, other.Address))
	}
	slices.SortStableFunc(frames, byPlace)
	return slices.CompactFunc(frames, func(f, other *frame) bool { return byPlace(f, other) == 0 })
}

// chanceOf takes the hit with the next lower address, since calls come in clusters.
func (h *hearing) chanceOf(f, previous *frame, position parse.Position) (chance float64, isHit bool) {
	t := f.target
	chance = 1
	isNamed := f.isNamedRightly()
	// An address that was found by its name shows nothing by having that name, unless its page offset fits too.
	if isNamed && (f.kind != parse.SymbolRelative || f.logged.HasAddress) {
		chance = nameChance
	}
	if !t.Code.Readable() {
		return chance, isNamed && chance < 1
	}
	if !t.returnsTo(f.callSite(position), position) {
		return 1, false
	}
	var lower, inner source.Address
	if previous != nil && previous.target == t {
		lower = previous.Address
	}
	if f.index > 0 && h.frames[f.index-1].In == f.In {
		inner = h.frames[f.index-1].Address
	}
	return chance * t.calls().ChanceOfCall(f.returnAddress(position), lower, inner), true
}

// callSite keeps the low bit of an adjusted address, which is no Thumb bit.
func (f *frame) callSite(position parse.Position) source.Address {
	if position == parse.Adjusted {
		return f.Address
	}
	return f.instruction()
}

func (f *frame) returnAddress(position parse.Position) source.Address {
	if position == parse.Adjusted && f.hasCode() {
		return address.AsLinked(address.AfterCall(&f.target.Code, parse.Address(f.Address)))
	}
	return f.instruction()
}

// isNamedRightly is false at a function's first byte, where a listing of symbols has its name.
func (f *frame) isNamedRightly() bool {
	symbols := f.target.Symbols
	return f.logged.Symbol != "" && !symbols().IsEntry(f.instruction()) && symbols().IsCalled(f.instruction(), f.logged.Symbol)
}

func (h *hearing) isLoadedByNames(t *target) bool {
	return slices.ContainsFunc(h.byNames, func(l loaded) bool { return l.target == t })
}

// hasNeighbour reports whether the line before or after a frame is one too, as far as can be told.
func (h *hearing) hasNeighbour(f *frame) bool {
	isFrame := func(i int) bool {
		return i >= 0 && i < len(h.frames) && (h.frames[i].In != nil || h.frames[i].logged.Object != "" || h.frames[i].logged.Symbol != "")
	}
	return isFrame(f.index-1) || isFrame(f.index+1)
}

// isOutermostFirst reports whether calls aim at the functions of the frames after them.
func (h *hearing) isOutermostFirst() bool {
	calls := func(caller, callee *frame) bool {
		if caller.In == nil || caller.In != callee.In {
			return false
		}
		target, direct := caller.target.Code.Callee(caller.returnAddress(h.evidence.position))
		return direct && caller.target.Symbols().StartsFunctionOf(target, address.StepFor(parse.ReturnAddress).Back(callee.Address))
	}
	votes := 0
	for i := 1; i < len(h.frames); i++ {
		if calls(&h.frames[i-1], &h.frames[i]) {
			votes++
		}
		if calls(&h.frames[i], &h.frames[i-1]) {
			votes--
		}
	}
	return votes > 0
}

// biasesByNames returns the load addresses at which objects have the logged
// names, for a trace that is too short for inference or objects that have no code.
func (h *hearing) biasesByNames() (found []loaded) {
	targets := slices.Clone(h.objects.given)
	for i := range h.frames {
		if t := h.frames[i].target; t != nil && !slices.Contains(targets, t) {
			targets = append(targets, t)
		}
	}
	for _, t := range targets {
		if t.Linkage != image.Movable || h.isLoaded(t) {
			continue
		}
		if bias, ok := h.biasByNames(t); ok {
			found = append(found, loaded{target: t, name: t.Path, bias: bias, inferred: true})
		}
	}
	return found
}

func (h *hearing) biasByNames(t *target) (best address.Bias, ok bool) {
	const enough = 12
	votes := map[address.Bias]int{}
	var asked []parse.Address
	for i := range h.frames {
		f := &h.frames[i]
		logged := f.logged
		if f.placed || logged.Symbol == "" || !logged.HasAddress || f.target != nil && f.target != t || len(asked) == enough || slices.Contains(asked, logged.Address) {
			continue
		}
		asked = append(asked, logged.Address)
		for _, at := range t.placesLike(logged.Address) {
			if t.Symbols().IsCalled(at, logged.Symbol) {
				votes[address.Between(at, logged.Address)]++
			}
		}
	}
	most := 1
	for bias, count := range votes {
		if count >= most {
			best, ok = bias, count > most
			most = count
		}
	}
	return best, ok
}

// placesLike returns the link-time addresses that a return address can be, at any load address.
func (t *target) placesLike(runtime parse.Address) (places []source.Address) {
	pageOffset := source.Address(runtime % source.PageSize)
	if t.Code.Readable() {
		return t.calls().ReturnsAt(pageOffset)
	}
	const maxPages = 1 << 16
	for _, r := range t.Text {
		for at := r.Start - r.Start%source.PageSize + pageOffset; at < r.End && len(places) < maxPages; at += source.PageSize {
			places = append(places, at)
		}
	}
	return places
}
