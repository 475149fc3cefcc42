package resolve

// This file holds all the arithmetic that leads from a logged number to the
// address that is looked up.

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// An outcome says whether a frame leads into an object.
type outcome uint8

const (
	// unplaced means that it takes a load address.
	unplaced outcome = iota
	placed
	// contradicted means that the object cannot be the one that ran.
	contradicted
)

// elfAddress returns where a frame leads in t, from its own numbers or its mapping.
func (t *target) elfAddress(s *slot) (source.Address, outcome) {
	f := s.Logged
	switch f.Kind {
	case parse.ELFAddress, parse.BaseRelative, parse.FileOffset:
		return t.fromOffset(f.Kind, f.Offset)
	case parse.SymbolRelative:
		if a, result := t.fromSymbol(f); result != unplaced || !f.HasAddress {
			return a, result
		}
	}
	switch {
	case s.isFileOffset:
		return t.fromOffset(parse.FileOffset, parse.Offset(f.Address))
	case s.mapping != nil:
		return t.fromMapping(s.mapping, f.Address)
	case f.Kind == parse.AbsoluteOrELF, t.Linkage == image.Fixed && t.holds(source.Address(f.Address)):
		return source.Address(f.Address), placed
	case f.Kind == parse.AbsoluteOrFileOffset:
		if a, result := t.fromOffset(parse.FileOffset, parse.Offset(f.Address)); result == placed && t.holds(a) {
			return a, placed
		}
		if a, result := t.fromSymbol(f); result == placed {
			return a, placed
		}
	}
	return 0, unplaced
}

// holds reports whether a is in the code, or is the return address of its last call.
func (t *target) holds(a source.Address) bool { return t.Text.Contains(a) || t.Text.Contains(a-1) }

func pageStart(address uint64) source.Address {
	return source.Address(address &^ (source.PageSize - 1))
}

func (t *target) fromOffset(kind parse.Kind, offset parse.Offset) (source.Address, outcome) {
	a := source.Address(offset)
	if kind == parse.ELFAddress {
		return a, placed
	}
	if kind == parse.TextRelative {
		if t.HasTextSection {
			return t.TextSection + a, placed
		}
		return 0, unplaced
	}
	for _, p := range t.Segments {
		switch executable := p.Executable; {
		case kind == parse.BaseRelative, kind == parse.SegmentRelative && executable:
			return pageStart(uint64(p.Start)) + a, placed
		case kind == parse.FileOffset && executable && uint64(offset)-p.FileOffset <= p.FileSize && p.FileSize == p.Size:
			return a - source.Address(p.FileOffset) + source.Address(uint64(p.Start)), placed
		}
	}
	if kind == parse.FileOffset && t.Code.Present() {
		return nowhere, placed
	}
	return 0, unplaced
}

// nowhere is outside the code of every object.
const nowhere = ^source.Address(0)

func (t *target) fromMapping(m *parse.Mapping, address parse.Address) (source.Address, outcome) {
	into := parse.Offset(address - m.Start)
	if a, result := t.fromOffset(m.Kind, m.Offset+into); result != unplaced {
		return a, result
	}
	// A debug-only file has lost its file offsets, but a mapping as long as a
	// segment of code is that segment.
	for p := range t.CodeSegments() {
		if pageStart(uint64(p.Start)+p.Size+source.PageSize-1)-pageStart(uint64(p.Start)) == source.Address(m.End-m.Start) {
			return pageStart(uint64(p.Start)) + source.Address(into), placed
		}
	}
	return 0, unplaced
}

// fromSymbol picks among the functions of one name: by the load bias, which is
// a whole number of pages, or else by size.
func (t *target) fromSymbol(f *parse.Frame) (source.Address, outcome) {
	if !f.HasSymbolOffset {
		return 0, unplaced
	}
	offset := source.Address(f.SymbolOffset)
	var matches []source.Range
	if f.HasAddress && t.Linkage != image.Unlinked {
		matches = t.Symbols().NamedAtPageOffset(f.Symbol, t.withoutThumbBit(source.Address(f.Address)-offset))
	} else {
		matches = slices.DeleteFunc(t.Symbols().Named(f.Symbol), func(r source.Range) bool { return !fitsSize(r, f.SymbolSize) })
	}
	if len(matches) > 1 {
		matches = slices.DeleteFunc(matches, func(r source.Range) bool { return !t.Code.FollowsCall(r.Start + offset) })
		if len(matches) != 1 {
			return 0, unplaced
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0].Start + offset, placed
	case len(t.Symbols().Named(f.Symbol)) > 0:
		return 0, contradicted
	}
	return 0, unplaced
}

// startsElsewhere reports whether no function starts where a frame at a says its own does.
func (t *target) startsElsewhere(f *parse.Frame, a source.Address) bool {
	return f.HasSymbolOffset && !t.Symbols().IsEntry(a-source.Address(f.SymbolOffset))
}

// fitsSize allows for the kernel, which counts a function up to the next symbol.
func fitsSize(function source.Range, logged parse.Size) bool {
	const padding = source.PageSize
	return logged == 0 || logged-parse.Size(function.End-function.Start) <= padding
}

func (t *target) withoutThumbBit(a source.Address) source.Address {
	return t.Code.WithoutThumbBit(a)
}

// lookupAddress returns the address of the instruction that a placed frame stands for.
func (s *slot) lookupAddress() source.Address {
	if s.position == parse.Adjusted {
		return s.address
	}
	return s.target.withoutThumbBit(s.address) - s.stepBack()
}

// stepBack leads from a return address into its call, on every architecture.
func (s *slot) stepBack() source.Address {
	if s.position == parse.ReturnAddress || s.position == parse.ReturnOrAdjusted {
		return 1
	}
	return 0
}

// afterCall undoes a producer's step back.
func (t *target) afterCall(adjusted parse.Address) parse.Address {
	return adjusted | parse.Address(t.Code.Alignment()-1) + 1
}
