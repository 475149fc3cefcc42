package scan

import (
	"bytes"

	"btfilt/parse/internal/model"
	"btfilt/parse/internal/speaker"
)

// isOurs recognises a line that btfilt added.
func isOurs(line []byte) bool {
	indent := speaker.Indent(line)
	return indent >= len("    ") && bytes.HasPrefix(line[indent:], []byte(model.Mark))
}

// annotationIn returns what follows the mark, in a line that comes right after frames.
// After the heading of a profile's entry, that is the name of any type.
func annotationIn(line []byte, afterHeading bool) (text []byte, marked bool) {
	if bytes.IndexByte(line, '>') < 0 {
		return nil, false
	}
	text, marked = bytes.CutPrefix(line[speaker.Indent(line):], []byte(model.Mark))
	if marked {
		return text, afterHeading || saysWhere(text) || isName(text)
	}
	// Behind a prefix, it takes more to tell ours from "route /a    -> /b".
	_, text, marked = bytes.Cut(line, []byte("    "+model.Mark))
	return text, marked && (afterHeading || saysWhere(text))
}

// saysWhere recognises a location with a line or an offset, and a line of source.
func saysWhere(text []byte) bool {
	if bytes.HasPrefix(text, []byte("  ")) {
		return bytes.Contains(text, []byte(" |"))
	}
	text = bytes.TrimSuffix(text, []byte(" (load address inferred)"))
	text, inlined := bytes.CutSuffix(text, []byte(" (inlined)"))
	beforeLine := bytes.TrimRight(text, "0123456789")
	hasLine := len(beforeLine) < len(text) && bytes.HasSuffix(beforeLine, []byte(":")) && bytes.ContainsAny(beforeLine, "./")
	return inlined || hasLine || bytes.HasSuffix(bytes.TrimRight(text, "0123456789abcdef"), []byte("+0x"))
}

// isName tells a function from words such as "retrying in 5s", and from a path.
func isName(text []byte) bool {
	return len(text) > 0 && text[0] != '/' && (bytes.IndexByte(text, ' ') < 0 || bytes.ContainsAny(text, "(<:"))
}
