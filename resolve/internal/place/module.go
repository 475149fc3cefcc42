package place

import (
	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/source"
)

// followInModule is [target.follow] for WebAssembly. Its frames are exact, so a
// single one that does not fit shows another build.
func (t *target) followInModule(f *frame) (source.Address, landing) {
	logged := f.logged
	if !f.name.InModule {
		if f.kind != parse.AbsoluteOrELF {
			return 0, adrift
		}
		// A bare number is taken as engines print it.
		return landedIf(t.asFileOffset(logged))
	}
	body, defined := t.Module.Body(logged.FunctionIndex)
	a := body.Start
	if f.kind != parse.FunctionOnly {
		a, _ = address.FromOffset(&t.Description, f.kind, f.offset)
	}
	switch {
	case !t.Text.Contains(a), logged.HasFunctionIndex && (!defined || !body.Contains(a)):
		return 0, contradicted
	case f.isCallInModule() && !t.Code.StartsCall(a):
		return 0, contradicted
	}
	return a, landed
}

// isCallInModule allows for other lines above a frame, which may then start another stack.
func (f *frame) isCallInModule() bool {
	return f.name.InModule && f.kind == parse.FileOffset && f.index > 0 && !f.logged.FollowsGap
}
