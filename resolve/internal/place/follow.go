package place

import (
	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/source"
)

// This file follows one reading of a frame into one object.

// A landing says whether a frame leads into an object.
type landing uint8

const (
	// adrift means that it takes a load address.
	adrift landing = iota
	landed
	// contradicted means that the object cannot be the one that ran.
	contradicted
)

func landedIf(a source.Address, ok bool) (source.Address, landing) {
	if !ok {
		return 0, adrift
	}
	return a, landed
}

// follow returns where a frame leads in t, from its own numbers or its mapping.
func (t *target) follow(f *frame) (source.Address, landing) {
	if t.Module != nil {
		return t.followInModule(f)
	}
	logged := f.logged
	if t.MayBeFixed && f.kind == parse.ELFAddress && logged.HasAddress && address.BaseOf(logged) == 0 {
		return 0, adrift
	}
	switch f.kind {
	case parse.ELFAddress, parse.BaseRelative, parse.FileOffset:
		return landedIf(address.FromOffset(&t.Description, f.kind, f.offset))
	case parse.SymbolRelative:
		if a, result := t.followSymbol(logged); result != adrift || !logged.HasAddress {
			return a, result
		}
	}
	asLinked := address.AsLinked(logged.Address)
	switch {
	case f.mapping != nil:
		return t.followMapping(f)
	case f.kind == parse.AbsoluteOrELF, t.Linkage == image.Fixed && t.holds(asLinked):
		return address.AsWritten(&t.Layout, asLinked), landed
	case f.kind == parse.AbsoluteOrFileOffset:
		if a, ok := t.asFileOffset(logged); ok && t.holds(a) {
			return a, landed
		}
		if a, result := t.followSymbol(logged); result == landed {
			return a, landed
		}
	}
	return 0, adrift
}

// followMapping allows for a log that gives a mapping of code, but not its place in the file.
func (t *target) followMapping(f *frame) (source.Address, landing) {
	a, ok := address.FromMapping(&t.Description, f.mapping, f.logged.Address)
	switch {
	case ok || f.mapping.Kind != parse.SegmentRelative:
		return landedIf(a, ok)
	case f.position != parse.Exact && t.Code.Readable():
		// Its length settles nothing, but calls will show if this is wrong.
		return landedIf(address.FromFirstCode(&t.Description, f.mapping, f.logged.Address))
	}
	return 0, contradicted
}

// asFileOffset returns where a frame leads if its address is really an offset.
func (t *target) asFileOffset(logged *parse.Frame) (source.Address, bool) {
	return address.FromOffset(&t.Description, parse.FileOffset, parse.Offset(logged.Address))
}

// followSymbol picks among the functions of one name: by the load bias, which is
// a whole number of pages, or else by their calls.
func (t *target) followSymbol(logged *parse.Frame) (source.Address, landing) {
	if !logged.HasSymbolOffset {
		return 0, adrift
	}
	var matches []source.Range
	if logged.HasAddress && t.Linkage != image.Unlinked {
		start := address.FunctionStart(address.AsLinked(logged.Address), logged.SymbolOffset)
		matches = t.Symbols().NamedAtPageOffset(logged.Symbol, t.Code.WithoutThumbBit(start))
	} else {
		matches = t.Symbols().NamedInLog(logged.Symbol)
	}
	if len(matches) > 1 {
		matches = t.likeliest(matches, logged)
		if len(matches) != 1 {
			return 0, adrift
		}
	}
	switch {
	case len(matches) == 1:
		return address.InFunction(matches[0].Start, logged.SymbolOffset), landed
	case len(t.Symbols().Named(logged.Symbol)) > 0:
		return 0, contradicted
	}
	return 0, adrift
}

// likeliest narrows down the functions that a frame's name may mean. In an incremental
// link one is the exported thunk, which Windows counts from when it has no PDB.
func (t *target) likeliest(functions []source.Range, logged *parse.Frame) []source.Range {
	var atCall, inside, both []source.Range
	for _, function := range functions {
		a := address.InFunction(function.Start, logged.SymbolOffset)
		follows, holds := t.Code.FollowsCall(a), function.Contains(address.StepFor(logged.Position).Back(a))
		if follows {
			atCall = append(atCall, function)
		}
		if holds {
			inside = append(inside, function)
		}
		if follows && holds {
			both = append(both, function)
		}
	}
	switch {
	case logged.Position == parse.Exact && len(inside) == 1:
		return inside
	case len(both) == 1:
		return both
	}
	return atCall
}
