package triage

import (
	"cmp"
	"maps"
	"slices"

	"btfilt/resolve"
)

const (
	maxSightings = 5
	maxSteps     = 30
)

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
	// Stackless is set if the crash printed no stack, and Advice may say what would.
	Stackless bool
	Advice    string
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
	c.log, c.logs = log, c.logs+1
}

// Logs returns the number of logs begun.
func (c *Collector) Logs() int { return c.logs }

// Add takes the log's next trace.
func (c *Collector) Add(t *resolve.Trace) {
	report := t.Logged.Report
	c.close(report - recentReports)
	best, seen := c.open[report]
	switch {
	case t.Logged.Crash == "" || seen && best == nil:
	case hasStack(t):
		c.count(c.groupOf(t))
		c.open[report] = nil
	case !seen || len(best.Stack) == 0:
		c.open[report] = c.groupOf(t)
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
func (c *Collector) groupOf(t *resolve.Trace) *Group {
	logged, steps := t.Logged, c.signer.steps(t)
	g := &Group{
		Signature: signatureOf(t, steps), Crash: logged.Crash, Title: cmp.Or(logged.Title, logged.Crash), Count: 1,
		Sightings: []Sighting{{c.log, logged.Line, c.logs}}, Stackless: !hasStack(t), Advice: logged.Advice,
	}
	if len(steps) == 0 && logged.Origin.Line != 0 {
		steps = []Step{{Call: resolve.Call{Location: logged.Origin}}}
	}
	for i, step := range steps {
		last := len(g.Stack) - 1
		switch step.Number = i; {
		case g.Omitted == 0 && last >= 0 && g.Stack[last].Location == step.Location && g.Stack[last].Address == step.Address:
			g.Stack[last].Repeats++
		case len(g.Stack) < maxSteps || !slices.ContainsFunc(g.Stack, isOwn) && len(g.Stack) < 4*maxSteps:
			g.Stack = append(g.Stack, step)
		default:
			g.Omitted++
		}
	}
	g.Own = slices.IndexFunc(g.Stack, isOwn)
	return g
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
