package format

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"btfilt/format/internal/triage"
	"btfilt/internal/memory"
	"btfilt/resolve"
)

// A grouper is the part that the formats which sum up crashes share. S is what
// the format keeps of each group's first crash.
type grouper[S any] struct {
	*triage.Collector[S]
	hasBaseline bool
	unread      func() int
}

func newGrouper[S any](options Options, sample func(*triage.Crash) S) grouper[S] {
	var known *triage.Known
	if options.Baseline != nil {
		known = options.Baseline.known
	}
	unread := options.Unread
	if unread == nil {
		unread = func() int { return 0 }
	}
	return grouper[S]{triage.NewCollector(triage.NewSigner(options.SignatureIgnore), known, sample), known != nil, unread}
}

func (g *grouper[S]) Write(batch *resolve.Batch) error {
	g.Add(batch)
	if g.fillsMemory() {
		return fmt.Errorf("%d different crashes do not fit in the memory limit; raise it, or give fewer logs at a time", g.Len())
	}
	return nil
}

// fillsMemory reports whether the heap is full, with enough groups to be the cause.
func (g *grouper[S]) fillsMemory() bool {
	const largeGroup = 24 << 10
	limit := memory.HeapLimit()
	if memory.Size(g.Len()) < limit/largeGroup {
		return false
	}
	live, _ := memory.Live()
	return live > limit/4*3
}

// newFirst returns the groups in the order of a report.
func (g *grouper[S]) newFirst() []*triage.Group[S] {
	groups := g.Groups()
	fresh := slices.DeleteFunc(slices.Clone(groups), func(group *triage.Group[S]) bool { return !group.New })
	return append(fresh, slices.DeleteFunc(groups, func(group *triage.Group[S]) bool { return group.New })...)
}

// isKnown reports whether a baseline has the group.
func (g *grouper[S]) isKnown(group *triage.Group[S]) bool { return g.hasBaseline && !group.New }

// headline is one line, and another if any crashes were expected.
func (g *grouper[S]) headline(groups []*triage.Group[S]) string {
	text := g.totals(groups)
	if g.unread() > 0 {
		text += " " + g.unreadNotice()
	}
	if g.Expected() > 0 {
		text += fmt.Sprintf("\nNot counted: %s, in tests that passed.", plural(g.Expected(), "expected crash", "expected crashes"))
	}
	return text
}

func (g *grouper[S]) totals(groups []*triage.Group[S]) string {
	logs := plural(g.Logs(), "log", "logs")
	switch {
	case len(groups) == 0 && g.unread() > 0:
		return "There may be crashes."
	case len(groups) == 0:
		return fmt.Sprintf("No crashes in %s.", logs)
	}
	crashes, fresh := 0, 0
	for _, group := range groups {
		crashes += group.Count
		if group.New {
			fresh++
		}
	}
	text := fmt.Sprintf("%s in %s, from %s.", plural(crashes, "crash", "crashes"), plural(len(groups), "group", "groups"), logs)
	switch {
	case fresh > 0:
		text += fmt.Sprintf(" %s new.", plural(fresh, "group is", "groups are"))
	case g.hasBaseline:
		text += " All are known."
	}
	return text
}

func (g *grouper[S]) unreadNotice() string {
	return fmt.Sprintf("This report is incomplete: %s could not be read.", plural(g.unread(), "input", "inputs"))
}

func plural(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return strconv.Itoa(n) + " " + many
}

// newMark goes before the title of a new group.
func newMark[S any](g *triage.Group[S]) string {
	if g.New {
		return "(new) "
	}
	return ""
}

// whereabouts returns the lines that say where a group was seen, ready to print.
func whereabouts[S any](g *triage.Group[S]) []string {
	const maxNamed = 50
	var seen []string
	for _, s := range g.Sightings {
		seen = append(seen, fmt.Sprintf("%s:%d", cmp.Or(s.Log, "stdin"), s.Line))
	}
	lines := []string{"seen at: " + listSome(seen, g.Count)}
	if len(g.Tests) > 0 {
		lines = append(lines, "tests: "+listSome(g.Tests[:min(len(g.Tests), maxNamed)], len(g.Tests)))
	}
	return lines
}

func listSome(some []string, total int) string {
	text := Printable(strings.Join(some, ", "))
	if more := total - len(some); more > 0 {
		text += fmt.Sprintf(", and %d more", more)
	}
	return text
}

// describe returns all that a report says of a group, ready to print.
func describe[S any](g *triage.Group[S], stack string) string {
	lines := []string{newMark(g) + Printable(g.Title), "signature: " + Printable(g.Signature)}
	return strings.Join(append(lines, whereabouts(g)...), "\n") + stack
}

// digest stands for a signature where that is too long, or not plain enough.
func digest(signature string) string {
	sum := sha256.Sum256([]byte(signature))
	return hex.EncodeToString(sum[:8])
}
