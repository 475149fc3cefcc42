package assemble

import "btfilt/parse/internal/dialect"

// This file is about the kernel's reports. Many have no last line, but each dump
// in them starts with "CPU: 0 PID: 812 Comm: ...". A report has one such dump,
// and more only where it announces them.

// A stage is how far a kernel's report has come.
type stage uint8

const (
	// opened: it awaits a dump.
	opened stage = iota
	// counted: so it does, and its "Oops: 0002 [#1]" has come.
	counted
	// dumped: it has had all the dumps that it announced.
	dumped
	// passed: a dump has begun that is none of its own.
	passed
)

// isOwnReport reports whether the latest report is still that of the event's producer.
func (s *stream) isOwnReport(e *dialect.Event) bool {
	r := &s.report
	return r.dialect == e.Dialect && r.stage != passed && r.within(reportWindow, s.now)
}

func (s *stream) takesDumps(e *dialect.Event) bool { return s.isOwnReport(e) && s.report.isHeaded() }

func (s *stream) awaitsDump(e *dialect.Event) bool { return s.takesDumps(e) && s.report.stage < dumped }

func (s *stream) startDump(e *dialect.Event) {
	s.endTrace()
	s.keepWaiting(e)
	s.report.stage = dumped
}

func (s *stream) passReport(e *dialect.Event) {
	s.endReport(e)
	s.report.stage = passed
}

// expectDump also takes up a report that has had its last line.
func (s *stream) expectDump(e *dialect.Event) {
	s.endTrace()
	s.keepWaiting(e)
	s.report.stage = opened
	s.report.ended = false
}

func (s *stream) awaitsOops(e *dialect.Event) bool {
	r := &s.report
	return s.takesDumps(e) && r.stage == opened && r.Crash == e.Heading.Crash
}

func (s *stream) countOops(e *dialect.Event) {
	s.keepWaiting(e)
	s.report.stage = counted
}

func (s *stream) startWithOops(e *dialect.Event) {
	s.startWithReason(e)
	s.countOops(e)
}

// hasCause reports whether a panic follows from the report before it.
func (s *stream) hasCause(e *dialect.Event) bool {
	crash := s.report.Crash
	return s.isOwnReport(e) && crash != "" && crash != e.Heading.Crash && (e.Name == "" || e.Name == crash)
}

// showsMoreRegisters is for those of the code that an interrupt stopped, in
// mid-stack, and for the first ones, which x86 repeats after "---[ end trace".
func (s *stream) showsMoreRegisters(e *dialect.Event) bool {
	r := &s.report
	return s.isOwnReport(e) && (r.ended || s.state() == inStack && s.gap() <= maxGap)
}

// addRegisterFrame leaves the faulting instruction waiting for its stack. A link
// register may hold its caller, or the return address of an earlier call.
func (s *stream) addRegisterFrame(e *dialect.Event) {
	e.Frame.Doubtful = true
	s.addFrame(e)
	s.draft.state = faulted
}

func (s *stream) noteRelease(e *dialect.Event) { s.release = e.Name }
