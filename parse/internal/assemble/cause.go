package assemble

import "btfilt/parse/internal/dialect"

// awaitsCause reports whether the stack above is its producer's, and lacks a heading.
func (s *stream) awaitsCause(e *dialect.Event) bool {
	return s.report.Crash == unexplained && s.isSameFamily(e) && s.gap() <= nearWindow
}

func (s *stream) takeCause(e *dialect.Event) {
	s.report.Crash = e.Heading.Crash
	s.retitle(e.Heading.Title)
	s.closeDraft(e)
}
