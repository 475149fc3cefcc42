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
