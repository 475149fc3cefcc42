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
	// lookBack is how many earlier lines can be consulted.
	lookBack = 16
)

// A Tick counts lines as they were printed, so a folded line is several and a
// line that btfilt added is none.
type Tick int

// A Transcript holds the latest lines of a log.
type Transcript struct {
	now     Tick
	recent  [lookBack]pastLine
	running map[string]bool // the speakers that are tests under way
}

type pastLine struct {
	text []byte
	raw  bool // it was passed over, so it may still be a JSON record
}

// NewTranscript returns the transcript of a log that has no lines yet.
func NewTranscript() *Transcript { return &Transcript{running: map[string]bool{}} }

// Now returns the tick of the line that is being read.
func (t *Transcript) Now() Tick { return t.now }

// Add records a line as it was printed, once it has been read.
func (t *Transcript) Add(text []byte) { t.add(pastLine{text: text}) }

// AddRaw records a line as it stands in the log. It is unwrapped only if asked for.
func (t *Transcript) AddRaw(raw []byte) { t.add(pastLine{text: raw, raw: true}) }

func (t *Transcript) add(line pastLine) {
	t.recent[t.now%lookBack] = line
	t.now++
}

func (t *Transcript) bodyAt(at Tick) Body {
	line := t.recent[at%lookBack]
	if line.raw {
		line.text = unwrap.LastLine(line.text)
	}
	return t.Body(line.text[:min(len(line.text), MaxLine)])
}

// LinesAbove returns what a speaker printed lately, from the given tick on, latest first.
func (t *Transcript) LinesAbove(speaker []byte, since Tick, limit int) (lines [][]byte) {
	oldest := max(since, t.now-lookBack, 0)
	for at := t.now - 1; at >= oldest && len(lines) < limit; at-- {
		b := t.bodyAt(at)
		// While tests run, a line with no prefix is their runner's.
		if b.Speaker == nil && len(t.running) == 0 || bytes.Equal(b.Speaker, speaker) {
			lines = append(lines, b.Text)
		}
	}
	return lines
}

// LineAbove returns a speaker's latest line, or nil.
func (t *Transcript) LineAbove(speaker []byte) []byte {
	if lines := t.LinesAbove(speaker, 0, 1); len(lines) > 0 {
		return lines[0]
	}
	return nil
}
