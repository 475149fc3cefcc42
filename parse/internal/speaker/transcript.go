// Package speaker tells who printed each line of a log, by the prefixes that
// collectors add, and remembers what each of them said lately.
package speaker

import (
	"bytes"

	"btfilt/parse/internal/unwrap"
)

const (
	// MaxLine is the longest line, as printed, that can be a frame.
	MaxLine = 256 << 10
	// MaxSpeakers is how many processes are followed at once.
	MaxSpeakers = 4096
	// Memory is how many earlier lines can be consulted, of all speakers together.
	Memory = 4096
	// maxRemembered is how many bytes of them.
	maxRemembered = 4 << 20
)

// A Tick counts lines as they were printed, so a folded line is several and a
// line that btfilt added is none.
type Tick int

// A Transcript holds the latest lines of a log.
type Transcript struct {
	now     Tick
	size    int64 // of all lines so far
	recent  [Memory]pastLine
	running map[string]bool // the speakers that are tests under way
}

type pastLine struct {
	text    []byte
	end     int64 // the transcript's size after it
	speaker []byte
	owner   owner
}

// An owner says what is known of who printed a line.
type owner uint8

const (
	// unexamined is for a raw line that was passed over.
	unexamined owner = iota
	itsSpeaker
	// anyone is for a line that would have no prefix, whoever printed it.
	anyone
)

// NewTranscript returns the transcript of a log that has no lines yet.
func NewTranscript() *Transcript { return &Transcript{running: map[string]bool{}} }

// Now returns the tick of the line that is being read.
func (t *Transcript) Now() Tick { return t.now }

// Add records a line as it was printed, once it has been read.
func (t *Transcript) Add(text []byte, body *Body) { t.add(text).attribute(body) }

// AddRaw records a line as it stands in the log. It is unwrapped only if asked for.
func (t *Transcript) AddRaw(raw []byte) {
	line := t.add(raw)
	if len(t.running) > 0 {
		line.examine(t.Body) // its prefix may not be one any more by then
	}
}

func (t *Transcript) add(text []byte) *pastLine {
	line := &t.recent[t.now&(Memory-1)]
	t.now++
	t.size += int64(len(text))
	line.text = text
	line.end = t.size
	line.owner = unexamined
	return line
}

func (l *pastLine) attribute(body *Body) {
	l.speaker, l.owner = body.Speaker, itsSpeaker
	if body.Speaker == nil && (len(body.Text) == 0 || body.Hangs()) {
		l.owner = anyone
	}
}

func (l *pastLine) examine(bodyOf func([]byte) Body) {
	first, last := unwrap.Ends(l.text)
	l.text = last
	l.attribute(new(bodyOf(first[:min(len(first), MaxLine)])))
}

// ownLine returns the line at a tick, if it is a speaker's and is still remembered.
func (t *Transcript) ownLine(speaker []byte, at Tick) (text []byte, own bool) {
	line := &t.recent[at&(Memory-1)]
	if t.size-line.end > maxRemembered {
		return nil, false
	}
	if line.owner == unexamined {
		line.examine(bodyOutsideTests)
	}
	// While tests run, a line with no prefix is their runner's.
	return line.text, bytes.Equal(line.speaker, speaker) || line.owner == anyone && len(t.running) == 0
}

// LinesAbove returns what a speaker printed lately, latest first.
func (t *Transcript) LinesAbove(speaker []byte, limit int) (lines [][]byte) {
	for at := t.now - 1; at >= max(t.now-Memory, 0) && len(lines) < limit; at-- {
		text, own := t.ownLine(speaker, at)
		if own {
			lines = append(lines, t.Body(text[:min(len(text), MaxLine)]).Text)
		}
	}
	return lines
}

// LineAbove returns a speaker's latest line, or nil.
func (t *Transcript) LineAbove(speaker []byte) []byte {
	if lines := t.LinesAbove(speaker, 1); len(lines) > 0 {
		return lines[0]
	}
	return nil
}

// Count returns how many lines a speaker has printed from a tick on, up to a
// limit. If some lines since then have been forgotten, it returns the limit.
func (t *Transcript) Count(speaker []byte, since, limit Tick) (count Tick) {
	if since >= t.now {
		return 0
	}
	if t.now-since > Memory || t.size-t.recent[since&(Memory-1)].end > maxRemembered {
		return limit
	}
	for at := since; at < t.now && count < limit; at++ {
		_, own := t.ownLine(speaker, at)
		if own {
			count++
		}
	}
	return count
}

// Trim lets go of the lines that are too far back to be consulted. Each of them
// keeps a buffer of the log alive, which in a log of long lines is a large one.
func (t *Transcript) Trim() {
	for at := max(t.now-Memory, 0); at < t.now; at++ {
		line := &t.recent[at&(Memory-1)]
		if t.size-line.end <= maxRemembered {
			return
		}
		line.text, line.speaker = nil, nil
	}
}
