package triage

import (
	"cmp"
	"maps"
	"slices"

	"btfilt/resolve"
)

const (
	maxSightings   = 5
	maxTests       = 10_000
	maxOtherTitles = 100
)

// A Group is the crashes with one signature or, if they have no stack, one place.
// The first of them stands for all.
type Group[S any] struct {
	Signature, Crash, Title string
	// Ordinal tells apart the groups that share a signature. It counts from 1, in the order of their source.
	Ordinal   int
	Count     int
	Sightings []Sighting // the first few
	Tests     []string
	// OtherTitles has one title for each further signature of the crashes at its place.
	// A helper can panic on one line for many reasons, and each of them can be new.
	OtherTitles []string
	// New is set if there are baselines, and one of its crashes is in none.
	New bool
	// Sample is what the format keeps of the first crash.
	Sample S

	otherSignatures []string
	place           string
	line            int // of place
}

// A Sighting is where a crash is in the logs.
type Sighting struct {
	Log   string
	Line  int
	order int // of the log
}

func (s Sighting) compare(other Sighting) int {
	return cmp.Or(cmp.Compare(s.order, other.order), cmp.Compare(s.Line, other.Line))
}

// A groupKey has one of its fields set.
type groupKey struct{ signature, place string }

type testInGroup struct {
	group groupKey
	test  string
}

// A Collector groups the crashes of many logs. There may be very many groups, so
// it keeps of each only the sample that its format takes.
type Collector[S any] struct {
	tally  *tally
	known  *Known
	sample func(*Crash) S

	groups   map[groupKey]*Group[S]
	listed   map[testInGroup]bool
	log      string
	logs     int
	expected int
}

// NewCollector returns an empty collector. With no baselines, known is nil.
func NewCollector[S any](signer *Signer, known *Known, sample func(*Crash) S) *Collector[S] {
	c := &Collector[S]{known: known, sample: sample, groups: map[groupKey]*Group[S]{}, listed: map[testInGroup]bool{}}
	c.tally = newTally(signer, c.count)
	return c
}

// Begin starts a log.
func (c *Collector[S]) Begin(log string) {
	c.tally.end()
	c.log = log
	c.logs++
}

// Add takes the log's next batch.
func (c *Collector[S]) Add(batch *resolve.Batch) { c.tally.add(batch) }

// Logs returns the number of logs begun.
func (c *Collector[S]) Logs() int { return c.logs }

// Len returns the number of groups so far. The latest crashes are in none yet.
func (c *Collector[S]) Len() int { return len(c.groups) }

// Expected returns the number of crashes so far that were in tests that passed.
func (c *Collector[S]) Expected() int { return c.expected }

func isOwn(s Step) bool {
	return !s.Machinery && (s.Function != "" || s.Line != 0 || s.inObject) && !hasAnyPrefix(s.File, "/usr/include/")
}

func (c *Collector[S]) count(crash *Crash) {
	if crash.run.Passed {
		c.expected++
		return
	}
	key := groupKey{place: crash.place}
	if crash.place == "" {
		key.signature = crash.signature
	}
	logged := crash.Trace.Logged
	g := c.groups[key]
	if g == nil {
		g = &Group[S]{
			Signature: crash.signature, Crash: crash.kind(), Title: crash.title(),
			Sample: c.sample(crash), place: crash.place, line: logged.Origin.Line,
		}
		c.groups[key] = g
	}
	g.Count++
	g.New = g.New || c.known != nil && !c.known.has(crash.signature)
	if crash.signature != g.Signature && len(g.OtherTitles) < maxOtherTitles && !slices.Contains(g.otherSignatures, crash.signature) {
		g.otherSignatures = append(g.otherSignatures, crash.signature)
		g.OtherTitles = append(g.OtherTitles, crash.title())
	}
	g.Sightings = append(g.Sightings, Sighting{c.log, logged.Line, c.logs})
	slices.SortFunc(g.Sightings, Sighting.compare)
	g.Sightings = g.Sightings[:min(len(g.Sightings), maxSightings)]
	if test := (testInGroup{key, crash.test}); crash.test != "" && !c.listed[test] && len(g.Tests) < maxTests {
		c.listed[test] = true
		g.Tests = append(g.Tests, crash.test)
	}
}

// Groups ends the log, and returns all groups, the most frequent first.
func (c *Collector[S]) Groups() []*Group[S] {
	c.tally.end()
	groups := slices.SortedFunc(maps.Values(c.groups), func(a, b *Group[S]) int {
		return cmp.Or(cmp.Compare(a.Signature, b.Signature), cmp.Compare(a.line, b.line), cmp.Compare(a.place, b.place))
	})
	for i, g := range groups {
		g.Ordinal = 1
		if i > 0 && groups[i-1].Signature == g.Signature {
			g.Ordinal += groups[i-1].Ordinal
		}
	}
	slices.SortStableFunc(groups, func(a, b *Group[S]) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), a.Sightings[0].compare(b.Sightings[0]))
	})
	return groups
}
