package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/debug/symtab"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/names"
	"btfilt/resolve/internal/source"
)

// This file holds the names in a log against a file, for a trace too short for
// calls to judge it. Otherwise any /usr/bin/node would rename the frames of
//
//	1: 0xb09c10 node::Abort() [/usr/bin/node]
//	2: 0xa1c193 node::FatalError() [/usr/bin/node]

// A producer can name an inlined function, or the nearest exported one. So many
// more hits than misses show that it did.
const callsThatOutweighNames = 3

// weighNames adds to the fit of a group what its names say.
func (t *target) weighNames(group []*frame, total *fit) {
	var atCall, elsewhere *parse.Frame // frames that t would rename
	for _, f := range group {
		if f.logged.Symbol == "" || f.logged.Doubtful {
			continue
		}
		a, agreement := t.checkName(f, group)
		switch {
		case agreement == symtab.Agrees:
			total.agreed++
		case agreement == symtab.Open:
		case f.position != parse.Exact && t.returnsTo(a, f.position):
			atCall = f.logged
		default:
			elsewhere = f.logged
		}
	}
	switch {
	case elsewhere != nil && (total.agreed == 0 || total.misses > 0):
		total.contradiction, total.misnamed = elsewhere, true
	case atCall != nil && (total.agreed == 0 || total.misses > 0):
		total.contradiction, total.misnamed = atCall, true
	}
}

// checkName returns where a frame would lie, and whether its function is there.
func (t *target) checkName(f *frame, group []*frame) (source.Address, symtab.Agreement) {
	a, result := t.follow(f)
	switch {
	case result != landed:
		bias, ok := t.biasShownBy(group)
		if !ok || !f.logged.HasAddress {
			return 0, symtab.Open
		}
		a = bias.Remove(f.logged.Address)
	case f.kind == parse.SymbolRelative && t.leadsBySymbol(f):
		return a, symtab.Agrees
	}
	a = t.Code.WithoutThumbBit(a)
	// Some producers look the name up before they step back, and some after.
	name := names.Function(f.logged.Symbol, names.Short)
	agreements := []symtab.Agreement{t.compareName(a, name), t.compareName(address.StepFor(f.position).Back(a), name)}
	switch {
	case slices.Contains(agreements, symtab.Agrees):
		return a, symtab.Agrees
	case slices.Contains(agreements, symtab.Differs) && !t.countsFromSymbol(f, a):
		return a, symtab.Differs
	}
	return a, symtab.Open
}

// compareName leaves open a name that may only be that of the nearest export below a.
func (t *target) compareName(a source.Address, name string) symtab.Agreement {
	agreement := t.Symbols().Compare(a, name)
	isBelow := func(function source.Range) bool { return function.Start <= a }
	if agreement == symtab.Differs && t.NamedByExports && slices.ContainsFunc(t.Symbols().NamedInLog(name), isBelow) {
		return symtab.Open
	}
	return agreement
}

// leadsBySymbol reports whether a frame that landed did so by its symbol, and not by its address.
func (t *target) leadsBySymbol(f *frame) bool {
	if f.mapping == nil && t.Linkage != image.Fixed {
		return true
	}
	_, result := t.followSymbol(f.logged)
	return result == landed
}

// countsFromSymbol reports whether a frame at a names an earlier function, and its distance from that.
func (t *target) countsFromSymbol(f *frame, a source.Address) bool {
	start := address.FunctionStart(a, f.logged.SymbolOffset)
	return f.logged.HasSymbolOffset && t.Symbols().Compare(start, names.Function(f.logged.Symbol, names.Short)) == symtab.Agrees
}

// biasShownBy returns the load address of t, if one of the first few frames would show it.
func (t *target) biasShownBy(group []*frame) (address.Bias, bool) {
	const few = 8
	for _, f := range group[:min(len(group), few)] {
		a, result := t.follow(f)
		if result == landed && f.showsRuntimeAddress() {
			return address.ShownBy(&t.Code, a, f.logged.Address)
		}
	}
	return 0, false
}
