package parse

import (
	"btfilt/parse/internal/model"
	"btfilt/parse/internal/unwrap"
)

// Mark begins each line that btfilt adds to a log, after at least four blanks.
const Mark = model.Mark

// A Site is where something stands in the log, and how to add lines there.
type Site struct {
	// Line is the offset of the line in the log. Lines can be folded into a
	// longer one, or lie inside a JSON string.
	Line int64
	// Start and End enclose the frame itself, and Length is the line's without
	// its terminator. All count from Line. Start equals End if the frame does not
	// stand in one piece.
	Start, End, Length int32
	// Indent is the number of blanks that the line starts with.
	Indent uint8
	// Quoted is how many times added text has to be escaped for JSON.
	Quoted uint8
	Break  LineBreak
	// Markup says how added text has to be escaped for XML, after all else.
	Markup Markup
}

// A Markup is a kind of place in an XML document.
type Markup uint8

// XMLValue is an attribute's value, or other text in which line breaks are escaped too.
const (
	NoMarkup   = Markup(unwrap.NoMarkup)
	XMLText    = Markup(unwrap.XMLText)
	XMLValue   = Markup(unwrap.XMLValue)
	XMLCDATA   = Markup(unwrap.XMLCDATA)
	XMLComment = Markup(unwrap.XMLComment)
)

// A LineBreak is a way to end a line.
type LineBreak uint8

// The last two fold many lines into one.
const (
	LF             = LineBreak(unwrap.LF)
	CRLF           = LineBreak(unwrap.CRLF)
	CR             = LineBreak(unwrap.CR)
	SyslogBreak    = LineBreak(unwrap.Syslog)
	BackslashBreak = LineBreak(unwrap.Backslash)
)

// JSONMember stands for the line break of a frame that is a JSON object. The site
// ends at its closing brace, and added lines go into a member named [MemberKey].
const JSONMember = LineBreak(unwrap.Member)

// MemberKey is the key of that member.
const MemberKey = unwrap.MemberKey

// HTMLBreak is <br>. Added text has to be escaped for HTML.
const HTMLBreak = LineBreak(unwrap.HTML)

// Nowhere stands for the line break of a frame that nothing can be added to
// without harm to the log, such as a bare number in a JSON array.
const Nowhere = LineBreak(unwrap.Nowhere)

// String returns the bytes of the line break.
func (b LineBreak) String() string {
	return [...]string{"\n", "\r\n", "\r", "#012", `\n`, "", "<br>", ""}[b]
}
