// Package scan takes a log's raw lines to the rules that may match them, and
// the rules' events to the assembler. Most lines hold no rule's hint, and cost
// nothing more.
package scan

import (
	"bytes"

	"btfilt/parse/internal/assemble"
	"btfilt/parse/internal/dialect"
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unwrap"
)

// A Scanner reads the lines of one log.
type Scanner struct {
	// Assembler collects what the lines say.
	Assembler *assemble.Assembler

	grammar    *dialect.Grammar
	transcript *speaker.Transcript
	unwrapper  unwrap.Reader
	rules      *dialect.Reader
	lookahead  lookahead
	unhinted   unhinted

	line       dialect.Line
	rawLength  int
	rawHints   pattern.Set    // the rules whose hint the raw line holds
	candidates pattern.Set    // reused
	latest     speaker.Origin // of the latest line that was read
}

// New returns a scanner for one log.
func New(grammar *dialect.Grammar) *Scanner {
	transcript := speaker.NewTranscript()
	s := &Scanner{
		Assembler:  assemble.New(transcript),
		grammar:    grammar,
		transcript: transcript,
		rules:      dialect.NewReader(grammar, transcript),
		lookahead:  lookahead{hints: &grammar.Hints},
		unhinted:   newUnhinted(grammar),
	}
	s.unwrapper = unwrap.Reader{
		Deliver: s.readPrinted,
		// A field of a JSON record that holds one number is no bare address.
		Interesting: dialect.ForLogs().Hints.Any,
		Classify:    s.rules.Classify,
		Ours:        isOurs,
	}
	return s
}

// Lines returns how many raw lines have been read.
func (s *Scanner) Lines() int { return s.line.Number }

// HasHint reports whether some rule may match text.
func (s *Scanner) HasHint(text []byte) bool { return s.grammar.Hints.Any(text) }

// LookAhead finds the hints in the whole lines of text from an offset on.
// [Scanner.HintsAt] must then be asked for each of them, in order.
func (s *Scanner) LookAhead(text []byte, from int) { s.lookahead.start(text, from) }

// HintsAt returns the rules that the next line, which ends at an offset, has hints for.
func (s *Scanner) HintsAt(end int) pattern.Set { return s.lookahead.rulesFor(end) }

// HintsIn is for a line that was not looked at ahead.
func (s *Scanner) HintsIn(raw []byte) (hinted pattern.Set) {
	s.grammar.Hints.Find(raw, 0, &hinted)
	return hinted
}

// A RawLine is a line as it stands in the log, without its terminator.
type RawLine struct {
	Text   []byte
	Offset int64
	Break  unwrap.Break
	// Hinted holds the rules whose hint is in Text. It is nil if there are none.
	Hinted pattern.Set
	// Escaped is set if Text has one of [unwrap.Escapes].
	Escaped bool
}

// Read takes the log's next line.
func (s *Scanner) Read(raw *RawLine) {
	s.line.Number++
	if raw.Hinted == nil && !raw.Escaped && !s.unhinted.anyAt(s.transcript.Now()) && !s.Assembler.MayBeAnnotated() {
		s.transcript.AddRaw(raw.Text)
		return
	}
	s.line.Offset = raw.Offset
	s.rawLength, s.rawHints = len(raw.Text), raw.Hinted
	s.unwrapper.Read(raw.Text, raw.Break)
}

// readPrinted handles one line as it was printed.
func (s *Scanner) readPrinted(printed *unwrap.Line) {
	line := &s.line
	line.Printed = printed
	line.Body = s.transcript.Body(printed.Text)
	if s.Assembler.MayBeAnnotated() {
		if text, marked := annotationIn(line.Text); marked {
			s.Assembler.Annotate(text)
			return
		}
		s.Assembler.EndAnnotations()
	}
	if !isOurs(line.Text) {
		s.attribute(line)
		s.describe(line)
	}
	s.transcript.Add(printed.Text)
}

// attribute gives the later lines of a message the speaker of its first.
func (s *Scanner) attribute(line *dialect.Line) {
	if (line.Printed.Continues || line.Hangs()) && s.latest.Within(line.Origin) {
		line.Origin = s.latest
	}
	if len(line.Text) > 0 {
		s.latest = line.Origin
	}
}

func (s *Scanner) describe(line *dialect.Line) {
	if line.Printed.Aside {
		return
	}
	now := s.transcript.Now()
	s.candidates.Clear()
	if len(line.Printed.Text) == s.rawLength {
		s.candidates.Merge(s.rawHints)
	} else {
		s.grammar.Hints.Find(line.Printed.Text, 0, &s.candidates)
	}
	s.candidates.Merge(s.unhinted.rulesAt(now))
	description, matched := s.rules.Describe(line, s.candidates)
	if !matched {
		return
	}
	s.unhinted.follow(description.Dialect, now)
	if description.Announces {
		s.unhinted.followAnnounced(now)
	}
	s.Assembler.Take(line, description.Events)
}

// Batch hands over the first count traces, and everything else that was found.
func (s *Scanner) Batch(count int) model.Batch {
	s.rules.ForgetNames()
	return s.Assembler.Batch(count)
}

// isOurs recognises a line that btfilt added.
func isOurs(line []byte) bool {
	indent := speaker.Indent(line)
	return indent > 0 && bytes.HasPrefix(line[indent:], []byte(model.Mark))
}

// annotationIn returns what follows the mark, in a line that comes right after frames.
func annotationIn(line []byte) (text []byte, marked bool) {
	if bytes.IndexByte(line, '>') < 0 {
		return nil, false
	}
	text, marked = bytes.CutPrefix(line[speaker.Indent(line):], []byte(model.Mark))
	if !marked { // perhaps behind a prefix
		_, text, marked = bytes.Cut(line, []byte("    "+model.Mark))
	}
	return text, marked
}
