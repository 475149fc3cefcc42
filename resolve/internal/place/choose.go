package place

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"btfilt/resolve/internal/image"
	"btfilt/resolve/internal/locate"
	"btfilt/resolve/internal/mapped"
	"btfilt/resolve/internal/names"
)

// A choice is the object that a name was taken to mean, or why there is none.
type choice struct {
	target  *target
	logged  string // the text that was taken to be the name
	problem Problem
	cause   *Cause
	refused *target // if the frames have refuted it
}

// An option is a file that a name may mean, and how the frames fit it.
type option struct {
	locate.Candidate
	target *target
	fit    fit
}

func (o *option) choice() choice { return choice{target: o.target, logged: o.Logged} }

func (p *Placer) option(c locate.Candidate, group []*frame) option {
	t := p.objects.target(c.File)
	fit := p.fitOf(t, group)
	// Every machine has a libc.so.6, so a log from another needs only one frame to get a wrong line.
	fit.foreign = fit.alien && t.system && !c.Given && group[0].mapping == nil && p.sample == nil && !c.File.HasID(group[0].name.BuildID)
	if machine := group[0].name.Machine; !t.RunsOn(machine) {
		fit.otherMachine = machine
	}
	return option{c, t, fit}
}

// chooseClean is the usual case: the likeliest file is the only one, and nothing speaks against it.
func (p *Placer) chooseClean(name locate.Name, group []*frame) (choice, bool) {
	if chosen, ok := p.recall(name); ok {
		return chosen, true
	}
	search := p.objects.search(name)
	tier := search.Tier(0)
	if len(tier) == 0 {
		return p.choose(name, group), true
	}
	c := tier[0]
	if name.BuildID != "" {
		chosen := choice{target: p.objects.target(c.File), logged: c.Logged}
		return chosen, c.File.HasID(name.BuildID) && (!group[0].byCore || p.fitOf(chosen.target, group).clean())
	}
	o := p.option(c, group)
	return o.choice(), len(tier) == 1 && !c.Guess && o.fit.clean() && p.rivalOf(o, search, group) == nil
}

// rivalOf returns an object whose code shows that it ran, if o is a debug-only
// file, which can show nothing.
func (p *Placer) rivalOf(o option, search *locate.Search, group []*frame) *option {
	for i := 0; !o.File.Code.Present() && search.Tier(i) != nil; i++ {
		for _, c := range search.Tier(i) {
			if !c.File.Code.Readable() || c.Guess {
				continue
			}
			rival := p.option(c, group)
			if rival.fit.confirms() && rival.fit.hits-rival.fit.misses >= convincingHits {
				return new(rival)
			}
		}
	}
	return nil
}

// choose picks among all the files that a name may mean.
func (p *Placer) choose(name locate.Name, group []*frame) choice {
	search := p.objects.search(name)
	var chosen choice
	if name.BuildID != "" {
		chosen = p.holdAgainstCore(p.chooseByBuildID(search, name, group), group)
	} else {
		chosen = p.chooseByFit(search, group)
	}
	if chosen.target == nil && chosen.problem == NoProblem {
		chosen.problem = NoObject
		if search.Obstacle != nil {
			chosen = obstructed(search.Obstacle)
		}
		return chosen
	}
	p.remember(name, chosen)
	return chosen
}

// remember keeps a choice for a report's shorter stacks, which could not make it themselves.
func (p *Placer) remember(name locate.Name, chosen choice) {
	if p.run.choices == nil {
		p.run.choices = map[locate.Name]choice{}
	}
	p.run.choices[name] = chosen
}

// recall allows for files that have been closed since an earlier batch made its choice.
func (p *Placer) recall(name locate.Name) (choice, bool) {
	chosen, ok := p.run.choices[name]
	return chosen, ok && (chosen.target == nil || !p.objects.isClosed(chosen.target))
}

func (p *Placer) chooseByBuildID(search *locate.Search, name locate.Name, group []*frame) choice {
	var others []locate.Candidate
	for i := 0; search.Tier(i) != nil; i++ {
		for _, c := range search.Tier(i) {
			if c.File.HasID(name.BuildID) {
				return choice{target: p.objects.target(c.File), logged: c.Logged}
			}
			if !c.Guess {
				others = append(others, c)
			}
		}
	}
	for _, c := range others {
		if c.Given && cannotTell(c.File, name.BuildID, others) {
			return choice{target: p.objects.target(c.File), logged: c.Logged}
		}
		o := p.option(c, group)
		if c.Given && o.fit.confirms() {
			kind, id := comparableID(c.File, name.BuildID)
			p.warn(c.File.Path, fmt.Sprintf("its %s is %s and the log's is %s; using it because its call sites fit, but lines may be off",
				kind, id, name.BuildID))
			return o.choice()
		}
	}
	if len(others) == 0 {
		return choice{}
	}
	file := others[0].File
	p.objects.finder.Served(file) // it has been spoken of
	kind, id := comparableID(file, name.BuildID)
	return choice{problem: WrongBinary, cause: &Cause{Detail: fmt.Sprintf("%s has %s %s, and the log has %s", file.Path, kind, id, name.BuildID)}}
}

// holdAgainstCore refuses the object of a core that is from another run than the log.
func (p *Placer) holdAgainstCore(chosen choice, group []*frame) choice {
	if chosen.target == nil || !group[0].byCore {
		return chosen
	}
	fit := p.fitOf(chosen.target, group)
	if !fit.refutes() {
		return chosen
	}
	p.objects.finder.Served(chosen.target.File)
	refusal := wrongBinary(chosen.target, fit)
	refusal.cause.Advice = "it is the build that the core names; check that the core is of the run that wrote the log"
	return refusal
}

// cannotTell reports whether nothing can hold a file against a logged ID: the Event
// Log has a time stamp, which a PDB lacks, and its binary is not among the others.
func cannotTell(file *image.File, logged string, others []locate.Candidate) bool {
	const guidLength = 32
	isBinary := func(c locate.Candidate) bool { return c.File.TimeStamp != "" && file.HasID(c.File.BuildID) }
	return file.Relative && file.WindowsModule && file.TimeStamp == "" && len(logged) < guidLength && !slices.ContainsFunc(others, isBinary)
}

// comparableID returns the ID of a file that is of the same kind as a logged one.
func comparableID(file *image.File, logged string) (kind, id string) {
	if len(logged) == len(file.TimeStamp) {
		return "time stamp", file.TimeStamp
	}
	if len(logged) == image.UUIDDigits+1 && file.BuildID != "" && !file.WindowsModule && file.MachineName == "" {
		return "module ID", image.ModuleIDs(file.BuildID)[0]
	}
	return "build ID", describeID(file.BuildID)
}

func describeID(id string) string { return cmp.Or(id, "(none)") }

func (p *Placer) chooseByFit(search *locate.Search, group []*frame) choice {
	var best []option // equally good
	for i := 0; (best == nil || !best[0].fit.clean()) && search.Tier(i) != nil; i++ {
		tier := p.bestOf(search.Tier(i), group)
		if len(tier) > 0 && (best == nil || tier[0].fit.compare(best[0].fit) > 0) {
			best = tier
		}
	}
	switch {
	case best == nil:
		return choice{}
	case best[0].fit.refutes():
		p.objects.finder.Served(best[0].File)
		chosen := wrongBinary(best[0].target, best[0].fit)
		chosen.logged = best[0].Logged
		return chosen
	case len(best) > 1:
		return severalBuilds(best[0].target, best[1].target)
	}
	rival := p.rivalOf(best[0], search, group)
	if rival != nil {
		has, _ := rival.target.HasDebugInfo()
		// A PDB of another build is refused even if the binary has no other.
		if has || best[0].File.Relative {
			return rival.choice()
		}
		if file := best[0].File; file.BuildID != rival.File.BuildID {
			p.warn(file.Path, fmt.Sprintf("it is from another build than %s, which fits the frames; lines may be off", rival.File.Path))
		}
	}
	return best[0].choice()
}

// bestOf returns one file for each of the builds that fit best.
func (p *Placer) bestOf(tier []locate.Candidate, group []*frame) (best []option) {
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
		case c.File.HasLines() && c.File.Code.Present():
			best[twin] = o
		}
	}
	return best
}

func obstructed(obstacle error) choice {
	problem := NoObject
	if errors.Is(obstacle, mapped.ErrNoMemory) {
		problem = OutOfMemory
	}
	return choice{problem: problem, cause: &Cause{Detail: obstacle.Error()}}
}

func severalBuilds(one, other *target) choice {
	if one.Slices[0] == other.Slices[0] {
		return choice{problem: NoObject, cause: &Cause{
			Detail: fmt.Sprintf("the %s and %s slices of %s fit its frames equally", one.MachineName, other.MachineName, one.Path),
			Advice: "take out the one that ran with lipo -thin, and give it with -e",
		}}
	}
	return choice{problem: NoObject, cause: &Cause{
		Detail: fmt.Sprintf("several builds fit its frames, such as %s and %s", one.Path, other.Path),
		Advice: "choose one with -e",
	}}
}

func wrongBinary(t *target, f fit) choice {
	detail := fmt.Sprintf("most of the return addresses follow no call in %s", t.Path)
	switch {
	case f.otherMachine != "":
		detail = fmt.Sprintf("%s is for %s, and the log is from %s", t.Path, t.MachineName, f.otherMachine)
	case f.contradiction == nil:
	case t.Module != nil:
		detail = fmt.Sprintf("%s has other functions or calls where the frames are", t.Path)
	case f.contradiction.Symbol == "":
		detail = fmt.Sprintf("the size of its mapping singles out no segment of %s", t.Path)
	case f.misnamed:
		detail = fmt.Sprintf("%s has another function where the log has %s", t.Path, names.Function(f.contradiction.Symbol, names.Short))
	default:
		detail = fmt.Sprintf("%s has %s in another place", t.Path, names.Function(f.contradiction.Symbol, names.Short))
	}
	return choice{problem: WrongBinary, cause: &Cause{Detail: detail}, refused: t}
}
