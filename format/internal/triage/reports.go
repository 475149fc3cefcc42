package triage

import "strings"

// recentReports is how many reports can be open at once, in a log of many processes.
const recentReports = 1024

// A Label is what all the traces of a report share.
type Label struct{ Signature, Test string }

// A Labeller labels the traces of one log, which it takes in order.
type Labeller struct {
	signer  *Signer
	decided map[int]Label // by report
}

// NewLabeller returns a labeller for a new log.
func NewLabeller(signer *Signer) *Labeller { return &Labeller{signer, map[int]Label{}} }

// Label returns that of a trace's report, which the failing thread's first stack
// decides. What is no crash has no signature.
func (l *Labeller) Label(t Settled) Label {
	report := t.Logged.Report
	if label, decided := l.decided[report]; decided {
		return label
	}
	if t.Logged.Crash == "" {
		return Label{Test: t.Test.Name}
	}
	delete(l.decided, report-recentReports)
	signed := l.signer.sign(t.Trace, t.Test.Name)
	label := Label{signed.signature, testOf(t.Test.Name, signed.test)}
	switch signed.weight {
	case decisive:
		l.decided[report] = label
	case incidental:
		return Label{Test: t.Test.Name}
	}
	return label
}

// testOf prefers the runner's name for a test, unless the stack shows that it
// stands for a whole program of tests: "cart_tests" for Cart.Total.
func testOf(byRunner, byStack string) string {
	function := byStack[strings.LastIndexAny(byStack, ".:/")+1:]
	if strings.Contains(byRunner, function) {
		return byRunner
	}
	return byStack
}
