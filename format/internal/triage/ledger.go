package triage

// maxLedger is how many crashes in tests are remembered. Past it, the ledger starts anew.
const maxLedger = 50_000

// A testLedger counts once what a log says several times of one test: its output,
// the runner's verdict, and the list of failures at the end.
type testLedger struct {
	count   func(*Crash)
	counted map[crashInRun]bool
	// explained holds the tests that have a crash which is not bare.
	explained map[outcome]bool
	// bare holds each test's bare crash, in order, since a better report may come at any time.
	bare   []*Crash
	bareAt map[outcome]int
}

type crashInRun struct {
	run                    int
	test, signature, place string
}

// An outcome keeps a run that passed from explaining one of the same name that failed.
type outcome struct {
	test   string
	passed bool
}

func newTestLedger(count func(*Crash)) *testLedger {
	return &testLedger{count: count, counted: map[crashInRun]bool{}, explained: map[outcome]bool{}, bareAt: map[outcome]int{}}
}

func (l *testLedger) add(c *Crash) {
	if len(l.counted)+len(l.bare) >= maxLedger {
		l.end()
	}
	switch {
	case c.test == "":
		l.count(c)
	case c.bare:
		l.holdBare(c)
	default:
		l.countOnce(c)
	}
}

func (l *testLedger) holdBare(c *Crash) {
	key := outcome{c.test, c.run.Passed}
	at, held := l.bareAt[key]
	switch {
	case !held:
		l.bareAt[key] = len(l.bare)
		l.bare = append(l.bare, c)
	case specificity(c.kind()) > specificity(l.bare[at].kind()):
		l.bare[at] = c
	}
}

func (l *testLedger) countOnce(c *Crash) {
	key := crashInRun{c.run.Number, c.test, c.signature, c.place}
	if c.run.Number != 0 && l.counted[key] {
		return
	}
	l.counted[key] = true
	l.explained[outcome{c.test, c.run.Passed}] = true
	l.explained[outcome{c.run.Name, c.run.Passed}] = true
	l.count(c)
}

// end counts the bare crashes that nothing has explained.
func (l *testLedger) end() {
	for _, c := range l.bare {
		if !l.explained[outcome{c.test, c.run.Passed}] {
			l.count(c)
		}
	}
	*l = *newTestLedger(l.count)
}
