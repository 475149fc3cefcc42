package pattern

// A Span is the part of a text from Start up to End.
type Span struct{ Start, End int32 }

// Empty reports whether the span holds nothing, as for a group that took no part.
func (s Span) Empty() bool { return s.End <= s.Start }

// Match finds the leftmost match in text and returns its extent. On success it
// has set the spans of the groups that took part; on failure it changes none.
// A match that takes unreasonably long to find is not found.
func (p *Pattern) Match(text []byte, spans []Span) (Span, bool) {
	m := matcher{text: text, spans: spans, budget: 4096 + 32*len(text)}
	if m.run(p.start, 0) {
		return Span{0, int32(m.end)}, true
	}
	for at := 1; !p.anchored && at < len(text) && m.budget > 0; at++ {
		if p.first[text[at]] && m.run(p.start, at) {
			return Span{int32(at), int32(m.end)}, true
		}
	}
	return Span{}, false
}

type matcher struct {
	text   []byte
	spans  []Span
	budget int
	end    int
}

func (m *matcher) run(n *node, at int) bool {
	text := m.text
	if m.budget--; m.budget < 0 {
		return false
	}
	for ; ; n = n.next {
		switch n.op {
		case opAccept:
			m.end = at
			return true
		case opLiteral:
			if len(text)-at < len(n.literal) || text[at] != n.literal[0] || string(text[at:at+len(n.literal)]) != n.literal {
				return false
			}
			at += len(n.literal)
		case opRun:
			return m.repeat(n, at)
		case opEither:
			return m.run(n.next, at) || m.run(n.other, at)
		case opMark:
			return m.mark(n, at)
		case opBegin:
			if at != 0 {
				return false
			}
		case opEnd:
			if at != len(text) {
				return false
			}
		case opBoundary:
			if m.isWord(at-1) == m.isWord(at) {
				return false
			}
		}
	}
}

func (m *matcher) mark(n *node, at int) bool {
	place := &m.spans[n.slot/2].Start
	if n.slot%2 == 1 {
		place = &m.spans[n.slot/2].End
	}
	old := *place
	if *place = int32(at); m.run(n.next, at) {
		return true
	}
	*place = old
	return false
}

func (m *matcher) repeat(n *node, at int) bool {
	text, set := m.text[:min(len(m.text), at+n.max)], n.class
	// Testing the byte that must come next saves a call at nearly every length.
	follower := n.next
	for follower.op == opMark {
		follower = follower.next
	}
	worthTrying := func(end int) bool {
		return follower.op != opLiteral || end < len(m.text) && m.text[end] == follower.literal[0]
	}

	end := at
	if n.lazy {
		for ; m.budget > 0; end++ {
			if m.budget--; end >= at+n.min && worthTrying(end) && m.run(n.next, end) {
				return true
			}
			if end == len(text) || !set[text[end]] {
				break
			}
		}
		return false
	}
	for end < len(text) && set[text[end]] {
		end++
	}
	for m.budget -= (end - at) / 4; end >= at+n.min && m.budget > 0; end-- {
		if worthTrying(end) && m.run(n.next, end) {
			return true
		}
	}
	return false
}

func (m *matcher) isWord(at int) bool {
	if at < 0 || at >= len(m.text) {
		return false
	}
	b := m.text[at]
	return b == '_' || b-'0' < 10 || b|0x20-'a' < 26
}
