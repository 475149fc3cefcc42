package assemble

import (
	"bytes"
	"cmp"
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/roster"
)

// This file is about the lines that say how a program died. Several parties
// can each say so of one crash.

func (s *stream) startWithSignal(e *dialect.Event) { s.startWithHeading(e, bySignal) }

// completesHeading reports whether a signal belongs to a heading that has no stack yet.
func (s *stream) completesHeading(e *dialect.Event) bool {
	r := &s.report
	if e.Dialect.InProse && r.Crash == "assertion" && !roster.Explains(r.Crash, e.Heading.Crash) {
		return false // another process's
	}
	return s.isNearReport(e) && r.isUnderWay() && r.stacks <= s.draft.count && (r.hasReason() || r.Crash == "")
}

// abortsAfterReason reports whether a signal is how the program gave up, after it said why.
func (s *stream) abortsAfterReason(e *dialect.Event) bool {
	r := &s.report
	isAbort := e.Heading.Crash == "" || e.Heading.Crash == "SIGABRT"
	return isAbort && s.isNearReport(e) && r.isUnderWay() && r.hasReason()
}

func (s *stream) retellsReason(e *dialect.Event) bool {
	r := &s.report
	if r.pid == e.PID && r.hasReason() && r.Crash == e.Heading.Crash && r.within(preambleWindow, s.now) {
		return true
	}
	return s.isNearReport(e) && r.pid == e.PID && (r.hasReason() || r.isUnderWay() && r.dialect == e.Dialect && r.Crash != e.Heading.Crash)
}

func (s *stream) restatesHeading(e *dialect.Event) bool {
	r := &s.report
	return r.dialect == e.Dialect && r.Crash == e.Heading.Crash && r.stacks == 0 && r.within(reportWindow, s.now)
}

// wasHandedOn reports whether a second handler tells of the signal that the first has raised again.
func (s *stream) wasHandedOn(e *dialect.Event) bool {
	r := &s.report
	return s.isNearReport(e) && r.isUnderWay() && r.dialect.HandsOn && r.dialect != e.Dialect && r.Crash == e.Heading.Crash
}

// adoptSignal hands the report on to the signal's producer. A reason stays its heading.
func (s *stream) adoptSignal(e *dialect.Event) {
	r := &s.report
	r.dialect = e.Dialect
	r.heard = s.now
	r.pid = cmp.Or(e.PID, r.pid)
	if !r.hasReason() {
		r.Heading = *e.Heading
	}
}

func (s *stream) mergeSignal(e *dialect.Event) {
	s.adoptSignal(e)
	s.report.describe(&s.draft.Trace)
	s.draft.heard = s.now
}

func (s *stream) expectAbortStack(e *dialect.Event) {
	s.adoptSignal(e)
	s.expectStack(e)
}

// headFault is for a faulting instruction that came ahead of its heading.
func (s *stream) headFault(e *dialect.Event) {
	s.startReport(e.Dialect, bySignal)
	s.report.stacks = 1
	s.mergeSignal(e)
}

// explainsDeath reports whether a shell's remark is about the report. Long
// tables can stand between them, but so can another program's run.
func (s *stream) explainsDeath(e *dialect.Event) bool {
	r := &s.report
	crash := e.Heading.Crash
	switch {
	case r.Crash == "" || r.deathNoted || s.draft.tentative && s.draft.count == 0:
		return false
	case crash == r.Crash || crash == "SIGABRT" || r.Crash == unexplained:
		return r.within(reportWindow, s.now)
	case r.Crash == "leak" || r.Crash == "panic" || s.isOtherProcess(e):
		return false
	}
	return r.within(nearWindow, s.now)
}

func (s *stream) noteDeath(*dialect.Event) { s.report.deathNoted = true }

func (s *stream) startWithDeath(e *dialect.Event) {
	s.startWithReason(e)
	s.noteDeath(e)
	s.report.plainDeath = e.Plain
}

// followsOwnWords reports whether a signal comes right below its own name, which
// the same handler must have printed.
func (s *stream) followsOwnWords(e *dialect.Event) bool {
	const linesBetween = 2
	r := &s.report
	return r.plainDeath && r.Crash == e.Heading.Crash && r.within(linesBetween+1, s.now)
}

func (s *stream) takeOverFromWords(e *dialect.Event) {
	r := &s.report
	r.opening, r.deathNoted, r.plainDeath = bySignal, false, false
	s.mergeSignal(e)
}

// announcedOwnDeath reports whether what seemed a shell's remark came from a signal handler:
//
//	Segmentation fault
//	Attempting backtrace...
func (s *stream) announcedOwnDeath() bool {
	announces := func(line []byte) bool { return announcesTrace(bytes.ToLower(line)) }
	return s.report.plainDeath && s.isNearReport(nil) && slices.ContainsFunc(s.linesSince(s.report.heard, nearWindow), announces)
}
