package unwrap

import (
	"bytes"
	"slices"
)

// XML is read here and not by encoding/xml, which needs a whole and valid
// document, and does not tell where in the input each byte of text came from.

const (
	cdataStart = "<![CDATA["
	// maxDepth is how many open elements are known by name.
	maxDepth = 256
	// maxTag is how much of a tag's values can wait for its end.
	maxTag = 1 << 20
)

// A place is where in a document the next byte lies.
type place uint8

const (
	outside place = iota
	inText
	// inDamagedText is text that was not escaped. Either its writer was careless, and
	// the element's end tag will come, or the document was cut short and the log goes on.
	inDamagedText
	inCDATA
	inComment
	inInstruction
	inDeclaration
	inTag
)

// A document is the XML that a log is in the middle of.
type document struct {
	place  place
	open   []string // elements, outermost first
	deeper int      // how many more are open
	tag    tag
	// awaitsRoot is set between an XML declaration and the first element.
	awaitsRoot bool
	// hasText is set if more than blanks has come since the latest tag.
	hasText bool
	// oneLine is set if it is only known for XML as long as it stays on one raw line.
	oneLine bool
	// prefixed is set if a collector has put prefixes, which name speaker, before its lines.
	prefixed bool
	speaker  []byte
}

// endOfInnermost returns where text has the end tag of the innermost element, or -1.
func (d *document) endOfInnermost(text []byte) int {
	if len(d.open) == 0 {
		return -1
	}
	return bytes.Index(text, []byte("</"+d.open[len(d.open)-1]+">"))
}

func (d *document) push(element string) {
	d.awaitsRoot = false
	if len(d.open) == maxDepth {
		d.deeper++
		return
	}
	d.open = append(d.open, element)
}

// pop also closes any elements inside that were left open.
func (d *document) pop(element string) {
	if d.deeper > 0 {
		d.deeper--
		return
	}
	for i, name := range slices.Backward(d.open) {
		if name == element {
			d.open = d.open[:i]
			return
		}
	}
}

// An xmlWalk reads one raw line of a document.
type xmlWalk struct {
	*Reader
	*document
	rest Line
	// printed is the line that is being put together, from text and CDATA sections.
	printed Line
}

// readXML reports whether a raw line is part of a document, and if so delivers what it holds.
func (r *Reader) readXML(l Line) bool {
	d := &r.document
	if d.place == outside && !r.enterXML(l) {
		return false
	}
	if hasPrefix(l.Text, byteOrderMark) {
		l = l.from(len(byteOrderMark))
	}
	if d.prefixed {
		length, speaker := r.Prefix(l.Text)
		if length > 0 && !bytes.HasPrefix(speaker, d.speaker) {
			r.Release()
			return false
		}
		l, r.Source.Speaker = l.from(length), speaker
	}
	if isBlank(l.Text) && d.place != inTag {
		r.deliver(l)
		return true
	}
	w := xmlWalk{Reader: r, document: d, rest: l}
	w.step()
	for len(w.rest.Text) > 0 {
		w.step()
	}
	w.endText()
	if d.place == inDamagedText || d.place == inText && len(d.open) == 0 && !d.awaitsRoot {
		d.place = outside
	}
	return true
}

func (w *xmlWalk) step() {
	switch w.place {
	case inCDATA:
		w.addText(w.takeUpTo("]]>"), XMLCDATA)
	case inComment:
		w.addText(w.takeUpTo("-->"), XMLComment)
		w.endText()
	case inInstruction:
		w.takeUpTo("?>")
	case inDeclaration:
		w.takeUpTo(">")
	case inTag:
		earlier := len(w.tag.values)
		length, p := w.continueTag(&w.tag, w.rest)
		if p == malformed {
			w.tag.values = w.tag.values[:earlier] // the whole line is read as text
		}
		w.takeTag(length, p)
	case inDamagedText:
		w.readDamagedText()
	default:
		w.readText()
	}
}

func (w *xmlWalk) take(length int) Line {
	taken := w.rest.slice(0, length)
	w.rest = w.rest.from(length)
	return taken
}

// takeUpTo returns what comes before the end of a section, or else the rest of the line.
func (w *xmlWalk) takeUpTo(end string) Line {
	at := bytes.Index(w.rest.Text, []byte(end))
	if at < 0 {
		return w.take(len(w.rest.Text))
	}
	w.place = inText
	return w.take(at+len(end)).slice(0, at)
}

// readText takes an element's text, and the start of the markup that follows.
func (w *xmlWalk) readText() {
	for end := 0; ; end++ {
		from := end
		end = len(w.rest.Text)
		if n := bytes.IndexByte(w.rest.Text[from:], '<'); n >= 0 {
			end = from + n
		}
		text := w.rest.Text[from:end]
		w.hasText = w.hasText || !isBlank(text)
		if hasBareAmpersand(text) || len(w.open) == 0 && !isBlank(text) {
			w.place = inDamagedText
			return
		}
		if end == len(w.rest.Text) {
			w.takeText(end)
			return
		}
		if w.takeMarkup(end) {
			return
		}
	}
}

func (w *xmlWalk) takeText(length int) {
	markup := XMLText
	if w.oneLine {
		markup = XMLValue
	}
	w.addText(w.take(length).withoutEntities(), markup)
}

// takeMarkup takes the text before a <, and what that begins. It is false if the text goes on.
func (w *xmlWalk) takeMarkup(at int) bool {
	markup := w.rest.from(at)
	if section, length := sectionAt(markup.Text); length > 0 {
		w.takeText(at)
		if section != inCDATA {
			w.endText()
		}
		if isDeclaration(markup.Text) {
			w.open, w.deeper, w.awaitsRoot, w.hasText = nil, 0, true, false
		}
		w.take(length)
		w.place = section
		return true
	}
	t, length, p := w.startTag(markup)
	isStray := p != malformed && len(w.open) > 0 && w.isStray(&t, markup.Text[length:])
	switch {
	case isStray && !isOfJUnit(w.open[len(w.open)-1]):
		return false // other documents can mix text and elements
	case isStray || p == malformed:
		w.place = inDamagedText
		return true
	}
	w.takeText(at)
	w.endText()
	w.tag = t
	w.takeTag(length, p)
	if p == finished && len(t.values) == 0 && len(w.open) > 0 && !isOfJUnit(t.name) {
		w.deliverNumbers(markup.slice(0, length))
	}
	return true
}

func sectionAt(text []byte) (section place, length int) {
	switch {
	case hasPrefix(text, cdataStart):
		return inCDATA, len(cdataStart)
	case hasPrefix(text, "<!--"):
		return inComment, len("<!--")
	case hasPrefix(text, "<?") && len(nameAt(text[2:])) > 0:
		return inInstruction, len("<?")
	case hasPrefix(text, "<!") && len(nameAt(text[2:])) > 0:
		return inDeclaration, len("<!")
	}
	return inText, 0
}

// deliverNumbers is for a tag that is a frame: <frame module="shop" offset="0x12bb"/>
func (w *xmlWalk) deliverNumbers(tag Line) {
	if w.HasNumber(tag.Text) {
		tag.Kind, tag.Markup, tag.Scattered = Record, XMLValue, true
		w.deliver(tag)
	}
}

func (w *xmlWalk) takeTag(length int, p progress) {
	t := &w.tag
	if p != unfinished || t.size > maxTag {
		w.deliverTag()
	}
	switch p {
	case malformed:
		w.place = inDamagedText
		return
	case unfinished:
		w.place = inTag
	case finished:
		w.place, w.hasText = inText, false
		if !t.isEnd && t.name != "br" { // which HTML never closes
			w.push(t.name)
		}
		if t.isEnd || t.isEmpty {
			w.pop(t.name)
			w.deliverName(t.name, "/"+t.name, nil)
		}
	}
	w.take(length)
}

func (w *xmlWalk) readDamagedText() {
	end := w.endOfInnermost(w.rest.Text)
	if end >= 0 {
		w.place = inText
	} else {
		end = len(w.rest.Text)
	}
	text := w.take(end)
	if w.awaitsRoot && bytes.HasSuffix(text.Text, []byte("]>")) {
		w.place, w.hasText = inText, false // it ends a DOCTYPE
		return
	}
	w.addText(text, NoMarkup)
}

// addText delivers the lines that some text ends, and keeps the start of the next.
func (w *xmlWalk) addText(text Line, markup Markup) {
	text.Markup = markup
	text.entitiesRead = markup != NoMarkup
	for {
		end := bytes.IndexAny(text.Text, "\r\n")
		if end < 0 {
			w.printed = w.printed.followedBy(text)
			return
		}
		w.unwrap(w.printed.followedBy(text.slice(0, end)))
		w.printed = Line{}
		if hasPrefix(text.Text[end:], "\r\n") {
			end++
		}
		text = text.from(end + 1)
	}
}

// endText drops the blanks that only indent markup.
func (w *xmlWalk) endText() {
	if !isBlank(w.printed.Text) {
		w.unwrap(w.printed)
	}
	w.printed = Line{}
	w.started = false
}
