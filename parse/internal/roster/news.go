package roster

// A Runner is a program that tells of tests.
type Runner struct {
	Name string
	// IsHarness is set if it starts each test as a program, and so outlives it. Any
	// other is a framework, whose tests take it down with them.
	IsHarness bool
}

// A Step is the kind of thing that a runner says.
type Step uint8

// The steps of a run.
const (
	// RunStart is a runner's first line. Outcome is Passed if it says that all its tests have.
	RunStart Step = iota
	// RunEnd is its last. Outcome is that of the tests that have had no verdict:
	// if it is Failed, one of them has died.
	RunEnd
	// RecapStart says that the verdicts which follow may have been given already.
	RecapStart
	// Start says that a test begins, and its output follows.
	Start
	// PrefixedStart is the same for a test whose lines have its Key as a prefix.
	PrefixedStart
	// Output says that a test's output follows, some time after it began. An Outcome,
	// if there is one, is that which the test must have had.
	Output
	// OutputEnd says that no test's does.
	OutputEnd
	// Thread names the thread that the line is about, which may be named for its test.
	Thread
	// Verdict says how a test ended.
	Verdict
)

// An Outcome is a runner's judgement of a test.
type Outcome uint8

// A test that was skipped, or was meant to fail and did, has passed.
const (
	Unsaid Outcome = iota
	Passed
	Failed
)

// The kinds of crash that only a runner knows of.
const (
	Died     = "died"
	TimedOut = "timeout"
)

// News is what one line of a runner says.
type News struct {
	Step   Step
	Runner Runner
	// Name is the test's. With none, the news is of the latest test.
	Name string
	// Key, if set, stands for the test where names can be missing or alike.
	Key     string
	Outcome Outcome
	// Death is the kind of crash, if the runner says that the test died.
	Death string

	// OutputFollows says that a failed test's output comes below its verdict.
	OutputFollows bool
	// Reach is how many lines above its verdict a test's output can be, if nothing
	// marks its start.
	Reach int
	// IsRecap says that the verdict may have been given already.
	IsRecap bool
	// NeedsRun says that other text has the line's shape, outside a run of its runner.
	NeedsRun bool

	// Line is where in the log it stands.
	Line int
}

func (n *News) key() key {
	if n.Key != "" {
		return key{n.Runner, n.Key}
	}
	return key{n.Runner, n.Name}
}

// A key is how a runner refers to a test.
type key struct {
	runner Runner
	text   string
}
