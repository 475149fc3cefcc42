package triage

import (
	"cmp"
	"slices"

	"btfilt/parse"
	"btfilt/resolve"
)

// This file is about the accounts that several parties give of one process's death:
//
//	shop[812]: *** SIGSEGV (@0x0) received by PID 812; stack trace: ***
//	kernel: shop[812]: segfault at 0 ip 0000562b0855f42c ...
//	systemd-coredump[900]: Process 812 (shop) of user 0 dumped core.
//	run.sh: line 2: 812 Segmentation fault (core dumped) ./shop

// accountWindow is how many lines can part an account from the one before it.
const accountWindow = 500

// takeAccounts returns a crash with the later reports that tell of it too, and marks those as joined.
func takeAccounts(first *Crash, later []*report) []*Crash {
	accounts := []*Crash{first}
	pid := first.Trace.Logged.PID
	last := first.Trace.Logged.Line
	for _, r := range later {
		logged := r.Trace.Logged
		if pid == 0 || logged.Line > last+accountWindow {
			break
		}
		if logged.PID != pid || r.joined {
			continue
		}
		// The process went on, or its number was used again: what follows is of this report.
		if slices.ContainsFunc(accounts, r.isApartFrom) {
			break
		}
		r.joined = true
		accounts = append(accounts, r.Crash)
		last = logged.Line
	}
	return accounts
}

// isOutside reports whether it is another party's account. A bare one is a shell's remark.
func (c *Crash) isOutside() bool { return c.bare || parse.TraitsOf(c.Trace.Logged).Outside }

// isApartFrom reports whether two reports with one PID are different crashes.
func (c *Crash) isApartFrom(other *Crash) bool {
	sameParty := c.Trace.Logged.Dialect == other.Trace.Logged.Dialect && c.bare == other.bare
	verdictsDiffer := c.run.Number != 0 && other.run.Number != 0 && c.run.Passed != other.run.Passed
	return sameParty || verdictsDiffer || !c.isOutside() && !other.isOutside() ||
		isUnrelatedFault(c.kind(), other.kind()) || isUnrelatedFault(other.kind(), c.kind())
}

// isUnrelatedFault reports whether a process that died of fault had outlived the
// other report. Any report can end in an abort.
func isUnrelatedFault(fault, other string) bool {
	outlived := other == "leak" || other == "undefined-behavior" || other == "data-race" || other == "lock-order-inversion"
	return outlived && isSignal(fault) && fault != "SIGABRT"
}

// join makes one crash of the best stack, the most specific heading, and the test.
func (s *Signer) join(accounts []*Crash) *Crash {
	best := slices.MaxFunc(accounts, compareStacks)
	heading, run := best, best.run
	for _, c := range accounts {
		if specificity(c.kind()) > specificity(heading.kind()) {
			heading = c
		}
		run = cmp.Or(run, c.run)
	}
	if heading == best && run == best.run {
		return best
	}
	logged, said := *best.Trace.Logged, heading.Trace.Logged
	logged.Crash, logged.Title, logged.Origin = said.Crash, said.Title, said.Origin
	return s.crashOf(Settled{&resolve.Trace{Logged: &logged, Frames: best.Trace.Frames}, run})
}

// compareStacks prefers a whole stack, then one with names, then the program's own.
func compareStacks(a, b *Crash) int {
	rank := func(c *Crash) (score int) {
		hasName := slices.ContainsFunc(c.Stack, func(s Step) bool { return s.Function != "" && isOwn(s) })
		isWhole := c.weight == decisive && (len(c.Trace.Frames) > 1 || !c.isOutside())
		for _, merit := range [...]bool{isWhole, hasName, !c.Stackless, !c.isOutside()} {
			score *= 2
			if merit {
				score++
			}
		}
		return score
	}
	return cmp.Compare(rank(a), rank(b))
}
