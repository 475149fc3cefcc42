package place

import (
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/space"
)

// placeTagged tries the open frames again without their top bits. An unwinder
// that knows nothing of pointer authentication prints 0x0023aaaab0001234.
func (p *Placer) placeTagged(table *space.Space) {
	for _, width := range address.Widths() {
		if p.mayHaveTags() {
			p.placeStripped(width, table)
		}
	}
}

func (p *Placer) mayHaveTags() (tagged bool) {
	for i := range p.frames {
		f := &p.frames[i]
		if f.placed && !f.target.Code.AllowsTags() {
			return false
		}
		tagged = tagged || f.open() && address.IsTagged(f.logged.Address)
	}
	return tagged
}

// An attempt is what a frame was before its address was stripped.
type attempt struct {
	frame     frame
	placement Placement
}

// placeStripped keeps only what calls confirm, since junk has top bits too.
func (p *Placer) placeStripped(width address.Width, table *space.Space) {
	var attempts []attempt
	for i := range p.frames {
		f := &p.frames[i]
		stripped := *f.logged
		stripped.Address = width.Strip(stripped.Address)
		if !f.open() || stripped.Address == f.logged.Address || space.InKernel(f.logged.Address) {
			continue
		}
		attempts = append(attempts, attempt{*f, *f.Placement})
		f.logged, f.grouped = &stripped, false
		p.consultMap(f, table)
	}
	p.placeNamed()
	p.placeRest()
	for _, before := range slices.DeleteFunc(attempts, p.isConfirmed) {
		p.frames[before.frame.index] = before.frame
		*before.frame.Placement = before.placement
	}
}

func (p *Placer) isConfirmed(a attempt) bool {
	f := &p.frames[a.frame.index]
	return f.placed && f.target.Code.AllowsTags() && (f.position == parse.Exact || f.target.returnsTo(f.instruction(), f.position))
}
