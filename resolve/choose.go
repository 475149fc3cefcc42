package resolve

import (
	"cmp"
	"fmt"
	"slices"

	"btfilt/resolve/internal/locate"
)

// A verdict is the object that a name was taken to mean, or why there is none.
type verdict struct {
	target  *target
	logged  string
	problem Problem
	cause   *cause
}

type option struct {
	locate.Candidate
	target *target
	fit    fit
}

func (o *option) verdict() verdict { return verdict{target: o.target, logged: o.Logged} }

func (p *placer) option(c locate.Candidate, group []*slot) option {
	t := p.resolver.target(c.File)
	return option{c, t, p.fitOf(t, group)}
}

// chooseClean is the usual case: the likeliest file is the only one, and nothing speaks against it.
func (p *placer) chooseClean(name locate.Name, group []*slot) (verdict, bool) {
	// Files can have been closed since an earlier batch reached its verdict.
	if v, ok := p.run.verdicts[name]; ok && (v.target == nil || p.resolver.targets[v.target.File] == v.target) {
		return v, true
	}
	search := p.resolver.search(name)
	tier := search.Tier(0)
	if len(tier) == 0 {
		return p.choose(name, group), true
	}
	c := tier[0]
	if name.BuildID != "" {
		return verdict{target: p.resolver.target(c.File), logged: c.Logged}, c.File.BuildID == name.BuildID
	}
	o := p.option(c, group)
	return o.verdict(), len(tier) == 1 && !c.Guess && o.fit.clean() && p.rivalOf(o, search, group) == nil
}

// rivalOf returns an object whose code shows that it ran, if o is a debug-only
// file, which can show nothing.
func (p *placer) rivalOf(o option, search *locate.Search, group []*slot) *option {
	const convincing = 2
	for i := 0; !o.File.Code.Present() && search.Tier(i) != nil; i++ {
		for _, c := range search.Tier(i) {
			if !c.File.Code.Readable() || c.Guess {
				continue
			}
			if rival := p.option(c, group); rival.fit.clean() && rival.fit.hits >= convincing {
				return new(rival)
			}
		}
	}
	return nil
}

// choose picks among all the files that a name may mean.
func (p *placer) choose(name locate.Name, group []*slot) verdict {
	search := p.resolver.search(name)
	var v verdict
	if name.BuildID != "" {
		v = p.chooseByBuildID(search, name, group)
	} else {
		v = p.chooseByFit(search, group)
	}
	if v.target == nil && v.problem == NoProblem {
		if v.problem = NoObject; search.Obstacle != nil {
			v.cause = &cause{detail: search.Obstacle.Error()}
		}
		return v
	}
	// A report's shorter stacks could not show this for themselves.
	if p.run.verdicts == nil {
		p.run.verdicts = map[locate.Name]verdict{}
	}
	p.run.verdicts[name] = v
	return v
}

func (p *placer) chooseByBuildID(search *locate.Search, name locate.Name, group []*slot) verdict {
	var others []locate.Candidate
	for i := 0; search.Tier(i) != nil; i++ {
		for _, c := range search.Tier(i) {
			if c.File.BuildID == name.BuildID {
				return verdict{target: p.resolver.target(c.File), logged: c.Logged}
			}
			if !c.Guess {
				others = append(others, c)
			}
		}
	}
	for _, c := range others {
		if o := p.option(c, group); c.Given && o.fit.confirms() {
			p.resolver.complaints.warn(c.File.Path, fmt.Sprintf("its build ID is %s and the log's is %s; using it because its call sites fit, but lines may be off",
				describeID(c.File.BuildID), name.BuildID))
			return o.verdict()
		}
	}
	if len(others) == 0 {
		return verdict{}
	}
	file := others[0].File
	p.resolver.finder.Served(file) // it has been spoken of
	return verdict{problem: WrongBinary, cause: &cause{detail: fmt.Sprintf("%s has build ID %s, and the log has %s", file.Path, describeID(file.BuildID), name.BuildID)}}
}

func describeID(id string) string { return cmp.Or(id, "(none)") }

func (p *placer) chooseByFit(search *locate.Search, group []*slot) verdict {
	var best []option // equally good
	for i := 0; (best == nil || !best[0].fit.clean()) && search.Tier(i) != nil; i++ {
		tier := p.bestOf(search.Tier(i), group)
		if len(tier) > 0 && (best == nil || tier[0].fit.compare(best[0].fit) > 0) {
			best = tier
		}
	}
	switch {
	case best == nil:
		return verdict{}
	case best[0].fit.refutes():
		p.resolver.finder.Served(best[0].File)
		v := wrongBinary(best[0].target, best[0].fit)
		v.logged = best[0].Logged
		return v
	case len(best) > 1:
		return verdict{problem: NoObject, cause: &cause{
			detail: fmt.Sprintf("several builds fit its frames, such as %s and %s", best[0].File.Path, best[1].File.Path),
			advice: "choose one with -e",
		}}
	}
	if rival := p.rivalOf(best[0], search, group); rival != nil {
		if has, _ := rival.target.HasDebugInfo(); has {
			return rival.verdict()
		}
		if file := best[0].File; file.BuildID != rival.File.BuildID {
			p.resolver.complaints.warn(file.Path, fmt.Sprintf("it is from another build than %s, which fits the frames; lines may be off", rival.File.Path))
		}
	}
	return best[0].verdict()
}

// bestOf returns one file for each of the builds that fit best.
func (p *placer) bestOf(tier []locate.Candidate, group []*slot) (best []option) {
	for _, c := range tier {
		o := p.option(c, group)
		if c.Guess && !o.fit.confirms() {
			continue
		}
		twin := slices.IndexFunc(best, func(other option) bool { return locate.SameBuild(other.File, c.File) })
		switch {
		case len(best) == 0 || o.fit.compare(best[0].fit) > 0:
			best = []option{o}
		case o.fit.compare(best[0].fit) < 0:
		case twin < 0:
			best = append(best, o)
		case c.File.HasDWARF() && c.File.Code.Present():
			best[twin] = o
		}
	}
	return best
}

func wrongBinary(t *target, f fit) verdict {
	detail := fmt.Sprintf("most of the return addresses follow no call in %s", t.Path)
	if f.contradiction != nil {
		detail = fmt.Sprintf("%s has %s in another place", t.Path, Short.Spell(f.contradiction.Symbol))
	}
	return verdict{problem: WrongBinary, cause: &cause{detail: detail}}
}
