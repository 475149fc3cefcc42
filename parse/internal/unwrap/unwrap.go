// Package unwrap recovers the lines that a program printed from what a log
// collector made of them, and remembers where each byte came from.
package unwrap

import (
	"bytes"
)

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
	// Record is a JSON object that has numbers, up to its closing brace.
	Record
)

// A Line is one line as it was printed, without colour or its terminator.
type Line struct {
	Text []byte
	// Break is what separates it from the next line, before any JSON escaping.
	Break Break
	// Quoted is the number of JSON strings it lies within.
	Quoted uint8
	// Continues is set for all but the first line that one raw line holds.
	Continues bool
	Kind      Kind

	start   int     // of Text in the raw line, if origins is nil
	origins []int32 // of each byte of Text, and of its end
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
	if i > 0 && l.Quoted == 0 {
		return min(l.Origin(i), l.Origin(i-1)+1)
	}
	return l.Origin(i)
}

func (l Line) slice(from, to int) Line {
	l.Text, l.start = l.Text[from:to], l.start+from
	if l.origins != nil {
		l.origins = l.origins[from : to+1]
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

	current Line
	started bool
	framed  int // lines that may have held frames
	// frameKey is the latest key whose value was interesting. The lines between
	// frames come under it too.
	frameKey string
}

// Escapes are the bytes that begin whatever could hide or split a keyword.
const Escapes = "\\\x1b"

// Read delivers the lines in raw, which ended in lineBreak.
func (r *Reader) Read(raw []byte, lineBreak Break) {
	r.started = false
	r.unwrap(Line{Text: raw, Break: lineBreak})
}

// ReadUnescaped is a quicker Read, for a line that has no quotation mark and none of [Escapes].
func (r *Reader) ReadUnescaped(raw []byte, lineBreak Break) {
	if bytes.IndexByte(raw, '\r') >= 0 || mayHaveSyslogEscape(raw) {
		r.Read(raw, lineBreak)
		return
	}
	r.current = Line{Text: raw, Break: lineBreak}
	r.Deliver(&r.current)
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
	if !bytes.ContainsAny(raw, "\"#\r"+Escapes) {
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
	}
	reader.Read(raw, LF)
	return first, last
}

func (r *Reader) unwrap(l Line) {
	const maxQuoted = 3
	if bytes.IndexByte(l.Text, '\r') >= 0 {
		// Either the log's line ending, or a progress bar that redraws itself.
		r.split(l, r.unwrap)
		return
	}
	if !r.Ours(l.Text) {
		if start := jsonStart(l.Text); start >= 0 && l.Quoted < maxQuoted {
			r.unwrapJSON(l, start)
			return
		}
		if r.unfold(l) {
			return
		}
	}
	r.deliver(l)
}

func (r *Reader) deliver(l Line) {
	r.current = l.decode(escapeByte, terminalSequence)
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

// unfold delivers the lines that were folded into l, if there are any.
func (r *Reader) unfold(l Line) bool {
	switch {
	case mayHaveSyslogEscape(l.Text) && hasSyslogEscape(l.Text):
		if bytes.Contains(l.Text, []byte("#012")) {
			l.Break = Syslog
		}
		r.split(l.decode('#', syslogEscape), r.deliver)
	case bytes.Contains(l.Text, []byte(`\n`)) && !hasWindowsPath(l.Text) && r.unfoldBackslashes(l):
	default:
		return false
	}
	return true
}

func hasSyslogEscape(text []byte) bool {
	return bytes.Contains(text, []byte("#011")) || bytes.Contains(text, []byte("#012")) || bytes.Contains(text, []byte("#015"))
}

// unfoldBackslashes delivers each folded string that looks like a report: source
// code and a debugger's frames quote strings with \n in them too.
func (r *Reader) unfoldBackslashes(l Line) (found bool) {
	l.Break = Backslash
	for bytes.Contains(l.Text, []byte(`\n`)) {
		from, to := foldedString(l.Text)
		if folded := l.slice(from, to).decode('\\', backslashEscape); r.isReport(folded) {
			if !found && from > 0 {
				before := l.slice(0, from)
				before.Kind = Aside
				r.deliver(before)
			}
			r.split(folded, r.deliver)
			found = true
		}
		l = l.slice(min(to+1, len(l.Text)), len(l.Text))
	}
	return found
}

func (r *Reader) isReport(folded Line) (isReport bool) {
	const manyLines = 5
	lines, anyKnown := 0, false
	r.split(folded, func(piece Line) {
		lines++
		if !isReport {
			known, frame := r.Classify(piece.decode(escapeByte, terminalSequence).Text)
			anyKnown = anyKnown || known
			isReport = frame || anyKnown && lines >= manyLines
		}
	})
	return isReport
}

// foldedString returns the extent of the quoted string that holds the first \n,
// as in logfmt's msg="...", or else of all the text.
func foldedString(text []byte) (from, to int) {
	quoted, folded := false, false
	for at := 0; at < len(text) && (quoted || !folded); at++ {
		switch {
		case text[at] == '\\':
			at++
			folded = folded || at < len(text) && text[at] == 'n'
		case text[at] != '"':
		case folded:
			return from, at
		default:
			quoted, from = !quoted, at+1
		}
	}
	return 0, len(text)
}
