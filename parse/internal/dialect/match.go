package dialect

import (
	"bytes"
	"iter"
	"slices"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/pattern"
)

// captures are the fields that a pattern found in some text.
type captures struct {
	text  []byte
	whole pattern.Span
	spans [fieldCount]pattern.Span
}

// find leaves c without fields if it fails, provided that it had none before.
func (c *captures) find(p *lazyPattern, text []byte) (found bool) {
	c.text = text
	c.whole, found = p.get().Match(text, c.spans[:])
	return found
}

// A match is a line that a rule has recognised.
type match struct {
	captures
	above  captures // of the line before, if the rule looks there
	rule   *compiledRule
	reader *Reader
	line   *Line
	shift  int // where in the printed line the matched text starts
}

func (m *match) reset(reader *Reader, line *Line) {
	m.reader, m.line = reader, line
	m.shift = line.Start
	m.forget()
}

// forget drops the fields that were found.
func (m *match) forget() {
	clear(m.spans[:])
	if m.above.text != nil {
		m.above = captures{}
	}
}

// yield adds an event, for the caller to fill in before it yields another.
func (m *match) yield(kind Kind) *Event {
	r := m.reader
	r.events = append(r.events, Event{})
	e := &r.events[len(r.events)-1]
	e.Kind = kind
	e.Dialect = m.rule.dialect
	e.PID, e.HasPID = m.int(fPID), m.has(fPID)
	return e
}

func (m *match) has(f field) bool { return !m.spans[f].Empty() || !m.above.spans[f].Empty() }

func (m *match) hasAny(fields ...field) bool { return slices.ContainsFunc(fields, m.has) }

func (m *match) bytes(f field) []byte {
	c := &m.captures
	if c.spans[f].Empty() {
		c = &m.above
	}
	return c.text[c.spans[f].Start:c.spans[f].End]
}

func (m *match) holds(f field, text string) bool { return bytes.Contains(m.bytes(f), []byte(text)) }

func (m *match) string(f field) string { return string(m.bytes(f)) }

// interned is like string, for a field that many lines share.
func (m *match) interned(f field) string { return m.reader.intern(m.bytes(f)) }

// hex and decimal read fields whose shape has been checked, and give 0 for an absent one.
func (m *match) hex(f field) (n uint64) {
	for _, digit := range m.bytes(f) {
		if digit != '`' { // Windows' debuggers put one between the halves
			n = n<<4 | uint64(digit&15+9*(digit>>6))
		}
	}
	return n
}

func (m *match) decimal(f field) (n uint64) {
	for _, digit := range m.bytes(f) {
		n = n*10 + uint64(digit-'0')
	}
	return n
}

func (m *match) int(f field) int { return int(m.decimal(f)) }

// items yields each match of the rule's each pattern in the list field.
func (m *match) items() iter.Seq[*match] {
	return func(yield func(*match) bool) {
		list := m.spans[fList]
		item := match{rule: m.rule, reader: m.reader, line: m.line}
		for at := list.Start; item.find(m.rule.one, m.text[at:list.End]); {
			item.shift = m.shift + int(at)
			if !yield(&item) {
				return
			}
			at += item.whole.End
			item.captures = captures{}
		}
	}
}

// linesAbove returns what the line's speaker printed before it, latest first.
func (m *match) linesAbove(limit int) [][]byte {
	return m.reader.transcript.LinesAbove(m.line.Speaker, limit)
}

func (m *match) location() model.Location {
	return model.Location{File: m.string(fFile), Line: m.int(fLine), Column: m.int(fColumn)}
}
