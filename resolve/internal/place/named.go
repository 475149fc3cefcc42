package place

import (
	"cmp"
	"slices"
)

// placeNamed places the frames that name their object, one object at a time.
func (p *Placer) placeNamed() {
	// Whether a frame is exact can depend on a trampoline in another object, so
	// objects that do not fit at once are judged after the others.
	var doubtful [][]*frame
	for i := range p.frames {
		first := &p.frames[i]
		if !first.named() || first.grouped {
			continue
		}
		group := p.groupWith(first)
		if first.name.InKernel {
			p.placeInKernel(group)
			continue
		}
		chosen, sure := p.chooseClean(first.name, group)
		if sure {
			p.apply(chosen, group)
		} else {
			doubtful = append(doubtful, slices.Clone(group))
		}
	}
	for _, group := range doubtful {
		p.apply(p.choose(group[0].name, group), group)
	}
}

// Looking no further for a group keeps a trace of countless objects from taking quadratic time.
const groupReach = 1000

// groupWith returns the frames that name the same object as first.
func (p *Placer) groupWith(first *frame) []*frame {
	p.group = p.group[:0]
	for i := first.index; i < min(len(p.frames), first.index+groupReach); i++ {
		f := &p.frames[i]
		if !f.grouped && f.name.Object == first.name.Object && f.name.Mapped == first.name.Mapped && f.name.BuildID == first.name.BuildID &&
			f.name.Machine == first.name.Machine && f.name.APKOffset == first.name.APKOffset {
			f.grouped = true
			p.group = append(p.group, f)
		}
	}
	return p.group
}

func (p *Placer) apply(chosen choice, group []*frame) {
	for _, f := range group {
		f.Object = cmp.Or(chosen.logged, f.Object)
		f.suspected = cmp.Or(chosen.target, chosen.refused)
		if chosen.target == nil {
			f.fail(chosen.problem, chosen.cause)
			continue
		}
		f.target = chosen.target
		if a, result := chosen.target.follow(f); result == landed {
			p.settle(f, chosen.target, a)
		}
	}
}
