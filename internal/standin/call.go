package standin

import (
	"cmp"
	"strconv"

	"btfilt/format"
	"btfilt/internal/logpath"
	"btfilt/resolve"
)

// A call is one location, as the tools spell it. A part that is not known is empty.
type call struct {
	function, file string
	line, column   int
	resolve.Detail
}

// callsOf returns the innermost first.
func callsOf(answer *resolve.Answer) []call {
	calls := make([]call, len(answer.Locations))
	for i, at := range answer.Locations {
		c := &calls[i]
		if i < len(answer.Details) {
			c.Detail = answer.Details[i]
		}
		c.function, c.file, c.line, c.column = at.Function, cmp.Or(c.Path, at.File), at.Line, cmp.Or(at.Column, c.Column)
		if c.Plain && c.Name != "" {
			c.function = c.Name // btfilt would add its scopes
		}
	}
	return calls
}

func (c *call) useBaseNames() { c.file, c.DeclPath = baseOf(c.file), baseOf(c.DeclPath) }

func baseOf(path string) string {
	if path == "" {
		return ""
	}
	return logpath.Base(path)
}

// appendKnown appends text from an object, in which a newline would pass for the end of an answer.
func appendKnown(out []byte, text string) []byte {
	return append(out, format.Printable(cmp.Or(text, "??"))...)
}

func appendNumber(out []byte, before string, number int) []byte {
	return strconv.AppendInt(append(out, before...), int64(number), 10)
}

func (c *call) appendDiscriminator(out []byte) []byte {
	if c.Discriminator == 0 {
		return out
	}
	return append(appendNumber(out, " (discriminator ", c.Discriminator), ')')
}
