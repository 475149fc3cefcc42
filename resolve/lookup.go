package resolve

import (
	"fmt"

	"btfilt/parse"
	"btfilt/resolve/internal/container"
	"btfilt/resolve/internal/source"
)

// An Answer is what an object says about one address. The fields are as in a [Frame].
type Answer struct {
	Locations       []parse.Location
	SymbolOffset    parse.Size
	HasSymbolOffset bool
	Problem         Problem
}

// Lookup returns an answer for each link-time address in the object at path, in
// one pass. An address is looked up as it stands: for the line of a call, give
// one less than its return address. Debug files are found as they are for a log.
//
// It fails only if the file cannot be opened as one object. The object stays open,
// so that later calls are quick.
func (r *Resolver) Lookup(path string, addresses []ELFAddress, style Style) ([]Answer, error) {
	if r.log != nil {
		r.log.lookUp() // refreshing can close the objects that its frames were placed in
	}
	r.refresh(style)
	file, err := r.finder.Open(container.File(path))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(file.Slices) > 1 {
		return nil, fmt.Errorf("%s: a fat file, whose slices have different code at one address; take one out with lipo -thin", path)
	}
	in := r.answersOf(r.objects.Of(file))

	var p pass
	frames, placed := p.extend(len(addresses))
	for i, a := range addresses {
		frames[i].ELFAddress = a
		if in.Text.Contains(source.Address(a)) {
			in.ask(&frames[i], &placed[i])
		} else {
			frames[i].Problem = OutsideCode
		}
	}
	r.answer(&p)

	found := make([]Answer, len(frames))
	for i, f := range frames {
		found[i] = Answer{Locations: f.Locations, SymbolOffset: f.SymbolOffset, HasSymbolOffset: f.HasSymbolOffset, Problem: f.Problem}
	}
	return found, nil
}
