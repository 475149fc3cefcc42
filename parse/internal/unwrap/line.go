package unwrap

import "bytes"

// A Break is a way to end a line.
type Break uint8

// Syslog's #012 and a spelled-out \n fold many lines into one.
const (
	LF Break = iota
	CRLF
	CR
	Syslog
	Backslash
	// Member is for a JSON object, which gains a member in place of a line.
	Member
	// HTML is <br>, between lines whose markup is escaped.
	HTML
	// Nowhere is for a line that nothing can be added to.
	Nowhere
)

// A Markup says what kind of place in an XML document a line stands in.
type Markup uint8

// In XMLValue, which is mostly an attribute's, line breaks are escaped too.
const (
	NoMarkup Markup = iota
	XMLText
	XMLValue
	XMLCDATA
	XMLComment
)

// A Kind says what part of a raw line a [Line] is.
type Kind uint8

const (
	// Printed is a line as a program printed it.
	Printed Kind = iota
	// Aside is a collector's own words before a folded string.
	Aside
	// Value is a JSON string that is no message, but has a number.
	Value
	// Record is a JSON object that has numbers, up to its closing brace,
	// or an XML tag that has some.
	Record
	// Tag is the start of an element of JUnit's, as "testcase", or its end, as "/testcase".
	Tag
)

// A Line is one line as it was printed, without colour or its terminator.
type Line struct {
	Text []byte
	// Break is what separates it from the next line, before any JSON escaping.
	Break Break
	// Quoted is the number of JSON strings it lies within.
	Quoted uint8
	// Markup is that of its end. It lies around any JSON strings.
	Markup Markup
	// Continues is set for all but the first line that one raw line, or one element in it, holds.
	Continues bool
	// Scattered is set if the log has more than escapes between its bytes, so that
	// no part of it can be replaced.
	Scattered bool
	Kind      Kind
	// Attributes are those of a start tag, decoded.
	Attributes map[string]string

	entitiesRead bool
	wide         bool    // a byte can stand for several, even outside a JSON string
	start        int     // of Text in the raw line, if origins is nil
	origins      []int32 // of each byte of Text, and of its end; any that are gone come first
}

// gone is the origin of a byte in an earlier raw line, which can no longer be pointed into.
const gone = -1

// Start returns the offset in the raw line of as much of Text as lies there.
func (l *Line) Start() int {
	at := 0
	for at < len(l.Text) && l.Origin(at) == gone {
		at++
	}
	return l.Origin(at)
}

// Origin returns the offset in the raw line of Text[i], or of Text's end.
func (l *Line) Origin(i int) int {
	if l.origins == nil {
		return l.start + i
	}
	return int(l.origins[i])
}

// After returns the offset in the raw line that follows Text[:i]. Unlike
// Origin(i), it comes before any colour code that stands there.
func (l *Line) After(i int) int {
	if i > 0 && l.Quoted == 0 && !l.wide {
		return min(l.Origin(i), l.Origin(i-1)+1)
	}
	return l.Origin(i)
}

// IsVerbatim reports whether Text stands in the raw line as it is.
func (l *Line) IsVerbatim() bool { return l.origins == nil }

// followedBy returns the one line that two make. Like append, it may use l's spare memory.
func (l Line) followedBy(next Line) Line {
	if len(l.Text) == 0 {
		return next
	}
	if len(next.Text) == 0 {
		return l
	}
	next.Text, next.origins = append(l.Text, next.Text...), next.appendOrigins(l.ownOrigins()[:len(l.Text)])
	next.Scattered = true
	return next
}

// ownOrigins returns origins that can be written to, since no other line has them.
func (l *Line) ownOrigins() []int32 {
	if len(l.origins) < cap(l.origins) {
		return l.origins
	}
	return l.appendOrigins(nil)
}

func (l *Line) appendOrigins(to []int32) []int32 {
	for i := range len(l.Text) + 1 {
		to = append(to, int32(l.Origin(i)))
	}
	return to
}

func (l Line) from(start int) Line { return l.slice(start, len(l.Text)) }

// slice leaves no room after the result, so that appending to it never writes into l.
func (l Line) slice(from, to int) Line {
	l.Text, l.start = l.Text[from:to:to], l.start+from
	if l.origins != nil {
		l.origins = l.origins[from : to+1 : to+1]
	}
	return l
}

// A decoder reads one escape from the start of text. It returns what that
// stands for, and its length, which is 0 if there is none.
type decoder func(text []byte) (meaning string, length int)

// decode replaces the escapes that begin with a given byte.
func (l Line) decode(first byte, escape decoder) Line {
	if bytes.IndexByte(l.Text, first) < 0 {
		return l
	}
	text, origins := make([]byte, 0, len(l.Text)), make([]int32, 0, len(l.Text)+1)
	for at := 0; at < len(l.Text); {
		origin := int32(l.Origin(at))
		if l.Text[at] == first {
			if meaning, length := escape(l.Text[at:]); length > 0 {
				for i := range len(meaning) {
					text, origins = append(text, meaning[i]), append(origins, origin)
				}
				at += length
				continue
			}
		}
		text, origins = append(text, l.Text[at]), append(origins, origin)
		at++
	}
	origins = append(origins, int32(l.Origin(len(l.Text))))
	l.Text, l.origins = text, origins
	return l
}
