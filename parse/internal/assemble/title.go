package assemble

import (
	"bytes"
	"slices"

	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/speaker"
)

// titleAbove returns the last line that says more than that a trace follows.
func (s *stream) titleAbove(d *dialect.Dialect) string {
	var since speaker.Tick
	if s.draft != nil {
		since = s.draft.heard + 1
	}
	const reach, withFurniture = 4, 16
	lines := slices.DeleteFunc(s.transcript.LinesAbove(s.Speaker, since, withFurniture), d.IsFurniture)
	for _, line := range lines[:min(len(lines), reach)] {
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
