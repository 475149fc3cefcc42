package assemble

import "btfilt/parse/internal/dialect"

// This file is about a report that quotes, above its stacks, what else was said of its crash:
//
//	Exception Type:        EXC_CRASH (SIGABRT)
//	Application Specific Information:
//	Assertion failed: (count > 0), function add, file cart.c, line 3.

// isQuoted reports whether a line is such a quotation.
func (s *stream) isQuoted(e *dialect.Event) bool {
	r := &s.report
	if !r.dialect.Quotes || r.stacks > 0 {
		return false
	}
	return s.isSameFamily(e) || e.Dialect.Name == dialect.Failure && s.isNearReport(e)
}

// takeQuotedReason prefers the first reason to the signal. The report's own words only give its kind.
func (s *stream) takeQuotedReason(e *dialect.Event) {
	r := &s.report
	switch {
	case r.hasReason():
	case e.Dialect == r.dialect:
		r.Crash = e.Heading.Crash
	default:
		r.Heading = *e.Heading
	}
	r.opening = byReason
	r.describe(&s.draft.Trace)
	s.keepWaiting(e)
}

// restatesReport reports whether a heading begins another form of the report above it.
func (s *stream) restatesReport(e *dialect.Event) bool {
	r := &s.report
	return r.within(reportWindow, s.now) && r.dialect.Quotes && r.dialect != e.Dialect && r.dialect.Family() == e.Dialect.Family() &&
		(r.pid == e.PID || r.pid == 0 && r.Crash == e.Heading.Crash) && !r.ended && r.stacks > 0
}
