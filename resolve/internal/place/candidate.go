package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/infer"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/source"
)

// This file is about numbers in a layout that no dialect lists. Each way to read
// them is placed as if a dialect had stated it, and evidence.go weighs the result.

// A Judgement is what a candidate was taken to be.
type Judgement struct {
	Trace      parse.Trace
	Placements []Placement
	// Confirmed is false if no reading was borne out. The trace is then the
	// parser's first guess, and no frame of it is to be looked up.
	Confirmed bool
}

// A hearing is one reading of a candidate, placed.
type hearing struct {
	*Placer
	trace parse.Trace
	// byNames are the objects whose load address the logged names gave.
	byNames  []loaded
	evidence evidence
	// warnings wait until it is chosen. Each is a path and a message.
	warnings [][2]string
}

// Judge picks the reading of a candidate that its objects bear out. Around gives
// the surroundings of a trace.
func (p *Placer) Judge(c *parse.Candidate, around func(*parse.Trace) Surroundings) Judgement {
	var best, first *hearing
	readings := p.readingsOf(c)
	err := mapped.Guard(func() error {
		for _, frames := range readings {
			tried := p.try(c, frames, nil, around)
			if !tried.evidence.confirms(len(readings)) {
				if byNames := tried.biasesByNames(); len(byNames) > 0 {
					tried = p.try(c, frames, byNames, around)
				}
			}
			if first == nil {
				first = tried
			}
			if tried.evidence.confirms(len(readings)) && (best == nil || tried.evidence.beats(&best.evidence)) {
				best = tried
			}
		}
		if best != nil {
			best = p.settleHearing(c, best, around)
		}
		return nil
	})
	switch {
	case err != nil: // an object was cut short, so it can confirm nothing
		trace := c.Trace
		trace.Frames = readings[0]
		return Judgement{Trace: trace, Placements: make([]Placement, len(trace.Frames))}
	case best != nil:
		for _, warning := range best.warnings {
			p.warn(warning[0], warning[1])
		}
		return Judgement{Trace: best.trace, Placements: best.placements, Confirmed: true}
	}
	return first.unconfirmed()
}

// try places frames with a placer of their own, so that a wrong reading leaves no trace.
func (p *Placer) try(c *parse.Candidate, frames []parse.Frame, byNames []loaded, around func(*parse.Trace) Surroundings) *hearing {
	h := &hearing{trace: c.Trace, byNames: byNames}
	h.Placer = NewPlacer(p.objects, func(path, message string) { h.warnings = append(h.warnings, [2]string{path, message}) })
	h.trace.Frames = frames
	h.run = run{report: h.trace.Report, loaded: slices.Clone(byNames)}
	h.Place(&h.trace, around(&h.trace))
	h.evidence = h.weigh()
	return h
}

// settleHearing places a confirmed reading again, now that its position and its order are known.
func (p *Placer) settleHearing(c *parse.Candidate, confirmed *hearing, around func(*parse.Trace) Surroundings) *hearing {
	frames := slices.Clone(confirmed.trace.Frames)
	for i := range frames {
		frames[i].Position = confirmed.evidence.position
	}
	if confirmed.isOutermostFirst() {
		slices.Reverse(frames)
	}
	settled := p.try(c, frames, confirmed.run.loaded, around)
	settled.dropUnsure(confirmed.evidence.position)
	return settled
}

// unconfirmed keeps the reasons why objects are missing, and no answer.
func (h *hearing) unconfirmed() Judgement {
	cause := &Cause{Detail: "its code does not confirm these addresses", Advice: "give the build that ran, with its code, by -e"}
	for i := range h.placements {
		at := &h.placements[i]
		logged := &h.trace.Frames[i]
		if h.frames[i].placed || at.Problem == WrongBinary && logged.Object == "" {
			*at = Placement{Object: logged.Object, System: at.System && logged.Object != "", Problem: NoObject, Cause: cause}
		}
		at.Interrupted, at.Trampoline = false, h.frames[i].isNamedTrampoline()
	}
	// What an earlier run added shows that it had the objects, and that they confirmed it.
	annotated := slices.ContainsFunc(h.trace.Frames, func(f parse.Frame) bool { return f.Annotated && len(f.Locations) > 0 && f.Locations[0].Line != 0 })
	return Judgement{Trace: h.trace, Placements: h.placements, Confirmed: annotated}
}

// readingsOf returns each way to take a candidate's numbers. There is at least one.
func (p *Placer) readingsOf(c *parse.Candidate) (readings [][]parse.Frame) {
	add := func(frames []parse.Frame) {
		if !slices.ContainsFunc(readings, func(other []parse.Frame) bool { return slices.EqualFunc(frames, other, isSameReading) }) {
			readings = append(readings, frames)
		}
	}
	for _, clues := range c.Readings {
		guess := p.framesOf(clues)
		add(guess)
		for _, kind := range [...]parse.Kind{parse.ELFAddress, parse.BaseRelative, parse.FileOffset} {
			add(withOffsetsAs(kind, guess))
		}
		add(addressesOnly(guess))
		add(withoutOddObjects(guess))
	}
	return readings
}

func isSameReading(a, b parse.Frame) bool {
	return a.Kind == b.Kind && a.Address == b.Address && a.Offset == b.Offset && a.Object == b.Object
}

// framesOf finds the objects among the words of each line.
func (p *Placer) framesOf(clues []parse.Clue) []parse.Frame {
	frames := make([]parse.Frame, len(clues))
	for i, clue := range clues {
		f := &frames[i]
		*f = clue.Frame
		f.Position = parse.ReturnOrAdjusted
		switch {
		case f.Object != "":
		case f.Kind == parse.SymbolRelative && p.objectCalled(f.Symbol) != "": // "shop+0x121a"
			f.Object = p.objectCalled(f.Symbol)
			f.Kind, f.Offset = parse.ELFAddress, parse.Offset(f.SymbolOffset)
			f.Symbol, f.SymbolOffset, f.HasSymbolOffset = "", 0, false
		default:
			p.takeObjectFrom(clue.Words, f)
		}
		if f.Object == "" && f.Symbol != "" && len(p.objects.given) > 1 {
			f.Object = p.objectWithName(f)
		}
	}
	return frames
}

func (p *Placer) takeObjectFrom(words []string, f *parse.Frame) {
	for i, word := range words {
		f.Object = p.objectCalled(word)
		if f.Object == "" {
			continue
		}
		if f.Symbol == word && !f.HasSymbolOffset {
			f.Symbol = ""
			if i+1 < len(words) {
				f.Symbol = words[i+1]
			}
		}
		return
	}
}

// objectWithName returns the given object that has a frame's function at its offset.
// Without the name, a small offset would lie in all of them.
func (p *Placer) objectWithName(f *parse.Frame) string {
	offset := f.Offset
	if f.Kind != parse.ELFAddress {
		offset = parse.Offset(f.Address)
	}
	for _, t := range p.objects.given {
		a, ok := address.FromOffset(&t.Description, parse.ELFAddress, offset)
		if ok && t.Linkage == image.Movable && t.holds(a) && t.Symbols().IsCalled(a, f.Symbol) {
			return t.Path
		}
	}
	return ""
}

// objectCalled allows for a library's name without its ending.
func (p *Placer) objectCalled(word string) string {
	for _, name := range [...]string{word, word + ".so"} {
		if p.objects.finder.Supplies(name) {
			return name
		}
	}
	return ""
}

// withOffsetsAs takes every offset, and every number that is too small to be a
// moved address, as one kind.
func withOffsetsAs(kind parse.Kind, guess []parse.Frame) []parse.Frame {
	const lowestMoved = 1 << 32
	frames := slices.Clone(guess)
	for i := range frames {
		f := &frames[i]
		switch {
		case f.Kind == parse.ELFAddress:
			f.Kind = kind
		case f.HasAddress && f.Address < lowestMoved:
			f.Kind, f.Offset = kind, parse.Offset(f.Address)
			f.Address, f.HasAddress = 0, false
		}
	}
	return frames
}

// addressesOnly is for lines whose other numbers and paths were mistaken for a part of the frame.
func addressesOnly(guess []parse.Frame) []parse.Frame {
	frames := slices.Clone(guess)
	for i := range frames {
		if f := &frames[i]; f.HasAddress {
			f.Kind, f.Offset = parse.Absolute, 0
			f.SymbolOffset, f.HasSymbolOffset = 0, false
		}
	}
	return frames
}

// withoutOddObjects is for offsets that cannot count from their objects, as where
// a function is stuck to the path: "/srv/shopmain+0x24 [0x55d0c1a01311]".
func withoutOddObjects(guess []parse.Frame) []parse.Frame {
	frames := slices.Clone(guess)
	for i := range frames {
		if f := &frames[i]; f.HasAddress && f.Kind == parse.ELFAddress && uint64(f.Address)%source.PageSize != uint64(f.Offset)%source.PageSize {
			f.Kind, f.Offset, f.Object = parse.Absolute, 0, ""
		}
	}
	return frames
}

// confirms allows for each reading being one more try at a lucky fit, in either position.
func (e *evidence) confirms(readings int) bool {
	const positions = 2
	return e.coherent && (e.inferred || e.chance*positions*float64(min(readings, maxDistinctReadings)) < infer.MaxChance)
}

// maxDistinctReadings allows for the kinds of offset leading to one address in most objects.
const maxDistinctReadings = 3
