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
	"btfilt/parse/internal/unlisted"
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
	ips        *ipsReport

	lines      int // raw ones, so far
	line       dialect.Line
	rawQuoted  bool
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
		lookahead:  lookahead{grammar: grammar},
		unhinted:   newUnhinted(grammar),
	}
	s.unwrapper = unwrap.Reader{
		Deliver: s.readPrinted,
		// A field of a JSON record that holds one number is no bare address.
		Interesting: dialect.ForLogs().Lists,
		HasNumber:   hasNumber,
		Classify:    s.rules.Classify,
		Ours:        isOurs,
		Prefix:      s.prefixOf,
		MayClaim:    s.mayClaim,
		Claim:       s.claim,
	}
	return s
}

func (s *Scanner) prefixOf(text []byte) (length int, name []byte) {
	body := s.transcript.Body(text[:min(len(text), speaker.MaxLine)])
	return body.Start, body.Speaker
}

// Holds reports whether frames may yet be found in the lines that were read.
func (s *Scanner) Holds() bool { return s.unwrapper.Holds() || s.ips != nil }

// InXML reports whether the next line begins inside an XML document.
func (s *Scanner) InXML() bool { return s.unwrapper.InXML() }

// Release makes sure that no more frames are found in the lines that were read, so that they can be handed out.
func (s *Scanner) Release() {
	s.unwrapper.Release()
	s.endIPS()
}

// Close reads what the end of the log, which is at an offset, has left unfinished.
func (s *Scanner) Close(end int64) {
	s.unwrapper.Close(end)
	s.endIPS()
}

// wantsAll reports whether the next raw line has to be read, whatever it holds.
func (s *Scanner) wantsAll() bool { return s.unwrapper.WantsAll() || s.ips != nil }

// Lines returns how many raw lines have been read.
func (s *Scanner) Lines() int { return s.lines }

// HasHint reports whether some rule may match text.
func (s *Scanner) HasHint(text []byte) bool { return s.grammar.Find(text, new(pattern.Set)) }

// LookAhead finds the hints in the whole lines of text from an offset on.
// [Scanner.HintsAt] must then be asked for each of them, in order.
func (s *Scanner) LookAhead(text []byte, from int) { s.lookahead.start(text, from) }

// HintsAt returns the rules that the next line, which ends at an offset, has hints for.
func (s *Scanner) HintsAt(end int) pattern.Set { return s.lookahead.rulesFor(end) }

// HintsIn is for a line that was not looked at ahead.
func (s *Scanner) HintsIn(raw []byte) (hinted pattern.Set) {
	s.grammar.Find(raw, &hinted)
	return hinted
}

// IsIdle reports whether lines with no hint and no escape can go to [Scanner.Pass].
func (s *Scanner) IsIdle() bool {
	return !s.Assembler.MayBeAnnotated() && !s.unhinted.anyAt(s.transcript.Now()) && s.transcript.TakesStretches() && !s.wantsAll()
}

// UnhintedUpTo returns an offset such that the whole lines between from and it have no hints.
func (s *Scanner) UnhintedUpTo(from int) int { return s.lookahead.clearUpTo(from) }

// Pass takes whole lines that need no reading, with their terminators.
func (s *Scanner) Pass(lines []byte) {
	count := bytes.Count(lines, []byte("\n"))
	s.lines += count
	s.transcript.AddStretch(lines, count)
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
	// Quoted is set if it has a quotation mark.
	Quoted bool
}

// Read takes the log's next line.
func (s *Scanner) Read(raw *RawLine) {
	s.lines++
	if raw.Hinted == nil && !raw.Escaped && !s.unhinted.anyAt(s.transcript.Now()) && !s.mayBeAnnotation(raw.Text) && !s.wantsAll() {
		s.Assembler.EndAnnotations()
		s.transcript.AddRaw(raw.Text)
		return
	}
	source := unwrap.Source{Offset: raw.Offset, Number: s.lines}
	s.rawQuoted = raw.Quoted || raw.Escaped
	s.rawLength, s.rawHints = len(raw.Text), raw.Hinted
	if s.rawQuoted || s.ips != nil {
		s.unwrapper.Read(raw.Text, raw.Break, source)
	} else {
		s.unwrapper.ReadUnescaped(raw.Text, raw.Break, source)
	}
}

func (s *Scanner) mayBeAnnotation(raw []byte) bool {
	return s.Assembler.MayBeAnnotated() && bytes.IndexByte(raw, '>') >= 0
}

// readPrinted handles one line as it was printed, and reports whether it may have held frames.
func (s *Scanner) readPrinted(printed *unwrap.Line) bool {
	if s.ips != nil && printed.Kind != unwrap.Printed && printed.Kind != unwrap.Tag {
		return false // it is another field of a collector's record
	}
	s.endIPS()
	line := &s.line
	line.Printed = printed
	line.Offset, line.Number = s.unwrapper.Source.Offset, s.unwrapper.Source.Number
	line.Quoted = s.rawQuoted || !s.isWhole(line)
	if printed.Kind == unwrap.Tag {
		s.readTag(line)
		return false
	}
	s.takeOffPrefixes(line)
	if s.Assembler.MayBeAnnotated() {
		if text, marked := annotationIn(line.Text, s.Assembler.FoundOnlyHeading()); marked {
			s.Assembler.Annotate(text)
			return false
		}
		s.Assembler.EndAnnotations()
	}
	described := false
	if !isOurs(line.Text) {
		s.attribute(line)
		described = printed.Kind != unwrap.Aside && s.describe(line)
	}
	// The other fields of a collector's record do not come between its messages.
	if described || printed.Kind == unwrap.Printed || printed.Kind == unwrap.Aside {
		s.transcript.Add(printed.Text, &line.Body)
	}
	return s.Assembler.MayBeAnnotated()
}

// isWhole reports whether a line is the latest raw line, as that stands.
func (s *Scanner) isWhole(line *dialect.Line) bool {
	return len(line.Printed.Text) == s.rawLength && line.Printed.IsVerbatim() && line.Number == s.lines
}

// readTag leaves no line in the transcript.
func (s *Scanner) readTag(line *dialect.Line) {
	s.Assembler.EndAnnotations()
	line.Body = speaker.Body{Origin: speaker.Origin{Speaker: s.unwrapper.Source.Speaker}, Text: line.Printed.Text}
	description := s.rules.Describe(line, s.grammar.TagRules)
	if len(description.Events) > 0 {
		s.Assembler.Take(line, description.Events)
	}
}

// takeOffPrefixes puts the speakers that they name inside any that the line's wrapping names.
func (s *Scanner) takeOffPrefixes(line *dialect.Line) {
	line.Body = s.transcript.Body(line.Printed.Text)
	switch outer := s.unwrapper.Source.Speaker; {
	case outer == nil:
	case line.Speaker == nil:
		line.Speaker = outer
	default:
		line.Speaker = speaker.Nested(outer, line.Speaker)
	}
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

// describe reports whether the line had events.
func (s *Scanner) describe(line *dialect.Line) bool {
	now := s.transcript.Now()
	rules := s.rulesFor(line, now)
	description := s.rules.Describe(line, rules)
	if description.TellsOfSignal() && s.transcript.StartRank(&line.Body) {
		s.takeOffPrefixes(line)
		description = s.rules.Describe(line, rules)
	}
	if len(description.Wakes)+len(description.Prolongs) > 0 {
		s.unhinted.follow(&description, line.Speaker, now)
	}
	if len(description.Events) == 0 {
		return false
	}
	s.Assembler.Take(line, description.Events)
	return true
}

// rulesFor returns those that are worth trying on a line.
func (s *Scanner) rulesFor(line *dialect.Line, now speaker.Tick) pattern.Set {
	isWhole := s.isWhole(line)
	if isWhole && !s.unhinted.anyAt(now) {
		return s.rawHints
	}
	s.candidates.Clear()
	if isWhole {
		s.candidates.Merge(s.rawHints)
	} else {
		s.grammar.Find(line.Printed.Text, &s.candidates)
	}
	s.unhinted.addRules(&s.candidates, line.Speaker, now)
	return s.candidates
}

func hasNumber(text []byte) bool {
	return bytes.Contains(text, []byte("0x")) || unlisted.NextBareAddress(text, 0) >= 0
}

// Batch hands over the first count traces, and everything else that was found.
func (s *Scanner) Batch(count int) model.Batch {
	s.rules.ForgetNames()
	s.transcript.Trim()
	return s.Assembler.Batch(count)
}
