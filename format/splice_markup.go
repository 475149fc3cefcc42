package format

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"btfilt/parse"
)

// appendInMarkup adds text in such a way that an XML document stays valid.
func appendInMarkup(out, text []byte, markup parse.Markup) []byte {
	if markup == parse.NoMarkup {
		return append(out, text...)
	}
	text = withoutForbidden(text)
	switch markup {
	case parse.XMLCDATA:
		return append(out, bytes.ReplaceAll(text, []byte("]]>"), []byte("]]]]><![CDATA[>"))...)
	case parse.XMLComment:
		return appendInComment(out, text)
	case parse.XMLValue:
		return appendWithEntities(out, text, "\"'\t\r\n")
	}
	return appendWithEntities(out, text, "")
}

// withoutForbidden spells out the characters that XML has no way to hold.
func withoutForbidden(text []byte) (allowed []byte) {
	for _, r := range string(text) {
		if r < ' ' && r != '\t' && r != '\r' && r != '\n' || r == 0xfffe || r == 0xffff {
			allowed = fmt.Appendf(allowed, `\u%04x`, r)
		} else {
			allowed = utf8.AppendRune(allowed, r)
		}
	}
	return allowed
}

// appendInComment spells out a hyphen that would be, or could become, one of two.
func appendInComment(out, text []byte) []byte {
	for i, b := range text {
		if b == '-' && (i+1 == len(text) || text[i+1] == '-') {
			out = append(out, "&#45;"...)
		} else {
			out = append(out, b)
		}
	}
	return out
}

// appendWithEntities escapes markup, some more characters, and all that are not
// ASCII, since the document may have any encoding. An arrow stays, as in [parse.Mark].
func appendWithEntities(out, text []byte, more string) []byte {
	for i, r := range string(text) {
		switch {
		case r == '&':
			out = append(out, "&amp;"...)
		case r == '<':
			out = append(out, "&lt;"...)
		case r == '>' && (i == 0 || text[i-1] != '-'):
			out = append(out, "&gt;"...)
		case r >= utf8.RuneSelf || bytes.ContainsRune([]byte(more), r):
			out = fmt.Appendf(out, "&#%d;", r)
		default:
			out = append(out, byte(r))
		}
	}
	return out
}
