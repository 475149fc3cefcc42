package assemble

import (
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/speaker"
)

// This file is about what a test runner says of its tests.

// testOf returns the speaker that is the test of an event.
func (s *stream) testOf(e *dialect.Event) []byte { return speaker.Nested(s.Speaker, []byte(e.Name)) }

func (s *stream) startTest(e *dialect.Event) { s.transcript.StartTest(s.testOf(e)) }

// endTest reports whether the test's output has been seen.
func (s *stream) endTest(e *dialect.Event) (seen bool) {
	s.confirmVerdict(e)
	test := s.testOf(e)
	if output := s.streams[string(test)]; output != nil {
		output.endTrace()
		delete(s.streams, string(test))
	}
	return s.transcript.EndTest(test)
}

// isUnreportedDeath reports whether a test died, and its output has told of no crash.
func (s *stream) isUnreportedDeath(e *dialect.Event) bool {
	output := s.streams[string(s.testOf(e))]
	reported := output != nil && (output.crashed || output.report.Crash != "")
	return e.Heading.Crash != "" && !reported
}

func (s *stream) startWithVerdict(e *dialect.Event) {
	seen := s.endTest(e)
	s.startWithDeath(e)
	if !seen {
		s.report.opening = byVerdict
	}
}

func (s *stream) startWithTimeout(e *dialect.Event) {
	s.endTest(e)
	s.startWithDeath(e)
}

// passVerdict keeps what follows a test apart from what came before.
func (s *stream) passVerdict(e *dialect.Event) {
	s.endTest(e)
	s.startReport(e.Dialect, byFrame)
	s.noteDeath(e)
}

// confirmVerdict is for when no report can replace a verdict any more.
func (s *stream) confirmVerdict(*dialect.Event) {
	if s.report.opening == byVerdict {
		s.report.opening = byReason
	}
}
