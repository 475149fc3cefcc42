package dialect

import (
	"slices"

	"btfilt/parse/internal/pattern"
	"btfilt/parse/internal/speaker"
	"btfilt/parse/internal/unlisted"
	"btfilt/parse/internal/unwrap"
)

// A Line is one line as a program printed it.
type Line struct {
	speaker.Body
	Printed *unwrap.Line
	// Number and Offset are those of the raw line that holds it.
	Number int
	Offset int64
	// Quoted is false if that has no quotation mark.
	Quoted bool
}

// A Description is what a rule has made of a line.
type Description struct {
	Events []Event
	Follows
}

// TellsOfSignal reports whether the line says that one arrived.
func (d *Description) TellsOfSignal() bool {
	return len(d.Events) > 0 && (d.Events[0].Kind == Signal || d.Events[0].Kind == Arrival)
}

// A Reader tries a grammar's rules on the lines of one log.
type Reader struct {
	grammar    *Grammar
	transcript *speaker.Transcript
	match      match // reused
	events     []Event
	wakes      []int
	numbers    unlisted.Reader
	row        unlisted.Row
	isInRest   bool

	strings      map[string]string
	lastInterned string
}

// NewReader returns a reader whose rules find earlier lines in transcript.
func NewReader(grammar *Grammar, transcript *speaker.Transcript) *Reader {
	return &Reader{grammar: grammar, transcript: transcript, strings: map[string]string{}}
}

// Describe applies the first of the candidate rules that matches. The events
// are valid until the next call.
func (r *Reader) Describe(line *Line, candidates pattern.Set) (d Description) {
	m := &r.match
	m.reset(r, line)
	r.events = r.events[:0]
	matched := r.recognise(m, candidates)
	if matched {
		m.rule.do(m)
		d = Description{r.events, *r.grammar.followsRule(m.rule)}
	}
	if matched && m.rule.leads {
		r.describeRest(&d, candidates)
		return d
	}
	if len(d.Events) == 1 && d.Events[0].Frame.Lead != "" {
		r.readHeadingInLead(&d, candidates)
	}
	if leavesNumbers(d.Events) && len(line.Text) <= speaker.MaxLine {
		r.describeNumbers(&d, candidates, matched)
	} else if len(d.Events) == 1 {
		r.expectRewording(&d)
	}
	return d
}

// describeRest is for a test's first words, which follow its name on the runner's line.
func (r *Reader) describeRest(d *Description, candidates pattern.Set) {
	m := &r.match
	rest := *m.line
	rest.Text = rest.Text[m.whole.End:]
	rest.Start += int(m.whole.End)
	if len(rest.Text) == 0 || r.isInRest {
		return
	}
	lead := d.Events[0]
	r.isInRest = true
	more := r.Describe(&rest, candidates)
	r.isInRest = false
	r.events = slices.Insert(r.events[:len(more.Events)], 0, lead)
	d.Events = r.events
	d.Wakes = slices.Concat(d.Wakes, more.Wakes)
}

// Classify reports whether a rule knows some text, and whether as a frame.
func (r *Reader) Classify(text []byte) (known, frame bool) {
	var candidates pattern.Set
	r.grammar.Hints.Find(text, &candidates)
	var m match
	m.reset(r, &Line{Body: r.transcript.Body(text), Printed: &unwrap.Line{}})
	if !r.recognise(&m, candidates) || m.rule.read != nil {
		return false, false
	}
	return true, m.hasAny(fAddress, fFixed, fELF, fBase, fSymbolOffset, fList, fIndex, fLine, fFunction)
}

func (r *Reader) recognise(m *match, candidates pattern.Set) bool {
	if len(m.line.Text) > speaker.MaxLine {
		return false
	}
	if r.recogniseQuoted(m, candidates) {
		return true
	}
	// A frame that is disguised comes before what a loose rule would make of its line.
	triedAltered := false
	for i := range candidates.All() {
		rule := &r.grammar.rules[i]
		if rule.fallback && !triedAltered {
			triedAltered = true
			if r.recogniseAltered(m, candidates) {
				return true
			}
		}
		if r.try(m, rule, m.line.Text) {
			return true
		}
	}
	return !triedAltered && r.recogniseAltered(m, candidates)
}

func (r *compiledRule) sees(kind unwrap.Kind) bool {
	switch kind {
	case unwrap.Tag:
		return r.tags
	case unwrap.Record:
		return r.records
	case unwrap.Value:
		return r.read != nil && !r.tags
	}
	return !r.records && !r.tags
}

// try leaves m without fields if the rule does not match.
func (r *Reader) try(m *match, rule *compiledRule, text []byte) bool {
	m.rule = rule
	switch {
	case rule.numbers || rule.opensIPS || !rule.sees(m.line.Printed.Kind):
		return false
	case rule.read != nil:
		m.text = text
		return rule.read(m)
	case !m.find(rule.line, text):
		return false
	case rule.above == "" || m.above.find(rule.before, r.transcript.LineAbove(m.line.Speaker)):
		return true
	}
	m.forget()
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
