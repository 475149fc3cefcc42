package triage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"btfilt/parse"
	"btfilt/resolve"
)

const maxSightings = 5

// A Group is the crashes with one signature. The first of them stands for all.
type Group struct {
	Signature, Crash, Title string
	Count                   int
	Sightings               []Sighting // the first few
	// Stack holds its top steps, and Omitted counts the rest.
	Stack   []Step
	Omitted int
	// Own is the index of the first step in the user's own code, or -1.
	Own int
	// Stackless is set if the crash printed no stack, or only its signal handler's, and Advice may say what would.
	Stackless bool
	Advice    string

	weight weight // while its report is open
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

// A Collector groups the crashes of many logs.
type Collector struct {
	signer *Signer
	groups map[string]*Group
	log    string
	logs   int
	// open holds recent reports: nil once counted, and until then the best they
	// have shown, in case no stack follows.
	open map[int]*Group
}

// NewCollector returns an empty collector.
func NewCollector(signer *Signer) *Collector {
	return &Collector{signer: signer, groups: map[string]*Group{}, open: map[int]*Group{}}
}

// Begin starts a log.
func (c *Collector) Begin(log string) {
	c.closeAll()
	c.log = log
	c.logs++
}

// Logs returns the number of logs begun.
func (c *Collector) Logs() int { return c.logs }

// Add takes the log's next trace.
func (c *Collector) Add(t *resolve.Trace) {
	report := t.Logged.Report
	c.close(report - recentReports)
	best, seen := c.open[report]
	if t.Logged.Crash == "" || seen && best == nil {
		return
	}
	steps := c.signer.steps(t)
	w := weigh(t, steps)
	switch {
	case w == decisive:
		c.count(c.groupOf(t, steps))
		c.open[report] = nil
	case !seen || w > best.weight:
		best = c.groupOf(t, steps)
		best.weight = w
		c.open[report] = best
	}
}

func (c *Collector) close(report int) {
	if g := c.open[report]; g != nil {
		c.count(g)
	}
	delete(c.open, report)
}

func (c *Collector) closeAll() {
	for _, report := range slices.Sorted(maps.Keys(c.open)) {
		c.close(report)
	}
}

// groupOf returns a group of one.
func (c *Collector) groupOf(t *resolve.Trace, steps []Step) *Group {
	logged := t.Logged
	g := &Group{
		Signature: signatureOf(t, steps), Crash: logged.Crash, Title: cmp.Or(logged.Title, logged.Crash), Count: 1,
		Sightings: []Sighting{{c.log, logged.Line, c.logs}}, Stackless: len(steps) == 0 || logged.Excerpt,
		Advice: logged.Advice,
	}
	if len(steps) == 0 && logged.Origin.Line != 0 {
		steps = []Step{{Call: resolve.Call{Location: logged.Origin}}}
	}
	g.Stack, g.Omitted = abridge(steps)
	completePaths(g.Stack, logged.Origin)
	g.Own = slices.IndexFunc(g.Stack, isOwn)
	return g
}

// completePaths is for Cargo, whose frames have paths from the folder of their
// crate, while the heading's is from the workspace.
func completePaths(steps []Step, origin parse.Location) {
	at := slices.IndexFunc(steps, func(s Step) bool {
		return s.Line == origin.Line && strings.HasPrefix(s.File, "./") && strings.HasSuffix(origin.File, s.File[1:])
	})
	if at < 0 {
		return
	}
	crate := strings.TrimSuffix(origin.File, steps[at].File[1:])
	for i := range steps {
		if below, relative := strings.CutPrefix(steps[i].File, "./"); relative {
			steps[i].File = crate + "/" + below
		}
	}
}

func isOwn(s Step) bool {
	return !s.Machinery && (s.Function != "" || s.Line != 0 || s.inObject) && !hasAnyPrefix(s.File, "/usr/include/")
}

func (c *Collector) count(one *Group) {
	g := c.groups[one.Signature]
	if g == nil {
		c.groups[one.Signature] = one
		return
	}
	g.Count++
	g.Sightings = append(g.Sightings, one.Sightings...)
	slices.SortFunc(g.Sightings, Sighting.compare)
	g.Sightings = g.Sightings[:min(len(g.Sightings), maxSightings)]
}

// Groups returns all groups, the most frequent first.
func (c *Collector) Groups() []*Group {
	c.closeAll()
	return slices.SortedFunc(maps.Values(c.groups), func(a, b *Group) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), a.Sightings[0].compare(b.Sightings[0]), cmp.Compare(a.Signature, b.Signature))
	})
}
