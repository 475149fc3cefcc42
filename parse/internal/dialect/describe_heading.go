package dialect

import (
	"bytes"
	"strings"
)

// Signals that end a process which did not ask to be ended, by their numbers on
// Linux, their names, and as strsignal has them.
const (
	fatalSignal   = `11|31|[45678]`
	fatalName     = `SIG(?:SEGV|ABRT|BUS|ILL|FPE|TRAP|SYS)`
	deathBySignal = `(?<crash>Segmentation fault|Aborted|Bus error|Illegal instruction|Floating[ -]point exception)`
)

// giveReason is for a heading that says why a program failed.
func giveReason(m *match) { m.yieldHeading(Reason) }

// giveSignal is for a heading that says how a program died. That is often more
// about the crash just before, as when an assertion is followed by SIGABRT.
func giveSignal(m *match) { m.yieldHeading(Signal) }

// retellCrash is for a second account of a crash that may just have been reported.
func retellCrash(m *match) { m.yieldHeading(SecondAccount) }

// restateHeading is for a heading that its producer may have printed already, in other words.
func restateHeading(m *match) { m.yieldHeading(Restatement) }

// nestReason is for a heading that one crash can print several times.
func nestReason(m *match) { m.yieldHeading(NestedReason) }

// headBackground is for a heading whose stack is no failure.
func headBackground(m *match) { m.yieldHeading(Background) }

// replaceTitle is for a line that says better than the heading before it what went wrong.
func replaceTitle(m *match) { m.yieldHeading(Message) }

// extendTitle is for a line that adds to the heading before it.
func extendTitle(m *match) { m.yieldHeading(Detail) }

// announceStack is for a line that announces a further stack of the current report.
func announceStack(m *match) { m.yield(NextStack) }

// announceBystander is like [announceStack], for a stack that is not the failing thread's.
func announceBystander(m *match) { m.yield(BystanderStack) }

// endReport is for a report's last line.
func endReport(m *match) { m.yield(ReportEnd) }

func (m *match) yieldHeading(kind Kind) *Event {
	title := m.text[m.whole.Start:]
	if m.has(fTitle) {
		title = m.bytes(fTitle)
	}
	e := m.yield(kind)
	e.Heading = &Heading{
		Crash:  m.crash(),
		Title:  Title(title),
		Advice: m.rule.advice,
		Origin: m.location(),
	}
	return e
}

// isFormatString recognises a heading as it stands in a program's source, or among its strings.
func isFormatString(line []byte) bool {
	for _, directive := range [...]string{" %s", " %p", "%zd", "%zu", "%zx", "==%d"} {
		if bytes.Contains(line, []byte(directive)) {
			return true
		}
	}
	return false
}

// crashCalled gives each kind of crash one name, whoever reports it.
func crashCalled(words string) string {
	switch words {
	case "SEGV", "SEGFAULT", "11", "Segmentation fault", "segmentation fault", "segfault", "SegFault", "general protection", "access-violation":
		return "SIGSEGV"
	case "ABRT", "6", "Aborted", "Abort trap", "abort", "aborted", "Aborting":
		return "SIGABRT"
	case "BUS", "7", "Bus error", "bus error", "in-page-error":
		return "SIGBUS"
	case "FPE", "8", "Floating point exception", "floating point exception", "Floating-point exception", "Numerical", "NUMERICAL", "divide error", "int-divide-by-zero":
		return "SIGFPE"
	case "ILL", "4", "Illegal instruction", "illegal hardware instruction", "Illegal", "ILLEGAL", "invalid opcode", "illegal-instruction":
		return "SIGILL"
	case "5", "Trace/breakpoint trap", "Trace/BPT trap", "trace trap", "breakpoint":
		return "SIGTRAP"
	case "9", "killed":
		return "SIGKILL"
	case "terminated":
		return "SIGTERM"
	case "31", "Bad system call":
		return "SIGSYS"
	case "requested": // these are the first words of a sanitizer's sentences
		return "allocation-size-too-big"
	case "fuzz":
		return "exit"
	case "free":
		return "bad-free"
	default:
		return strings.ReplaceAll(words, " ", "-")
	}
}

// Title trims a line, and cuts a long one short.
func Title(line []byte) string {
	const maxTitle = 300
	line = bytes.TrimSpace(line)
	if len(line) > maxTitle {
		return strings.ToValidUTF8(string(line[:maxTitle]), "") + "..."
	}
	return string(line)
}
