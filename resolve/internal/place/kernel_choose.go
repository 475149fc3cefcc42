package place

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve/internal/locate"
)

// This file chooses the file of a kernel or a module. Call sites would be poor
// evidence, since the kernel rewrites them as it runs. Its release and the sizes
// of its functions are better.

// chooseKernelFile takes the first tier of candidates that holds the build that ran.
func (p *Placer) chooseKernelFile(name locate.Name, group []*frame) choice {
	if chosen, ok := p.recall(name); ok {
		return chosen
	}
	search := p.objects.search(name)
	var refusal *Cause
	for i := 0; search.Tier(i) != nil; i++ {
		var builds []*target
		for _, c := range search.Tier(i) {
			t := p.objects.target(c.File)
			objection := t.objectionTo(name, group)
			if objection == "" {
				builds = append(builds, t)
			} else if !c.Guess && refusal == nil {
				refusal = &Cause{Detail: t.Path + " " + objection}
				p.objects.finder.Served(c.File) // it is spoken of, unless a better one is found
			}
		}
		if len(builds) > 0 {
			return p.chooseAmongBuilds(name, builds)
		}
	}
	switch {
	case refusal != nil:
		chosen := choice{problem: WrongBinary, cause: refusal}
		p.remember(name, chosen)
		return chosen
	case search.Obstacle != nil:
		return obstructed(search.Obstacle)
	case name.Release != "":
		return choice{problem: NoObject, cause: &Cause{Advice: "give that of " + name.Release + " with -e, or its folder with --debug-dir"}}
	}
	return choice{problem: NoObject}
}

// chooseAmongBuilds is for files that nothing speaks against.
func (p *Placer) chooseAmongBuilds(name locate.Name, builds []*target) choice {
	builds = preferring(builds, func(t *target) bool { return t.isVouchedFor(name) })
	builds = preferring(builds, func(t *target) bool { return t.HasLines() })
	builds = preferring(builds, func(t *target) bool { return t.Code.Present() })
	for _, other := range builds[1:] {
		if !locate.SameBuild(builds[0].File, other.File) {
			return severalBuilds(builds[0], other)
		}
	}
	chosen := choice{target: builds[0]}
	p.remember(name, chosen)
	return chosen
}

// preferring keeps only the better targets, if there are any.
func preferring(all []*target, isBetter func(*target) bool) []*target {
	if !slices.ContainsFunc(all, isBetter) {
		return all
	}
	return slices.DeleteFunc(all, func(t *target) bool { return !isBetter(t) })
}

// isVouchedFor reports whether t has the build ID or the release that the log gives.
func (t *target) isVouchedFor(name locate.Name) bool {
	return name.BuildID != "" && t.BuildID == name.BuildID || name.Release != "" && t.release() == name.Release
}

func (t *target) release() string {
	if !t.kernel.releaseRead {
		t.kernel.release, t.kernel.releaseRead = locate.ReleaseOf(t.File), true
	}
	return t.kernel.release
}

// objectionTo says why t is not the build that a group's frames ran in, or returns "".
func (t *target) objectionTo(name locate.Name, group []*frame) string {
	switch {
	case name.BuildID != "" && t.BuildID == name.BuildID:
		return ""
	case name.BuildID != "":
		return fmt.Sprintf("has build ID %s, and the log has %s", describeID(t.BuildID), name.BuildID)
	case name.Release != "" && cmp.Or(t.release(), name.Release) != name.Release:
		return fmt.Sprintf("is of release %s, and the log is of %s", t.release(), name.Release)
	}
	for _, f := range group {
		logged := f.logged
		known := len(t.namesakes(logged)) > 0
		switch {
		case known && len(t.functionsOfSize(logged)) == 0:
			return fmt.Sprintf("has no %s of size %#x", logged.Symbol, logged.SymbolSize)
		case !known && mustHaveSymbol(logged) && t.Symbols().IsFull() && !t.isVouchedFor(name):
			return "has no function " + logged.Symbol
		}
	}
	return ""
}

// mustHaveSymbol is false for what may be data, such as __cpu_online_mask+0x0/0x8,
// and for code that the kernel generates: bpf_prog_6deef7357e7b4530+0x1a/0x58.
func mustHaveSymbol(logged *parse.Frame) bool {
	mayBeData := logged.Doubtful || logged.Position == parse.Exact || logged.SymbolOffset == 0
	return !mayBeData && !strings.HasPrefix(logged.Symbol, "bpf_")
}
