package flame

import (
	"encoding/xml"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxText is how many bytes of a name or a path are kept.
const maxText = 500

// A Spelling puts things in the words that the other formats use.
type Spelling struct {
	// Amount and Share spell a weight: "12 samples" and "3.5%".
	Amount, Share func(weight uint64) string
	// Path rewrites the name of a source file.
	Path func(string) string
	// Text spells out control characters, among them line breaks.
	Text func(string) string
}

// markup returns untrusted text as XML, on one line. What XML cannot hold becomes U+FFFD.
func (s Spelling) markup(text string) string {
	var out strings.Builder
	_ = xml.EscapeText(&out, []byte(s.Text(withoutMiddle(text)))) // a Builder does not fail
	return out.String()
}

// withoutMiddle keeps the end too, since a method's name comes after its class's arguments.
func withoutMiddle(text string) string {
	if len(text) <= maxText {
		return text
	}
	head, tail := maxText/2, len(text)-maxText/2
	for range utf8.UTFMax - 1 {
		if !utf8.RuneStart(text[head]) {
			head--
		}
		if !utf8.RuneStart(text[tail]) {
			tail++
		}
	}
	return text[:head] + "…" + text[tail:]
}

// qualifierLength returns how much of a name's start its label does without, or else narrow
// boxes would all read "apache::thr". That leaves "TProtocol::writeI32(int)" or "pattern.Match".
// Those bytes are ASCII, and the same in XML.
func qualifierLength(name string) int {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-/:"
	rest := strings.TrimLeft(name, plain)
	head := name[:len(name)-len(rest)]
	last := strings.LastIndex(head, "::")
	if last < 0 {
		// The slash of operator/(int) or of a JIT's "/srv/app.js:2" ends no package's path.
		slash := strings.LastIndexByte(head, '/')
		if strings.Contains(head, ":") || !strings.Contains(head[slash+1:], ".") {
			return 0
		}
		return slash + 1
	}
	if strings.HasPrefix(rest, "&lt;") { // the last word may be the class
		return last + len("::")
	}
	if before := strings.LastIndex(head[:last], "::"); before >= 0 {
		return before + len("::")
	}
	return 0
}

// place returns a site's file and line as XML, or else its object.
func (s Spelling) place(at site) string {
	switch {
	case at.file == "":
		return s.markup(at.object)
	case at.line == 0:
		return s.markup(s.Path(at.file))
	}
	return s.markup(s.Path(at.file)) + ":" + strconv.Itoa(at.line)
}
