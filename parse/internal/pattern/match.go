package pattern

import "bytes"

// A Span is the part of a text from Start up to End.
type Span struct{ Start, End int32 }

// Empty reports whether the span holds nothing, as for a group that took no part.
func (s Span) Empty() bool { return s.End <= s.Start }

// In returns the span's part of text.
func (s Span) In(text []byte) []byte { return text[s.Start:s.End] }

// Match finds the leftmost match in text and returns its extent. It needs spans
// to be zero, and on success has set those of the groups that took part.
// A match that takes unreasonably long to find is not found.
func (p *Pattern) Match(text []byte, spans []Span) (Span, bool) {
	m := matcher{text: text, budget: 4096 + 32*len(text)}
	return m.search(p, spans)
}

// Matches reports whether text has a match. The pattern must have no named group.
func (p *Pattern) Matches(text []byte) bool {
	_, found := p.Match(text, nil)
	return found
}

func (m *matcher) search(p *Pattern, spans []Span) (Span, bool) {
	text := m.text
	for at := 0; at == 0 || !p.anchored && at < len(text) && m.budget > 0; at++ {
		if at > 0 && !p.first[text[at]] {
			continue
		}
		if marked, ok := m.run(p.start, at, 0); ok {
			for i := range marked {
				mark := m.markAt(i)
				if span := &spans[mark.boundary/2]; mark.boundary%2 == 0 {
					span.Start = mark.at
				} else {
					span.End = mark.at
				}
			}
			return Span{int32(at), int32(m.end)}, true
		}
	}
	return Span{}, false
}

// usualMarks is twice the number of groups that take part in a match, unless one is in a loop.
const usualMarks = 24

type mark struct{ boundary, at int32 }

type matcher struct {
	text   []byte
	budget int
	end    int
	// marks are the group boundaries passed so far. Backtracking just uses fewer.
	marks     [usualMarks]mark
	moreMarks []mark
}

func (m *matcher) markAt(i int) mark {
	if i < usualMarks {
		return m.marks[i]
	}
	return m.moreMarks[i-usualMarks]
}

// run matches from node n on, and returns the final number of marks.
func (m *matcher) run(n *node, at, marked int) (int, bool) {
	text := m.text
	m.budget--
	for ; m.budget > 0; n = n.next {
		switch n.op {
		case opAccept:
			m.end = at
			return marked, true
		case opLiteral:
			if len(text)-at < len(n.literal) {
				return 0, false
			}
			for i := range len(n.literal) {
				if text[at+i] != n.literal[i] {
					return 0, false
				}
			}
			at += len(n.literal)
		case opMark:
			passed := mark{int32(n.boundary), int32(at)}
			if marked < usualMarks {
				m.marks[marked] = passed
			} else {
				m.moreMarks = append(m.moreMarks[:marked-usualMarks], passed)
			}
			marked++
		case opRun:
			if n.lazy {
				return m.shortestRun(n, at, marked)
			}
			least, limit, set := at+n.min, text[:min(len(text), at+n.max)], n.class
			for at < len(limit) && set[limit[at]] {
				at++
			}
			m.budget -= (at - least) / 4
			if at < least {
				return 0, false
			}
			// If what follows cannot start inside the run, no shorter run can match.
			for ; at > least && (n.follower < 0 || set[n.follower]) && m.budget > 0; at-- {
				if n.follower < 0 || at < len(text) && int(text[at]) == n.follower {
					if total, ok := m.run(n.next, at, marked); ok {
						return total, true
					}
				}
			}
		case opEither:
			for n.op == opEither && n.class != nil && (at == len(text) || !n.class[text[at]]) {
				n = n.other
			}
			if n.op != opEither {
				return m.run(n, at, marked)
			}
			if total, ok := m.run(n.next, at, marked); ok {
				return total, true
			}
			return m.run(n.other, at, marked)
		case opBegin:
			if at != 0 {
				return 0, false
			}
		case opEnd:
			if at != len(text) {
				return 0, false
			}
		case opBoundary:
			if m.isWord(at-1) == m.isWord(at) {
				return 0, false
			}
		}
	}
	return 0, false
}

func (m *matcher) shortestRun(n *node, at, marked int) (int, bool) {
	text, limit := m.text, min(len(m.text), at+n.max)
	for end := at; end <= limit && m.budget > 0; end++ {
		if n.anyByte && n.follower >= 0 {
			skip := bytes.IndexByte(text[end:min(len(text), limit+1)], byte(n.follower))
			if skip < 0 {
				m.budget -= (limit - end) / 16
				break
			}
			end += skip
			m.budget -= skip / 16
		}
		m.budget--
		if end >= at+n.min && (n.follower < 0 || end < len(text) && int(text[end]) == n.follower) {
			if total, ok := m.run(n.next, end, marked); ok {
				return total, true
			}
		}
		if end == len(text) || !n.class[text[end]] {
			break
		}
	}
	return 0, false
}

func (m *matcher) isWord(at int) bool {
	if at < 0 || at >= len(m.text) {
		return false
	}
	b := m.text[at]
	return b == '_' || b-'0' < 10 || b|0x20-'a' < 26
}
