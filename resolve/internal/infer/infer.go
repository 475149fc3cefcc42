// Package infer works out where an object was loaded from return addresses alone.
//
// The load bias is a multiple of the page size, and return addresses follow
// calls. Each address therefore votes for the few biases that put it after a
// call. A bias is accepted only if unrelated addresses would hardly ever agree
// so well on any bias.
package infer

import (
	"cmp"
	"math"
	"slices"

	"btfilt/parse"
	"btfilt/resolve/internal/address"
	"btfilt/resolve/internal/machine"
	"btfilt/resolve/internal/source"
)

// MaxChance is how often an object may be placed by another's trace. The
// estimate is rough, so this leaves a margin below 1 in 10,000.
const MaxChance = 7e-5

// largePage is what objects for AArch64 are usually aligned to. Recent
// loaders honour that, and older ones do not.
const largePage = 64 << 10

// MinSites is the fewest addresses that can show a bias: one fits any call at its offset into a page.
const MinSites = 2

// maxSites is the most distinct addresses of one trace that are considered.
const maxSites = 96

// A Site is a return address in a trace.
type Site struct {
	Return parse.Address
	// Inner is the address of the frame that was called from here, or zero.
	Inner parse.Address
}

// An Index serves one object. It learns about the code as it is used.
type Index struct {
	code    *machine.Code
	text    source.Ranges
	returns map[source.Address][]source.Address // by offset into a page
	density float64                             // share of the places for an instruction that follow a call
	last    address.Bias
	aligned bool // the object asks to be loaded at a multiple of largePage
	// granule is what every possible bias is a multiple of.
	granule address.Bias
}

// New returns an index of code, which must be readable and lie in text.
// Alignment is that of its segments.
func New(code *machine.Code, text source.Ranges, alignment uint64) *Index {
	x := &Index{granule: source.PageSize, code: code, text: text, aligned: alignment >= largePage, returns: map[source.Address][]source.Address{}}
	// Large code is sampled, with a stride that misses no pattern of alignment.
	step := source.Address(code.Alignment())
	offsets := source.PageSize / int(step)
	if code.Size() > 1<<20 {
		offsets = 32
		step *= source.PageSize/32/step + 1
	}
	count := 0
	for i := range offsets {
		count += len(x.ReturnsAt(source.Address(i) * step % source.PageSize))
	}
	const leastDensity = 0.02
	x.density = max(leastDensity, float64(count)/float64(offsets)/(float64(code.Size())/source.PageSize))
	return x
}

// Restrict says that the loader only ever chooses a multiple of alignment.
func (x *Index) Restrict(alignment source.Address) {
	x.granule = max(x.granule, address.Bias(alignment))
}

// ReturnsAt returns the addresses at an offset into any page that follow a call.
func (x *Index) ReturnsAt(pageOffset source.Address) []source.Address {
	sites, known := x.returns[pageOffset]
	if !known {
		sites = slices.Collect(x.code.ReturnSites(pageOffset, source.PageSize))
		x.returns[pageOffset] = sites
	}
	return sites
}

// Bias returns the one bias that the sites bear out. Some may belong to other
// objects, or be junk. Tries is how many readings of one trace the caller will offer.
func (x *Index) Bias(sites []Site, tries int) (address.Bias, bool) {
	sites = distinct(sites)
	limit := MaxChance / float64(tries)
	// A profile has thousands of traces from one process.
	if x.chance(sites, x.last) < limit/1000 {
		return x.last, true
	}

	votes := map[address.Bias]int{}
	most := 0
	for _, site := range sites {
		for _, at := range x.ReturnsAt(source.Address(site.Return % source.PageSize)) {
			bias := address.Between(at, site.Return)
			if bias%x.granule != 0 {
				continue
			}
			votes[bias]++
			most = max(most, votes[bias])
		}
	}
	var best address.Bias
	least, runnerUp := math.Inf(1), math.Inf(1)
	for bias, count := range votes {
		if count < max(MinSites, most-2) {
			continue
		}
		if chance := x.chance(sites, bias); chance < least {
			best, least, runnerUp = bias, chance, least
		} else {
			runnerUp = min(runnerUp, chance)
		}
	}
	if least > limit || runnerUp < least*20 {
		return 0, false
	}
	x.last = best
	return best, true
}

// distinct sorts the innermost sites by address, and drops repeats.
func distinct(sites []Site) []Site {
	var kept []Site
	for _, site := range sites {
		at, seen := slices.BinarySearchFunc(kept, site, func(a, b Site) int { return cmp.Compare(a.Return, b.Return) })
		if !seen && len(kept) < maxSites {
			kept = slices.Insert(kept, at, site)
		}
	}
	return kept
}

// chance estimates for how many biases unrelated addresses, spaced as these
// sorted ones are, would fit as well as these fit this bias.
func (x *Index) chance(sites []Site, bias address.Bias) float64 {
	var hits, misses, innermost int
	var first, last source.Address
	chance := 1.0
	for _, site := range sites {
		at := bias.Remove(site.Return)
		switch {
		case !x.text.Contains(at - 1):
		case !x.code.FollowsCall(at):
			misses++
			if !x.text.Contains(bias.Remove(site.Inner)) {
				innermost++
			}
		default:
			chance *= x.ChanceOfCall(at, last, bias.Remove(site.Inner))
			first, last = cmp.Or(first, at), at
			hits++
		}
	}
	if hits < MinSites || misses > 1+hits/4 {
		return math.Inf(1)
	}

	// Any of the addresses could have been the ones to miss, though the one
	// that a signal interrupted is usually the object's innermost;
	if misses == 1 && innermost == 1 {
		chance *= 1.5
	} else {
		for i := 1; i <= misses; i++ {
			chance *= float64(hits+i) / float64(i)
		}
	}
	// any group of this many that lie close enough could have fitted;
	size := float64(x.code.Size())
	groups := 0
	n := hits + misses
	for i := 0; i+n <= len(sites); i++ {
		if float64(sites[i+n-1].Return-sites[i].Return) <= max(size, float64(last-first)) {
			groups++
		}
	}
	// and at any page that keeps them in the code.
	return chance * float64(max(groups, 1)) * max(size-float64(last-first), size/8) / x.spacing(bias)
}

// spacing is the distance between biases as likely as this one. Where large
// pages are likely but not certain, they get most of the allowance for chance.
func (x *Index) spacing(bias address.Bias) float64 {
	const share = 0.75
	switch {
	case !x.aligned || x.granule > source.PageSize:
		return float64(x.granule)
	case bias%largePage == 0:
		return largePage * share
	}
	return source.PageSize * (1 - share)
}

// ChanceOfCall is the chance that an unrelated address would follow a call as at
// does. Previous is the next lower address that follows one, and inner that of
// the frame inside it. Either can be zero.
func (x *Index) ChanceOfCall(at, previous, inner source.Address) float64 {
	return x.hitChance(at, previous) * x.linkChance(at, inner)
}

// hitChance is the chance that an address follows a call. Calls come in
// clusters, so it is greater near the previous hit.
func (x *Index) hitChance(at, previous source.Address) float64 {
	const near, window = 2 * source.PageSize, 256
	if previous == 0 || at-previous > near {
		return x.density
	}
	calls := 0
	step := source.Address(x.code.Alignment())
	for a := at - window/2; a != at+window/2; a += step {
		if a != at && x.code.FollowsCall(a) {
			calls++
		}
	}
	return max(x.density, float64(calls)*float64(step)/window)
}

// linkChance is the chance that the call before an address aims as closely at
// the frame inside it as it does. It is 1 if the call does not aim there.
func (x *Index) linkChance(at, inner source.Address) float64 {
	const largeFunction, least = 16 << 10, 0.02
	callee, direct := x.code.Callee(at)
	if !direct || inner-callee > largeFunction {
		return 1
	}
	distance := max(at, inner) - min(at, inner)
	return min(1, max(least, 2*float64(inner-callee+16)/float64(distance+1)))
}
