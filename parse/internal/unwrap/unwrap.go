// Package unwrap recovers the lines that a program printed from what a log
// collector made of them, and remembers where each byte came from.
package unwrap

import (
	"bytes"
	"slices"
)

// A Source is the raw line that a [Line] comes from.
type Source struct {
	Offset int64
	Number int
	// Speaker is who printed the line, if its wrapping says so and its text does not.
	Speaker []byte
}

// A Reader takes raw lines apart.
type Reader struct {
	// Deliver receives each line, and reports whether it may have held frames.
	Deliver func(*Line) bool
	// Interesting says whether a JSON string other than a message is worth delivering.
	Interesting func(text []byte) bool
	// HasNumber says whether any other is, as a [Value].
	HasNumber func(text []byte) bool
	// Classify says whether text is part of a crash report, and whether it is a frame.
	Classify func(text []byte) (known, frame bool)
	// Ours recognises a line that btfilt added, which is never taken apart.
	Ours func(text []byte) bool
	// Prefix returns how much of a line is collectors' prefixes, and whom they name.
	Prefix func(text []byte) (length int, speaker []byte)
	// Claim is offered each line before it is taken apart, while MayClaim holds. It reports whether it has read it.
	MayClaim func() bool
	Claim    func(*Line) bool

	// Source is that of the line being delivered. It can lie before the latest raw line.
	Source Source

	document document
	parts
	// jsonGoesOn is the number of the raw line after one that left a JSON array or object open.
	jsonGoesOn int

	current Line
	started bool
	framed  int // lines that may have held frames
	// frameKey is the latest key whose value was interesting. The lines between
	// frames come under it too.
	frameKey string
}

// Escapes are the bytes that begin whatever could hide or split a keyword.
const Escapes = "\\\x1b"

// Hints returns text that makes a line worth reading, though no rule may match it as it stands.
func Hints() []string { return slices.Concat(xmlHints(), partHints(), pasteHints()) }

// WantsAll reports whether the next raw line has to be read, whatever it holds.
func (r *Reader) WantsAll() bool {
	return r.InXML() || len(r.begun) > 0 || r.Source.Number == 0
}

// InXML reports whether the next raw line begins inside a document.
func (r *Reader) InXML() bool { return r.document.place != outside }

// Holds reports whether lines are still to come from raw lines that were read.
func (r *Reader) Holds() bool {
	return len(r.document.tag.values) > 0 || len(r.begun) > 0 && r.begun[len(r.begun)-1].era == r.era
}

// Release is for when those raw lines can be kept no longer.
func (r *Reader) Release() {
	if len(r.document.tag.values) > 0 {
		r.deliverTag()
	}
	r.era++
}

// Close delivers what the end of the log, which is at an offset, has left unfinished.
func (r *Reader) Close(end int64) {
	r.finishAll(end)
	if r.document.place == inTag {
		r.deliverTag()
	}
}

// Read delivers the lines in raw, which ended in lineBreak.
func (r *Reader) Read(raw []byte, lineBreak Break, source Source) {
	r.Source = source
	r.started = false
	l := Line{Text: slices.Clip(raw), Break: lineBreak}
	if !r.readContainerRecord(l) {
		r.readWhole(l)
	}
}

// ReadUnescaped is a quicker Read, for a line that has no quotation mark and none of [Escapes].
func (r *Reader) ReadUnescaped(raw []byte, lineBreak Break, source Source) {
	if r.WantsAll() || r.followsJSON(source.Number) || r.mayBeWrapped(raw) {
		r.Read(raw, lineBreak, source)
		return
	}
	r.Source = source
	r.current = Line{Text: raw, Break: lineBreak}
	r.Deliver(&r.current)
}

func (r *Reader) mayBeWrapped(raw []byte) bool {
	return bytes.IndexByte(raw, '\r') >= 0 || r.mayHaveMarkup(raw) || mayHaveSyslogEscape(raw) || mayBePasted(raw) ||
		containerRecordOf(raw).isPartial
}

func (r *Reader) mayHaveMarkup(raw []byte) bool {
	first := bytes.IndexByte(raw, '<')
	return first >= 0 && (mayPrecedeXML(raw[:first]) || len(r.document.open) > 0 || hasHTMLBreak(raw[first:]))
}

// readWhole takes a raw line, or the one that several parts make.
func (r *Reader) readWhole(l Line) {
	if !r.readXML(l) {
		r.unwrap(l)
	}
}

func mayHaveSyslogEscape(text []byte) bool {
	for {
		at := bytes.IndexByte(text, '#')
		if at < 0 || len(text)-at < len("#012") {
			return false
		}
		if text[at+1] == '0' && text[at+2] == '1' {
			return true
		}
		text = text[at+1:]
	}
}

// Ends returns the first and the last of the lines in raw, which holds no frame.
func Ends(raw []byte) (first, last []byte) {
	first, last = raw, raw
	if !bytes.ContainsAny(raw, "\"#\r<"+Escapes) && !mayBePasted(raw) {
		return first, last
	}
	never := func([]byte) bool { return false }
	reader := Reader{
		Deliver: func(l *Line) bool {
			if l.Kind != Printed {
				return false
			}
			if !l.Continues {
				first = l.Text
			}
			last = l.Text
			return false
		},
		Interesting: never,
		HasNumber:   never,
		Ours:        never,
		Classify:    func([]byte) (known, frame bool) { return false, false },
		Prefix:      func([]byte) (length int, speaker []byte) { return 0, nil },
	}
	reader.Read(raw, LF, Source{})
	return first, last
}

func (r *Reader) unwrap(l Line) {
	const maxQuoted = 3
	if bytes.IndexByte(l.Text, '\r') >= 0 {
		// Either the log's line ending, or a progress bar that redraws itself.
		r.split(l, r.unwrap)
		return
	}
	if r.isClaimed(l) {
		return
	}
	if !r.Ours(l.Text) {
		if start := jsonStart(l.Text); start >= 0 && l.Quoted < maxQuoted {
			r.noteJSON(&l)
			r.unwrapJSON(l, start)
			return
		}
		if l.Quoted == 0 && r.followsJSON(r.Source.Number) && isJSON(l.Text, true) {
			r.noteJSON(&l)
			l.Break = Nowhere // it has no string to add to
		} else if r.unfold(l) {
			return
		}
	}
	r.deliver(l)
}

func (r *Reader) isClaimed(l Line) bool {
	if r.MayClaim == nil || !r.MayClaim() {
		return false
	}
	r.current = l.decode(escapeByte, terminalSequence)
	r.current.Continues = r.started
	if r.endsInEarlierPart(&r.current) {
		r.current.Break = Nowhere
	}
	if !r.Claim(&r.current) {
		return false
	}
	r.era++
	r.started = true
	return true
}

func (r *Reader) noteJSON(l *Line) {
	if l.Quoted == 0 && leavesJSONOpen(l.Text) {
		r.jsonGoesOn = r.Source.Number + 1
	}
}

func (r *Reader) followsJSON(number int) bool { return number == r.jsonGoesOn && number > 0 }

func (r *Reader) deliver(l Line) {
	r.current = l.decode(escapeByte, terminalSequence)
	if l.Kind == Printed && mayBePasted(r.current.Text) && !r.Ours(r.current.Text) {
		r.current = r.asTyped(r.current)
	}
	if r.endsInEarlierPart(&r.current) {
		r.current.Break = Nowhere
	}
	r.era++
	r.current.Continues = r.started
	r.started = true
	if r.Deliver(&r.current) {
		r.framed++
	}
}

// split calls each for the lines of decoded text.
func (r *Reader) split(l Line, each func(Line)) {
	for start := 0; start < len(l.Text); {
		end := len(l.Text)
		if n := bytes.IndexAny(l.Text[start:], "\r\n"); n >= 0 {
			end = start + n
		}
		each(l.slice(start, end))
		start = end + 1
		if bytes.HasPrefix(l.Text[end:], []byte("\r\n")) {
			start++
		}
	}
}
