package unwrap

import (
	"bytes"
	"encoding/binary"
	"slices"
	"unicode"
	"unicode/utf8"
)

// This file undoes what a browser or an issue tracker does to text.

const noBreakSpace = "\u00a0"

func pasteHints() []string {
	hints := []string{"&lt;", "&gt;", "&nbsp;", "&ensp;", "&emsp;", "&quot;", "&apos;", "quo;", "&#x", "&#X", "<br>", "<br/", "<br /"}
	for digit := '0'; digit <= '9'; digit++ {
		hints = append(hints, "&#"+string(digit))
	}
	// A hint has three bytes.
	hints = append(hints, noBreakSpace+noBreakSpace)
	for next := ' '; next <= '~'; next++ {
		hints = append(hints, noBreakSpace+string(next))
	}
	for _, invisible := range "\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u200b\u200c\u200d\u200e\u200f\u202f\u205f\u2060\u3000\ufeff" {
		hints = append(hints, string(invisible))
	}
	return hints
}

func mayBePasted(text []byte) bool {
	return !isASCII(text) || mayHaveEntity(text) || bytes.IndexByte(text, '`') >= 0 || bytes.IndexByte(text, '\\') >= 0
}

// mayHaveEntity spares most frames with a C++ reference.
func mayHaveEntity(text []byte) bool {
	at := bytes.IndexByte(text, '&')
	return at >= 0 && bytes.IndexByte(text[at:], ';') >= 0
}

func isASCII(text []byte) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= binary.LittleEndian.Uint64(text)
	}
	for _, b := range text {
		all |= uint64(b)
	}
	return all&0x8080808080808080 == 0
}

// asTyped returns the line that was pasted.
func (r *Reader) asTyped(l Line) Line {
	length := len(l.Text)
	if hasMarkdownEscapes(l.Text) {
		l = l.decode('\\', markdownEscape)
	}
	switch {
	case l.entitiesRead:
	case hasBareAmpersand(l.Text) || bytes.IndexByte(l.Text, '<') >= 0:
		// It was never escaped, so the program printed its entities: !n && "&amp;"
		l = l.decode('&', blankEntity)
	default:
		l = l.decode('&', entity)
	}
	if !isASCII(l.Text) {
		for _, first := range []byte("\xc2\xe2\xe3\xef") {
			l = l.decode(first, typography)
		}
	}
	l.wide = l.wide || len(l.Text) < length
	return r.withoutBackticks(l)
}

func blankEntity(text []byte) (string, int) {
	if meaning, length := entity(text); meaning == " " || meaning == noBreakSpace {
		return " ", length
	}
	return "", 0
}

// typography reads the characters that stand for a blank or a quote, or for nothing.
func typography(text []byte) (string, int) {
	switch char, length := utf8.DecodeRune(text); {
	case char >= '\u200b' && char <= '\u200f', char == '\u2060', char == '\ufeff', char == '\u00ad':
		return "", length
	case unicode.Is(unicode.Zs, char):
		return " ", length
	case char == '‘', char == '’':
		return "'", length
	case char == '“', char == '”':
		return `"`, length
	}
	return "", 0
}

func markdownEscape(text []byte) (string, int) { return string(text[1:2]), len(`\_`) }

// hasMarkdownEscapes wants every backslash to be one, since Markdown escapes a
// backslash too. That leaves out most of Windows' paths, and all but C:\_work.
func hasMarkdownEscapes(text []byte) (typical bool) {
	const punctuation = "!#$%&()*+,-./:;<=>?@[\\]^_`{|}~"
	for at := 0; ; at += len(`\_`) {
		n := bytes.IndexByte(text[at:], '\\')
		if n < 0 {
			return typical
		}
		at += n
		if at+1 == len(text) || bytes.IndexByte([]byte(punctuation), text[at+1]) < 0 || endsInDrive(text[:at]) && text[at+1] != '\\' {
			return false
		}
		typical = typical || bytes.IndexByte([]byte("_#[]*<>(+=`"), text[at+1]) >= 0
	}
}

func endsInDrive(text []byte) bool {
	n := len(text)
	return n >= 2 && text[n-1] == ':' && isLetter(text[n-2]) && (n == 2 || !isNameByte(text[n-3]))
}

// withoutBackticks takes them off a whole line, or off a frame in a sentence.
func (r *Reader) withoutBackticks(l Line) Line {
	first := bytes.IndexByte(l.Text, '`')
	if first < 0 {
		return l
	}
	code := bytes.TrimLeft(l.Text[first:], "`")
	start := len(l.Text) - len(code)
	last := bytes.LastIndex(code, l.Text[first:start])
	if last <= 0 {
		return l
	}
	end := start + last
	after := end + start - first
	// A quotation's or a list's marker can come before.
	isWhole := len(bytes.TrimLeft(l.Text[:first], " \t>-*+.0123456789")) == 0 && isBlank(l.Text[after:])
	if !isWhole && !r.isFrame(code[:last]) {
		return l
	}
	origins := l.appendOrigins(nil)
	l.Text = slices.Concat(l.Text[:first], l.Text[start:end], l.Text[after:])
	l.origins = slices.Concat(origins[:first], origins[start:end], origins[after:])
	l.Scattered = true
	return l
}

// htmlBreak reads the tag that ends a line.
func htmlBreak(text []byte) (string, int) {
	for _, tag := range [...]string{"<br>", "<br/>", "<br />"} {
		if hasPrefix(text, tag) {
			return "\n", len(tag)
		}
	}
	return "", 0
}

func hasHTMLBreak(text []byte) bool {
	return contains(text, "<br") && (contains(text, "<br>") || contains(text, "<br/>") || contains(text, "<br />"))
}

func (r *Reader) unfoldHTML(l Line) {
	l.Break = HTML
	r.split(l.decode('<', htmlBreak).withoutEntities(), r.deliver)
}
