package place

import (
	"slices"

	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
)

// This file adds to the causes of frames that have no image to say what they lack.

// adviseByUUID names the dSYM that would serve, where the log has given its UUID.
func (p *Placer) adviseByUUID() {
	lacksBuild := func(f frame) bool {
		return (f.Problem == NoObject || f.Problem == WrongBinary) && len(f.name.BuildID) == image.UUIDDigits
	}
	// An ELF file's build ID can be as long.
	isApples := func(f frame) bool { return f.name.Machine != "" || locate.IsApples(f.Object) }
	if !slices.ContainsFunc(p.frames, lacksBuild) || !slices.ContainsFunc(p.frames, isApples) {
		return
	}
	for i := range p.frames {
		f := &p.frames[i]
		if !lacksBuild(*f) {
			continue
		}
		var cause Cause
		if f.Cause != nil {
			cause = *f.Cause
		}
		cause.Advice = "give the binary or .dSYM with UUID " + image.UUID(f.name.BuildID) + " with -e, or its folder with --debug-dir"
		f.Cause = &cause
	}
}

// excuseSystemAddresses marks bare addresses that lie where the system of the
// process keeps its libraries. Most of an NSException's do.
func (p *Placer) excuseSystemAddresses() {
	if len(p.run.loaded) == 0 {
		return
	}
	reserved := p.run.loaded[0].target.SystemRange
	for i := range p.frames {
		f := &p.frames[i]
		if f.Problem == UnknownLoadAddress && f.Object == "" && reserved.Contains(address.AsLinked(f.logged.Address)) {
			f.Cause = &Cause{Normal: true, Detail: "they are in the system's shared cache"}
		}
	}
}
