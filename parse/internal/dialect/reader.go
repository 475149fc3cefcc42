package dialect

import (
	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unwrap"
)

// A Line is one line as a program printed it.
type Line struct {
	speaker.Body
	Printed *unwrap.Line
	// Number and Offset are those of the raw line that holds it.
	Number int
	Offset int64
}

// A Description is what a rule has made of a line.
type Description struct {
	Events []Event
	// Dialect is the rule's, as an index into [Grammar.Dialects].
	Dialect int
	// Announces is set for a line such as "Backtrace:".
	Announces bool
}

// A Reader tries a grammar's rules on the lines of one log.
type Reader struct {
	grammar    *Grammar
	transcript *speaker.Transcript
	match      match // reused
	events     []Event

	strings      map[string]string
	lastInterned string
}

// NewReader returns a reader whose rules find earlier lines in transcript.
func NewReader(grammar *Grammar, transcript *speaker.Transcript) *Reader {
	return &Reader{grammar: grammar, transcript: transcript, strings: map[string]string{}}
}

// Describe applies the first of the candidate rules that matches. The events
// are valid until the next call.
func (r *Reader) Describe(line *Line, candidates pattern.Set) (_ Description, matched bool) {
	m := &r.match
	m.reset(r, line)
	if !r.recognise(m, candidates) {
		return Description{}, false
	}
	r.events = r.events[:0]
	m.rule.do(m)
	return Description{r.events, m.rule.dialectIndex, m.rule.announces}, true
}

// Classify reports whether a rule knows some text, and whether as a frame.
func (r *Reader) Classify(text []byte) (known, frame bool) {
	var candidates pattern.Set
	r.grammar.Hints.Find(text, 0, &candidates)
	var m match
	m.reset(r, &Line{Body: r.transcript.Body(text)})
	if !r.recognise(&m, candidates) {
		return false, false
	}
	return true, m.hasAny(fAddress, fFixed, fELF, fBase, fSymbolOffset, fList, fIndex, fLine)
}

func (r *Reader) recognise(m *match, candidates pattern.Set) bool {
	text := m.line.Text
	if len(text) > speaker.MaxLine {
		return false
	}
	for i := range candidates.All() {
		rule := &r.grammar.rules[i]
		if !m.find(rule.line, text) {
			continue
		}
		if rule.above == "" || m.above.find(rule.before, r.transcript.LineAbove(m.line.Speaker)) {
			m.rule = rule
			return true
		}
		m.captures = captures{}
	}
	return false
}

// intern spares an allocation for each frame's object and build ID.
func (r *Reader) intern(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	if r.lastInterned == string(text) {
		return r.lastInterned
	}
	s, ok := r.strings[string(text)]
	if !ok {
		s = string(text)
		r.strings[s] = s
	}
	r.lastInterned = s
	return s
}

// ForgetNames lets go of the names that frames have shared so far.
func (r *Reader) ForgetNames() { clear(r.strings) }
