package place

import (
	"fmt"

	"btfilt/parse"
	"btfilt/resolve/internal/object"
	"btfilt/resolve/internal/source"
)

// This file judges an object by all the stacks of a profile. A thread's stack can have
// a single call in the program, as in "start_thread, worker, spin", and that refutes nothing.

// A suspect is an object, taken for the file with a logged name.
type suspect struct {
	object *object.Object
	name   string
}

// A pool is what a profile's stacks say of a suspect. Its fit counts each address once.
type pool struct {
	fit
	seen   map[source.Address]bool
	frames int
	// named has the addresses of the samples' innermost frames in it, and renamed counts those where perf has another function.
	named   map[parse.Address]bool
	renamed int
	// refuted is set if the calls of some stack have done that by themselves.
	refuted bool
	// verdict is nil unless the suspect is the wrong build.
	verdict *Cause
}

// maxPooled is far more frames than it takes to tell, and spares the rest of a long recording.
const maxPooled = 20_000

// poolEvidence adds the trace at hand to the pool of each object that it was held against.
func (p *Placer) poolEvidence() {
	for i := range p.frames {
		first := &p.frames[i]
		// A build ID has settled it, and the kernel has its own evidence.
		if first.suspected == nil || first.name.BuildID != "" || first.name.InKernel {
			continue
		}
		t := first.suspected
		group := p.takeSuspected(first)
		if pool := p.poolOf(suspect{t.Object, first.Object}); pool.frames < maxPooled {
			pool.frames += len(group)
			own := p.observedFit(t, group, pool.count)
			pool.refuted = pool.refuted || own.missesTooOften()
			if p.sample != nil {
				pool.countName(t, first)
			}
			pool.judge(t)
		}
	}
}

// takeSuspected returns the frames that have first's suspect, and clears it from them.
func (p *Placer) takeSuspected(first *frame) []*frame {
	t := first.suspected
	p.group = p.group[:0]
	for i := first.index; i < min(len(p.frames), first.index+groupReach); i++ {
		if f := &p.frames[i]; f.suspected == t && f.Object == first.Object {
			f.suspected = nil
			p.group = append(p.group, f)
		}
	}
	return p.group
}

func (p *Placer) poolOf(s suspect) *pool {
	if p.pools[s] == nil {
		p.pools[s] = &pool{seen: map[source.Address]bool{}, named: map[parse.Address]bool{}}
	}
	return p.pools[s]
}

func (p *pool) count(at source.Address, result outcome, isFirm bool) {
	if result != hit && result != miss || p.seen[at] {
		return
	}
	p.seen[at] = true
	if result == hit {
		p.hits++
		return
	}
	p.misses++
	if isFirm {
		p.firm++
	}
}

func (p *pool) countName(t *target, f *frame) {
	if p.named[f.logged.Address] {
		return
	}
	p.named[f.logged.Address] = true
	if a, result := t.follow(f); result == contradicted || result == landed && t.Code.Readable() && t.misnames(f.logged, a) {
		p.renamed++
	}
}

// judge does not let one stray stack outweigh many that fit, nor the junk that ends many stacks add up.
func (p *pool) judge(t *target) {
	isWrong := p.refuted && p.misses*hitsPerSlip > p.hits || p.firm >= refutingMisses && p.misses > p.hits
	// Since perf can misread a file, its names do not count against calls that all fit.
	callsFit := p.hits > 0 && p.misses == 0
	isRenamed := !callsFit && p.renamed >= refutingMisses && p.renamed*hitsPerSlip > len(p.named)
	switch {
	case !isWrong && !isRenamed:
		p.verdict = nil
	case p.verdict == nil && isRenamed:
		p.verdict = &Cause{Detail: fmt.Sprintf("%s has other functions where the profile has its samples", t.Path)}
	case p.verdict == nil:
		p.verdict = &Cause{Detail: fmt.Sprintf("too many of the profile's return addresses follow no call in %s", t.Path)}
	}
}

// Refutation says why the profile so far shows that an object is not the file with a logged name, or is nil.
func (p *Placer) Refutation(in *object.Object, name string) *Cause {
	if pool := p.pools[suspect{in, name}]; pool != nil {
		return pool.verdict
	}
	return nil
}

// RefutesAny reports whether there is any [Placer.Refutation].
func (p *Placer) RefutesAny() bool {
	for _, pool := range p.pools {
		if pool.verdict != nil {
			return true
		}
	}
	return false
}
