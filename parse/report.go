package parse

import (
	"bytes"
	"cmp"
	"strings"
)

const (
	// reportWindow is how far apart the parts of one producer's report can be.
	reportWindow = 200
	// nearWindow is how far apart two producers' lines about one crash can be.
	nearWindow = 12
	maxTitle   = 300
)

// A report is a crash or profile entry: a heading and the stacks that follow.
type report struct {
	number               int
	dialect              *dialect
	crash, title, advice string
	origin               Location
	pid                  int

	heard    tick
	stacks   int
	headed   bool // a heading began it
	isCause  bool // that heading says why, and not just how, the program died
	expected bool // another stack has been announced
	echoed   bool // the shell has remarked on it

	thread      string // the one that failed, if several may be shown
	bystander   bool   // the announced stack is another's
	provisional bool   // it is a test runner's verdict, which a report in the test's output replaces
}

func (r *report) describe(t *Trace) {
	t.Report, t.Crash, t.Title, t.Advice, t.Origin, t.PID = r.number, r.crash, r.title, r.advice, r.origin, r.pid
}

func (r *report) within(window, now tick) bool { return r.dialect != nil && now-r.heard <= window }

func (r *report) expect(now tick) { r.expected = r.within(reportWindow, now) }

// explains reports whether a remark that a program died of crash is about the
// report. Long tables can stand between them, but so can another program's run.
func (r *report) explains(crash string, pid int, now tick) bool {
	switch {
	case r.crash == "" || r.echoed:
		return false
	case crash == r.crash || crash == "SIGABRT" || r.crash == "backtrace":
		return r.within(reportWindow, now)
	case r.crash == "leak" || r.crash == "panic" || pid != 0 && r.pid != 0 && pid != r.pid:
		return false
	}
	return r.within(nearWindow, now)
}

// takesStack reports whether a new trace is part of the report.
func (r *report) takesStack(d *dialect, now tick) bool {
	return r.within(reportWindow, now) && r.dialect.notCrash == d.notCrash &&
		(r.expected || r.dialect.family() == d.family() && r.headed && (r.stacks == 0 || r.dialect.manyStacks))
}

// awaits reports whether the current heading, which has no frames yet, is that of a trace in d.
func (s *stream) awaits(d *dialect) bool {
	r := &s.report
	if r.dialect.family() == d.family() {
		return r.within(reportWindow, s.now)
	}
	return r.within(nearWindow, s.now) && !r.dialect.manyStacks && !r.dialect.notCrash && !d.notCrash && !r.echoed
}

func (s *stream) startReport(d *dialect) {
	if s.report.provisional && !d.notCrash && s.draft.count == 0 {
		s.draft.Crash = "" // which drops it
	}
	s.reports, s.crashed = s.reports+1, s.crashed || s.report.crash != ""
	s.report = report{number: s.reports, dialect: d, heard: s.now, pid: s.speakerPID}
}

// cause is for a heading that says why a program failed. It starts a report.
func cause(s *stream, m *match) {
	s.startReport(m.rule.dialect)
	s.report.headed, s.report.isCause = true, true
	s.report.learn(m)
	s.open(m.rule.dialect)
}

// aside is for a heading whose stack is no failure.
func aside(s *stream, m *match) {
	s.startReport(m.rule.dialect)
	s.report.headed, s.report.title = true, title(m.bytes(fTitle))
	s.open(m.rule.dialect)
}

// signal is for a heading that says how a program died. That is often more
// about the crash just before, as when an assertion is followed by SIGABRT.
func signal(s *stream, m *match) {
	r, d := &s.report, s.draft
	stackless := d != nil && !d.closed && (d.count == 0 || d.onlyLead)
	sameCrash := r.within(nearWindow, s.now) && r.headed && !r.echoed &&
		(stackless && r.stacks <= d.count && (r.isCause || r.crash == "") || r.isCause && cmp.Or(crashOf(m), "SIGABRT") == "SIGABRT")
	switch {
	case sameCrash:
	case stackless && d.onlyLead && d.family == m.rule.dialect.family(): // that frame came ahead of its heading
		s.startReport(m.rule.dialect)
		r.headed, r.stacks = true, 1
	default:
		cause(s, m)
		r.isCause = false
		return
	}
	r.dialect, r.heard, r.pid = m.rule.dialect, s.now, cmp.Or(m.int(fPID), r.pid)
	if !r.isCause {
		r.learn(m)
	}
	if stackless {
		r.describe(&d.Trace)
		d.heard = s.now
	} else {
		another(s, m)
	}
}

// aftermath is for a second account of a crash that may just have been reported.
func aftermath(s *stream, m *match) {
	if r := &s.report; r.within(nearWindow, s.now) && r.isCause && r.pid == m.int(fPID) {
		another(s, m)
	} else {
		signal(s, m)
	}
}

// message is for a line that says better than the heading before it what went wrong.
func message(s *stream, m *match) {
	if d := s.draft; d != nil && d.count == 0 && s.now-d.heard <= 1 {
		s.retitle(m.string(fTitle))
	}
}

func (s *stream) retitle(text string) {
	s.report.title = title([]byte(text))
	s.report.describe(&s.draft.Trace)
}

// another is for a line that announces a further stack of the current report.
func another(s *stream, _ *match) {
	if s.draft == nil || !s.draft.onlyLead {
		s.endTrace()
	}
	s.report.expect(s.now)
}

// bystander is like [another], for a stack that is not the failing thread's.
func bystander(s *stream, m *match) {
	another(s, m)
	s.report.bystander = true
}

// detail is for a line that adds to the heading before it.
func detail(s *stream, m *match) {
	if d := s.draft; d != nil && d.count == 0 && s.report.within(nearWindow, s.now) {
		s.retitle(s.report.title + ": " + m.string(fTitle))
	}
}

// ending is for a report's last line.
func ending(s *stream, _ *match) {
	s.report.headed, s.report.expected = false, false
	if s.draft != nil {
		s.draft.closed = true
	}
}

func (r *report) learn(m *match) {
	r.crash, r.advice, r.origin = crashOf(m), m.rule.advice, m.location()
	r.pid, r.title = cmp.Or(m.int(fPID), r.pid), title(m.text[m.whole.Start:])
	if m.has(fTitle) {
		r.title = title(m.bytes(fTitle))
	}
}

// crashOf gives each kind of crash one name, whoever reports it.
func crashOf(m *match) string {
	switch crash := cmp.Or(m.string(fCrash), m.rule.crash); crash {
	case "SEGV", "11", "Segmentation fault", "segfault", "SegFault", "general protection":
		return "SIGSEGV"
	case "ABRT", "6", "Aborted", "aborted", "Aborting":
		return "SIGABRT"
	case "BUS", "7", "Bus error":
		return "SIGBUS"
	case "FPE", "8", "Floating point exception", "Numerical", "divide error":
		return "SIGFPE"
	case "ILL", "4", "Illegal instruction", "Illegal", "invalid opcode":
		return "SIGILL"
	case "requested": // these are the first words of a sanitizer's sentences
		return "allocation-size-too-big"
	case "fuzz":
		return "exit"
	case "free":
		return "bad-free"
	default:
		return strings.ReplaceAll(crash, " ", "-")
	}
}

func title(line []byte) string {
	line = bytes.TrimSpace(line)
	if len(line) > maxTitle {
		return strings.ToValidUTF8(string(line[:maxTitle]), "") + "..."
	}
	return string(line)
}

// titleAbove returns the last line that says more than that a trace follows.
func (s *stream) titleAbove() string {
	var since tick
	if s.draft != nil {
		since = s.draft.heard + 1
	}
	for _, line := range s.linesAbove(s.speaker, since, 4) {
		const announcement = len("Begin stack backtrace:")
		words := bytes.ToLower(bytes.Trim(line, " \t=-*#"))
		if len(words) > announcement || len(words) > 0 && !announcesTrace(words) {
			return title(withoutPID(line))
		}
	}
	return ""
}

// withoutPID drops the ==PID== that valgrind and the sanitizers start lines with.
func withoutPID(line []byte) []byte {
	if pid, marked := bytes.CutPrefix(line, []byte("==")); marked {
		if text, ended := bytes.CutPrefix(bytes.TrimLeft(pid, digits), []byte("==")); ended && len(text)+len("==") < len(pid) {
			return text
		}
	}
	return line
}
