package unwrap

import "bytes"

// A tag is a start or end tag, which can span raw lines.
type tag struct {
	name    string
	isEnd   bool
	isEmpty bool // as in <failure/>
	// hasAttributes is set at the first equals sign.
	hasAttributes bool
	// attributes are kept only for the tags that are delivered.
	attributes map[string][]byte
	// values are those that were printed lines. They wait until the tag is delivered.
	values    []value
	size      int // of attributes and values
	delivered bool

	expects   tagPart
	attribute string // the latest one's name
	quote     byte   // that ends its value
}

// A value is as much of an attribute's value as one raw line holds.
type value struct {
	Line
	source Source
}

type tagPart uint8

const (
	attributeOrEnd tagPart = iota
	equalsSign
	openingQuote
	restOfValue
)

// A progress says what a raw line has made of a tag.
type progress uint8

const (
	malformed progress = iota
	unfinished
	finished
)

const blanks = " \t\r"

func isNameByte(b byte) bool {
	return isLetter(b) || isDigit(b) || b == '_' || b == ':' || b == '-' || b == '.' || b >= 0x80
}

func isLetter(b byte) bool { return b|0x20 >= 'a' && b|0x20 <= 'z' }
func isDigit(b byte) bool  { return b >= '0' && b <= '9' }

// nameAt returns the name of an element or attribute that text starts with, if any.
func nameAt(text []byte) []byte {
	if len(text) == 0 || isDigit(text[0]) || text[0] == '-' || text[0] == '.' {
		return nil
	}
	end := 0
	for end < len(text) && isNameByte(text[end]) {
		end++
	}
	return text[:end]
}

// startTag reads a tag from the < that l starts with, and returns how much of l it takes.
func (r *Reader) startTag(l Line) (t tag, length int, p progress) {
	t.isEnd = bytes.HasPrefix(l.Text, []byte("</"))
	length = len("<")
	if t.isEnd {
		length++
	}
	t.name = string(nameAt(l.Text[length:]))
	if t.name == "" {
		return t, 0, malformed
	}
	length += len(t.name)
	rest, p := r.continueTag(&t, l.from(length))
	return t, length + rest, p
}

// continueTag returns how much of l belongs to the tag.
func (r *Reader) continueTag(t *tag, l Line) (length int, p progress) {
	at := 0
	if t.expects == restOfValue {
		at, p = r.readAttribute(t, l, true)
		if p != finished {
			return at, p
		}
	}
	for {
		rest := bytes.TrimLeft(l.Text[at:], blanks)
		at = len(l.Text) - len(rest)
		switch {
		case len(rest) == 0:
			return at, unfinished
		case t.expects == equalsSign && rest[0] == '=':
			t.expects, t.hasAttributes = openingQuote, true
			at++
		case t.expects == openingQuote && (rest[0] == '"' || rest[0] == '\''):
			t.expects, t.quote = restOfValue, rest[0]
			length, p = r.readAttribute(t, l.from(at+1), false)
			at += 1 + length
			if p != finished {
				return at, p
			}
		case t.expects != attributeOrEnd:
			return 0, malformed
		case rest[0] == '>':
			return at + len(">"), finished
		case bytes.HasPrefix(rest, []byte("/>")):
			t.isEmpty = true
			return at + len("/>"), finished
		// A line of one word, such as "Aborted", follows a tag that was cut short.
		case t.isEnd || len(nameAt(rest)) == 0 || len(nameAt(rest)) == len(l.Text):
			return 0, malformed
		default:
			t.expects, t.attribute = equalsSign, string(nameAt(rest))
			at += len(t.attribute)
		}
	}
}

// readAttribute takes a value up to and with its closing quote, or else all of l.
func (r *Reader) readAttribute(t *tag, l Line, continued bool) (length int, p progress) {
	end := bytes.IndexAny(l.Text, "<"+string(t.quote))
	switch {
	case end < 0:
		end, length, p = len(l.Text), len(l.Text), unfinished
	case l.Text[end] == '<':
		return 0, malformed
	default:
		t.expects = attributeOrEnd
		length, p = end+1, finished
	}
	content := l.slice(0, end).withoutEntities()
	content.Markup, content.Break = XMLValue, LF
	if isDelivered(t.name) && !t.delivered {
		t.keep(content.Text, p)
	}
	isLines := continued || p == unfinished || bytes.IndexByte(content.Text, '\n') >= 0
	if isLines || t.attribute == "message" && end > 0 || !isOfJUnit(t.name) && r.isFrame(content.Text) {
		t.values = append(t.values, value{content, r.Source})
		t.size += len(content.Text) + 1
	}
	return length, p
}

func (t *tag) keep(part []byte, p progress) {
	if t.attributes == nil {
		t.attributes = map[string][]byte{}
	}
	kept := t.attributes[t.attribute]
	kept = append(kept, part...)
	if p == unfinished {
		kept = append(kept, '\n')
	}
	t.attributes[t.attribute] = kept
	t.size += len(t.attribute) + len(part)
}

func (r *Reader) isFrame(text []byte) bool {
	if !r.HasNumber(text) {
		return false
	}
	_, frame := r.Classify(text)
	return frame
}

func (l Line) withoutEntities() Line {
	l.wide, l.entitiesRead = true, true
	return l.decode('&', entity)
}

// isDelivered is true of the elements that rules get a [Tag] for.
func isDelivered(element string) bool {
	switch element {
	case "testcase", "failure", "error", "testsuite", "system-out", "system-err":
		return true
	}
	return false
}

func isOfJUnit(element string) bool {
	return isDelivered(element) || element == "testsuites" || element == "testsuite" || element == "system-err"
}

// deliverTag delivers the document's tag as far as it has come, and then the lines in its values.
func (r *Reader) deliverTag() {
	t := &r.document.tag
	latest := r.Source
	if len(t.values) > 0 {
		r.Source = t.values[0].source // since offsets must not go back
	}
	if !t.delivered && !t.isEnd {
		r.deliverName(t.name, t.name, t.attributes)
	}
	t.delivered = true
	for _, v := range t.values {
		r.Source = v.source
		r.started = false
		if len(v.Text) == 0 {
			r.deliver(v.Line)
		}
		r.split(v.Line, r.unwrap)
	}
	t.values, t.size = nil, 0
	r.Source = latest
}

func (r *Reader) deliverName(element, text string, attributes map[string][]byte) {
	if !isDelivered(element) {
		return
	}
	l := Line{Text: []byte(text), Kind: Tag, Scattered: true, origins: make([]int32, len(text)+1)}
	if len(attributes) > 0 {
		l.Attributes = make(map[string]string, len(attributes))
	}
	for name, content := range attributes {
		l.Attributes[name] = string(content)
	}
	r.deliver(l)
}
