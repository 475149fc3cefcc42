package assemble

import (
	"bytes"
	"unicode"

	"btfilt/parse/internal/dialect"
)

// titleIn returns the last line that says more than that a trace follows.
func titleIn(above [][]byte) string {
	for _, line := range above {
		if !isFiller(line) {
			return dialect.Title(withoutPID(line))
		}
	}
	return ""
}

// linesSinceTrace returns the speaker's lines after its last trace, latest first.
func (s *stream) linesSinceTrace(limit int) [][]byte {
	if s.draft == nil {
		return s.transcript.LinesAbove(s.Speaker, limit)
	}
	return s.linesSince(s.draft.heard, limit)
}

// isFiller recognises a rule across the page, and a line such as "Backtrace:".
func isFiller(line []byte) bool {
	const longestAnnouncement = len("Begin stack backtrace:")
	words := bytes.Trim(line, " \t=-*#")
	return !bytes.ContainsFunc(words, unicode.IsLetter) || len(words) <= longestAnnouncement && announcesTrace(bytes.ToLower(words))
}

// withoutPID drops the ==PID== that valgrind and the sanitizers start lines with.
func withoutPID(line []byte) []byte {
	rest, marked := bytes.CutPrefix(line, []byte("=="))
	afterDigits := bytes.TrimLeft(rest, "0123456789")
	text, closed := bytes.CutPrefix(afterDigits, []byte("=="))
	if marked && closed && len(afterDigits) < len(rest) {
		return text
	}
	return line
}
