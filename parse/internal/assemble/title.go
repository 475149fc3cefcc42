package assemble

import (
	"bytes"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/speaker"
)

// titleAbove returns the last line that says more than that a trace follows.
func (s *stream) titleAbove() string {
	var since speaker.Tick
	if s.draft != nil {
		since = s.draft.heard + 1
	}
	for _, line := range s.transcript.LinesAbove(s.Speaker, since, 4) {
		const longestAnnouncement = len("Begin stack backtrace:")
		words := bytes.ToLower(bytes.Trim(line, " \t=-*#"))
		if len(words) > longestAnnouncement || len(words) > 0 && !announcesTrace(words) {
			return dialect.Title(withoutPID(line))
		}
	}
	return ""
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
