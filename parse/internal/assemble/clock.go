package assemble

import "btfilt/parse/internal/speaker"

// A clock counts one speaker's lines, so that no window depends on how much others say.
type clock struct {
	// now is the tick of the speaker's latest events.
	now speaker.Tick
	// silence is how many lines it has printed since, up to the log's tick counted.
	silence, counted speaker.Tick
	// heard is the log's tick for now.
	heard speaker.Tick
}

// longSilence is past every window.
const longSilence = reportWindow + 1

// nextTick returns the tick that the speaker's next line would have.
func (s *stream) nextTick() speaker.Tick {
	log := s.transcript.Now()
	window := s.longestWindow()
	switch {
	case log-s.heard > speaker.Memory:
		s.silence = longSilence
	case window == 0:
		// Telling its lines from those of others would only slow an ordinary log down.
		s.silence = min(log-s.heard-1, longSilence)
	case log > s.counted && s.silence <= window:
		s.silence += s.transcript.Count(s.Speaker, s.counted, window+1-s.silence)
		if s.silence > window {
			s.silence = longSilence
		}
	}
	s.counted = max(s.counted, log)
	return s.now + 1 + max(0, s.silence)
}

// longestWindow returns for how many of its own lines something waits for the speaker.
func (s *stream) longestWindow() speaker.Tick {
	switch {
	case s.report.within(reportWindow, s.now):
		return reportWindow
	case s.hasMention():
		return mentionWindow
	case s.run != nil && s.run.heard == s.now && s.Speaker != nil:
		return rowWindow
	}
	return 0
}

// advance moves on to the line that is being read.
func (s *stream) advance() {
	s.now = s.nextTick()
	s.silence = 0
	s.heard = s.transcript.Now()
	s.counted = s.heard + 1
}

// linesSince returns the speaker's lines after a tick, latest first, up to a limit.
func (s *stream) linesSince(tick speaker.Tick, limit int) [][]byte {
	return s.transcript.LinesAbove(s.Speaker, min(limit, int(s.now-tick-1)))
}
