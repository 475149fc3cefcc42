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
	trimmed int64 // the size when it was last trimmed
	recent  [Memory]pastLine
	// unsplit are the stretches whose lines have yet to be put in recent.
	unsplit []stretch
	running map[string]bool // the speakers that are tests under way
}

type pastLine struct {
	text    []byte
	tick    Tick
	end     int64 // the transcript's size after it
	speaker []byte
	owner   owner
}

// A stretch is whole raw lines, with their terminators.
type stretch struct {
	text       []byte
	start, end Tick
	size       int64 // the transcript's, before it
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

// TakesStretches is false while each line has to be looked at as it comes.
func (t *Transcript) TakesStretches() bool { return len(t.running) == 0 }

// AddStretch is like AddRaw for many lines. In an ordinary log, nobody ever asks for them.
func (t *Transcript) AddStretch(text []byte, lines int) {
	t.forgetStretches()
	t.unsplit = append(t.unsplit, stretch{text, t.now, t.now + Tick(lines), t.size})
	t.now += Tick(lines)
	t.size += int64(len(text))
}

func (t *Transcript) forgetStretches() {
	for len(t.unsplit) > 0 {
		oldest := &t.unsplit[0]
		if t.now-oldest.end < Memory && t.size-oldest.size-int64(len(oldest.text)) <= maxRemembered {
			return
		}
		*oldest = stretch{}
		t.unsplit = t.unsplit[1:]
	}
}

// lineAt returns the line at a tick, or nil if that is forgotten. The tick is within Memory.
func (t *Transcript) lineAt(at Tick) *pastLine {
	for last := len(t.unsplit) - 1; last >= 0 && t.unsplit[last].end > at; last-- {
		t.splitBackTo(&t.unsplit[last], at)
		if len(t.unsplit[last].text) == 0 {
			t.unsplit = t.unsplit[:last]
		}
	}
	line := &t.recent[at&(Memory-1)]
	if line.tick != at || t.size-line.end > maxRemembered {
		return nil
	}
	return line
}

// splitBackTo moves the lines of a stretch from a tick on into recent.
func (t *Transcript) splitBackTo(s *stretch, at Tick) {
	for s.end > max(at, s.start) {
		s.end--
		start := bytes.LastIndexByte(s.text[:len(s.text)-1], '\n') + 1
		t.recent[s.end&(Memory-1)] = pastLine{text: bytes.TrimRight(s.text[start:], "\r\n"), tick: s.end, end: s.size + int64(len(s.text))}
		s.text = s.text[:start]
	}
}

func (t *Transcript) add(text []byte) *pastLine {
	line := &t.recent[t.now&(Memory-1)]
	line.tick = t.now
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
	line := t.lineAt(at)
	if line == nil {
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
	if t.now-since > Memory || t.lineAt(since) == nil {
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
	t.forgetStretches()
	if t.size-t.trimmed < maxRemembered {
		return
	}
	t.trimmed = t.size
	for i := range min(Memory, t.now) {
		if line := &t.recent[i]; line.text != nil && t.size-line.end > maxRemembered {
			line.text, line.speaker = nil, nil
		}
	}
}
